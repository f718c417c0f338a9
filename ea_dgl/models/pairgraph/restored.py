"""Reads back the table that saved.py wrote, and what it says of values."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple, Self

import numpy as np

from ea_dgl.common.arrays import Arrays, Floats, Ints
from ea_dgl.common.errors import InputError
from ea_dgl.common.settings import SIDES
from ea_dgl.models.pairgraph.comparison import FIRST_ATTRIBUTE, IRI, NAME
from ea_dgl.models.pairgraph.fields import Fields
from ea_dgl.models.pairgraph.value_scorer import CELL_TERMS, RECORD_TERMS, ValueScorer
from ea_dgl.models.pairgraph.values import CELL_CONTEXT, RECORD_CONTEXT, Values
from ea_dgl.scoring.pairs import pair_keys

NOTHING = -1
END_WORDS = {IRI: "iri", NAME: "name", NOTHING: "nothing"}
"""What `detail` calls the ends of a slot that are no attributes."""
FIELD_FIGURES = ("support", "agreement")
_GONE = -2


class Saved:
    """The table's columns. Relations and attributes are indexes into the graphs at hand, and -1
    where those lack them."""

    def __init__(self, table: Arrays) -> None:
        self._table = table
        parts = table["part"]
        starts = np.flatnonzero(np.append(True, parts[1:] != parts[:-1]))
        self._runs = list(
            zip(parts[starts], np.split(np.arange(len(parts)), starts[1:]), strict=True)
        )

    def part(self, name: str) -> Arrays:
        rows = np.concatenate([np.arange(0), *(run for part, run in self._runs if part == name)])
        return {column: values[rows] for column, values in self._table.items()}

    def number(self, name: str) -> float:
        """Of the part `prior`. Earlier releases wrote fewer, and then it is 0."""
        prior = self.part("prior")
        return float(prior["value"][prior["name"] == name].sum())

    def matrix(self, part: str, names: Sequence[str]) -> Floats:
        """A part whose rows run through these `names` again and again."""
        rows = self.part(part)
        if list(rows["name"]) != list(names) * (len(rows["name"]) // len(names)):
            raise InputError(
                "This result was learned by a release that weighs other evidence. "
                "Run `ea-dgl align` on its inputs again."
            )
        return rows["value"].reshape(-1, len(names))

    def slots(self, part: str, rows_each: int) -> Ints:
        """Shape (slots, 2): attributes as `Cells` numbers them."""
        rows = {column: values[::rows_each] for column, values in self.part(part).items()}
        ends = np.stack([rows[f"{side}_attribute"] for side in SIDES], axis=1)
        ends = np.where(ends < 0, _GONE, ends + FIRST_ATTRIBUTE)
        words = np.array([detail.split(" with ") for detail in rows["detail"]]).reshape(-1, 2)
        for end, word in END_WORDS.items():
            ends[words == word] = end
        return ends


class TaughtValues(NamedTuple):
    """All that was learned about values, by slot: a field, or an attribute of one side alone."""

    slots: Ints
    cell_context: Floats
    """A row for each slot, and a last one for all others."""
    cell_weights: Floats
    """Likewise."""
    record_context: Floats
    record_weights: Floats

    @classmethod
    def of(cls, saved: Saved) -> Self | None:
        if not len(record_weights := saved.matrix("record_weight", RECORD_TERMS)):
            return None
        slots = saved.slots("cell_weight", len(CELL_TERMS))
        kept = (slots != _GONE).all(axis=1)
        context = saved.matrix("cell_context", CELL_CONTEXT)[kept]
        others = saved.matrix("other_cell_weight", CELL_TERMS).sum(axis=0)
        return cls(
            slots[kept],
            np.vstack([context, np.zeros(len(CELL_CONTEXT), np.float32)]),
            np.vstack([saved.matrix("cell_weight", CELL_TERMS)[kept], others]),
            saved.matrix("record_context", RECORD_CONTEXT)[0],
            record_weights[0],
        )

    @classmethod
    def learned(cls, values: Values, scorer: ValueScorer) -> Self:
        slots = np.union1d(np.flatnonzero(values.slot_counts), np.arange(len(values.fields.left)))
        by_cell, by_record = scorer.split(scorer.corrections)
        return cls(
            values.slot_attributes()[slots],
            np.vstack([values.cell_context[slots], np.zeros(len(CELL_CONTEXT), np.float32)]),
            by_cell[np.append(scorer.groups[slots], -1)],
            values.record_context,
            by_record,
        )

    @classmethod
    def stored(cls, arrays: Arrays) -> Self:
        return cls(*(arrays[f"taught.{name}"] for name in cls._fields))

    def arrays(self) -> Arrays:
        return {f"taught.{name}": array for name, array in self._asdict().items()}

    def fields(self) -> Fields:
        return unmeasured_fields(self.slots[(self.slots != NOTHING).all(axis=1)])

    def teach(self, values: Values, untaught: ValueScorer) -> ValueScorer:
        """Puts the context into `values`, and gives the scorer that goes with it."""
        rows = places_of(values.slot_attributes(), self.slots)
        values.slot_counts = (rows < len(self.slots)).astype(np.int64)
        values.cell_context, values.record_context = self.cell_context[rows], self.record_context
        corrections = np.append(self.cell_weights, self.record_weights)
        return replace(untaught, groups=rows, corrections=corrections)


def unmeasured_fields(ends: Ints) -> Fields:
    ones = np.ones(len(ends), np.float32)
    return Fields(ends[:, 0], ends[:, 1], ones, ones)


def places_of(wanted: Ints, slots: Ints) -> Ints:
    """Where each wanted slot stands among `slots`, or else their number."""
    keys, wanted = (pair_keys(*(ends + 2).T) for ends in (slots, wanted))
    order = np.append(np.argsort(keys), len(keys))
    places = order[np.searchsorted(keys, wanted, sorter=order[:-1])]
    return np.where(np.append(keys, -1)[places] == wanted, places, len(keys))
