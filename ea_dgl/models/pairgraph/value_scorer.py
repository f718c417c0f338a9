"""The match weights of values: the trained prior, plus corrections learned from this data."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.sparse import csc_array

from ea_dgl.common.arrays import Bools, Floats, Ints
from ea_dgl.models.pairgraph.tuning import PairGraphSettings
from ea_dgl.models.pairgraph.value_prior import ValuePrior
from ea_dgl.models.pairgraph.values import ValueEvidence, Values

CELL_TERMS = (
    "constant",
    "prior",
    "trigrams.high",
    "trigrams.low",
    "words.high",
    "closeness",
    "equal",
    "code_found.high",
    "code_lacking.low",
)
RECORD_TERMS = ("constant", "prior", "cosine")
"""Not how far a pair leads its rivals: that would tell which pairs compete, whatever they are."""
_CORRECTED_SLOTS = 16
_PRIOR_UNIT = 4.0
"""Brings the prior's weights to the size of the other terms."""


class Terms(NamedTuple):
    """The prior's weights, and what the corrections multiply: per compared cell, and per pair."""

    pair: Ints
    cell_prior: Floats
    cells: Floats
    cell_group: Ints
    record_prior: Floats
    records: Floats

    def summed(self, by_cell: Floats) -> Floats:
        return np.bincount(self.pair, by_cell, len(self.records)).astype(np.float32)

    def only(self, pairs: Bools) -> "Terms":
        cells = pairs[self.pair]
        renumbered = (np.cumsum(pairs) - 1)[self.pair[cells]]
        by_cell = self.cell_prior[cells], self.cells[cells], self.cell_group[cells]
        return Terms(renumbered, *by_cell, self.record_prior[pairs], self.records[pairs])


def unlike_share(settings: PairGraphSettings, cross_scripts: bool) -> float:
    """Names in two scripts are as often translated as spelt out."""
    return max(settings.unlike_links, 0.5 * cross_scripts)


@dataclass(frozen=True)
class ValueScorer:
    prior: ValuePrior
    groups: Ints
    """Per slot, its row of corrections. The rare slots share the last."""
    corrections: Floats
    unlike_links: float
    settings: PairGraphSettings

    @classmethod
    def untaught(
        cls, values: Values, settings: PairGraphSettings, cross_scripts: bool
    ) -> "ValueScorer":
        groups = np.argsort(np.argsort(-values.slot_counts, kind="stable"))
        groups = groups.clip(max=min(_CORRECTED_SLOTS, int(np.count_nonzero(values.slot_counts))))
        size = (groups.max() + 1) * len(CELL_TERMS) + len(RECORD_TERMS)
        unlike = unlike_share(settings, cross_scripts)
        return cls(ValuePrior.trained(), groups, np.zeros(size, np.float32), unlike, settings)

    def terms(self, values: Values, evidence: ValueEvidence) -> Terms:
        cells, pairs = evidence.cells, len(evidence.records)
        with_cells = "cells" not in self.settings.without
        cell_prior = self.prior.cell.run(cells.columns, values.cell_context, evidence.slot)
        record_prior = self.prior.record.run(
            evidence.records, values.record_context[None], np.zeros(pairs, np.int32)
        )
        cell_prior *= values.log_count * with_cells
        record_prior *= values.log_count * evidence.comparable
        total = record_prior + np.bincount(cells.pair, cell_prior, pairs)
        made = {
            "constant": np.ones(len(cell_prior), np.float32),
            "prior": cell_prior / _PRIOR_UNIT,
            "equal": np.maximum(cells.column("words.low") > 0.99, cells.column("within_rounding")),
        }
        by_cell = [made[name] if name in made else cells.column(name) for name in CELL_TERMS]
        by_record = {
            "constant": np.ones(pairs),
            "prior": (total - values.log_count) / _PRIOR_UNIT,
            "cosine": 2 * evidence.record("cosine") - 1,
        }
        return Terms(
            cells.pair,
            cell_prior,
            np.array(by_cell, np.float32).T * np.float32(with_cells),
            self.groups[evidence.slot],
            record_prior,
            (
                np.array([by_record[name] for name in RECORD_TERMS], np.float32)
                * evidence.comparable
            ).T,
        )

    def split(self, vector: Floats) -> tuple[Floats, Floats]:
        """Shapes (groups, CELL_TERMS) and (RECORD_TERMS,)."""
        cells, records = np.split(vector, [-len(RECORD_TERMS)])
        return cells.reshape(-1, len(CELL_TERMS)), records

    def weights(self, terms: Terms) -> tuple[Floats, Floats]:
        """Per compared cell, and per pair for the whole records."""
        by_cell, by_record = self.split(self.corrections)
        # The correction of the prior's sum belongs to each of its parts.
        shares = by_record[RECORD_TERMS.index("prior")] / _PRIOR_UNIT * terms.cell_prior
        # Not `@`: its own threads would fight with the ones that score the chunks.
        cells = np.einsum("ij,ij->i", terms.cells, by_cell[terms.cell_group])
        records = np.einsum("ij,j->i", terms.records, by_record) - terms.summed(shares)
        return terms.cell_prior + shares + cells, terms.record_prior + records

    def total(self, terms: Terms) -> Floats:
        cells, records = self.weights(terms)
        total: Floats = terms.summed(cells) + records
        return total

    def bounded(self, total: Floats) -> Floats:
        """Some links have nothing in common in their values, so that can say only so much."""
        share = self.unlike_links
        mixed: Floats = np.logaddexp(
            total + np.float32(np.log1p(-share)), np.float32(np.log(share))
        )
        return mixed

    def design(self, terms: Terms) -> Floats:
        """Shape (pairs, corrections): how each pair's total changes with each correction."""
        pairs, groups = len(terms.records), int(self.groups.max()) + 1
        cell = np.arange(len(terms.pair) + 1)
        places = np.ones(len(terms.pair), np.float32), terms.pair * groups + terms.cell_group, cell
        cells = csc_array(places, (pairs * groups, len(terms.pair))) @ terms.cells
        return np.hstack([cells.reshape(pairs, groups * len(CELL_TERMS)), terms.records])
