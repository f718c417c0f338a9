"""Two records side by side: properties that mean the same share a row, and differences are marked.

An item's `mark` is `same`, `different`, or None where the other record has nothing to compare.
"""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby
from typing import Any

import polars as pl

from ea_dgl.common.settings import OTHER, SIDES, Side
from ea_dgl.features.text import normalised
from ea_dgl.results.explain.graph import GraphTables
from ea_dgl.results.explain.parts import Entity
from ea_dgl.results.wording import short_id, visible

ITEMS_PER_PROPERTY = 1000
_LONGEST_VALUE, _LEAST_OVERLAP = 20_000, 0.3
_MANY_WORDS = 40
# Chinese and Japanese have no spaces, so each sign is a word.
_WORD = re.compile(r"([\u3040-\u30ff\u3400-\u9fff]|[^\s!-/:-@\[-`{-~\u3040-\u30ff\u3400-\u9fff]+)")

type _Json = dict[str, Any]
type _Key = tuple[str, str]
"""A property's id, and its sign: = for a value, and an arrow for a neighbour."""
type Correspondences = dict[tuple[_Key, _Key], float]


@dataclass(frozen=True)
class _Property:
    items: pl.DataFrame
    """A `key`, and a value's `text` or a neighbour's `id`. Items with equal keys say the same."""

    @cached_property
    def keys(self) -> set[str]:
        return set(self.items["key"].drop_nulls())

    @cached_property
    def words(self) -> set[str]:
        if "text" not in self.items.columns:
            return set()
        texts = self.items["text"][:ITEMS_PER_PROPERTY]
        return {word.casefold() for text in texts for word in _WORD.findall(text[:_LONGEST_VALUE])}


type _Record = dict[_Key, _Property]


@dataclass(frozen=True)
class Comparer:
    graphs: dict[Side, GraphTables]
    groups: dict[Side, pl.DataFrame]
    """The `id` of each linked entity, and a `key` that it shares with its partners."""
    learned: Correspondences

    def compare(self, indexes: dict[Side, int]) -> _Json:
        """The rows of `values` and of `neighbours`. One side may be absent."""
        return {
            name: self._rows({s: read(s, indexes[s]) if s in indexes else {} for s in SIDES})
            for name, read in (("values", self._values), ("neighbours", self._neighbours))
        }

    def _values(self, side: Side, index: int) -> _Record:
        rows = self.graphs[side].values_of(pl.Series([index])).lazy()
        rows = rows.select(
            "property", sign=pl.lit("="), text="value", key=normalised(pl.col("value"))
        )
        # Punctuation alone normalises to nothing.
        key = pl.when(pl.col("key") != "").then("key").otherwise("text")
        return _by_property(rows.with_columns(key=key).unique(maintain_order=True).collect())

    def _neighbours(self, side: Side, index: int) -> _Record:
        graph = self.graphs[side]
        rows = graph.neighbours_of(pl.Series([index]))
        rows = rows.with_columns(id=graph.entities["id"].gather(rows["neighbour"]))
        keys = self.groups[side].filter(pl.col("id").is_in(rows["id"].implode()))
        keys = keys.cast(pl.String).sort("key").unique("id", keep="first")
        return _by_property(rows.join(keys, on="id", how="left").sort("id"))

    def _rows(self, records: dict[Side, _Record]) -> list[_Json]:
        keys = {side: {k for it in records[side].values() for k in it.keys} for side in SIDES}
        rows = []
        for pair in self._paired(records):
            ends = {s: records[s][key] for s, key in zip(SIDES, pair, strict=True) if key}
            row: _Json = {}
            for side, key in zip(SIDES, pair, strict=True):
                row[side] = key and {
                    "property": visible(short_id(key[0])),
                    "sign": key[1],
                    "items": self._items(
                        side, ends[side], ends.get(OTHER[side]), keys[OTHER[side]]
                    ),
                    "total": len(ends[side].items),
                }
            rows.append(row)
        return rows

    def _items(
        self, side: Side, own: _Property, facing: _Property | None, others: set[str]
    ) -> list[_Json]:
        mark = (
            pl.when(pl.col("key").is_in(list(own.keys & others)))
            .then(pl.lit("same"))
            .when(pl.col("key").is_not_null() & bool(facing and facing.keys))
            .then(pl.lit("different"))
        )
        items = own.items.with_columns(mark=mark)
        items = items.sort("mark", descending=True, nulls_last=True, maintain_order=True)
        items = items.head(ITEMS_PER_PROPERTY)
        if "id" in items.columns:
            labels = self.graphs[side].labels(items["neighbour"])
            return [
                {
                    "id": id_,
                    "mark": mark,
                    "parts": [(Entity(id_, label).label, mark == "different")],
                }
                for id_, mark, label in zip(items["id"], items["mark"], labels, strict=True)
            ]
        return [
            {
                "mark": mark,
                "parts": _parts(text, facing.words if facing and mark != "same" else None),
            }
            for text, mark in items.select("text", "mark").iter_rows()
        ]

    def _paired(self, records: dict[Side, _Record]) -> list[tuple[_Key | None, _Key | None]]:
        """Each property once, with its likeliest counterpart. Long texts follow the short ones,
        and properties without a counterpart come last."""
        left, right = records.values()
        names = {key: short_id(key[0]).casefold() for key in (*left, *right)}

        def likeness(a: _Key, b: _Key) -> float:
            is_namesake = (names[a], a[1]) == (names[b], b[1])
            return self.learned.get((a, b), 0) + is_namesake + _overlap(left[a], right[b])

        def is_long(a: _Key, b: _Key) -> bool:
            return len(left[a].words) + len(right[b].words) > _MANY_WORDS

        scored = [(likeness(a, b), a, b) for a in left for b in right]
        partners: dict[_Key, _Key] = {}
        for score, a, b in sorted(scored, key=lambda row: -row[0]):
            if score > 0 and a not in partners and b not in partners.values():
                partners[a] = b
        return [
            *sorted(partners.items(), key=lambda pair: (is_long(*pair), pair)),
            *((a, None) for a in left if a not in partners),
            *((None, b) for b in right if b not in partners.values()),
        ]


def correspondences(
    attributes: Iterable[tuple[Any, ...]], relations: Iterable[tuple[Any, ...]]
) -> Correspondences:
    """From rows of both ids and a score. Those of relations say before it if they are inverse."""
    found = {}
    for left, right, score in attributes:
        found[(left, "="), (right, "=")] = score
    for left, right, inverse, score in relations:
        for one, other in (("→", "←"), ("←", "→")):
            found[(left, one), (right, other if inverse else one)] = score
    return found


def _by_property(rows: pl.DataFrame) -> _Record:
    groups = rows.partition_by("property", "sign", as_dict=True)
    return {(name, sign): _Property(groups[name, sign]) for name, sign in sorted(groups)}


def _overlap(one: _Property, other: _Property) -> float:
    """1 for an item in common, else the share of words in common, if that is no coincidence."""
    if not one.keys.isdisjoint(other.keys):
        return 1
    common = len(one.words & other.words)
    share = common / (len(one.words) + len(other.words) - common) if common else 0
    return share if share >= _LEAST_OVERLAP else 0


def _parts(text: str, others: set[str] | None) -> list[tuple[str, bool]]:
    """The text in pieces, each with whether it is a word that the `others` lack."""
    text = "\n".join(
        visible(line, _LONGEST_VALUE) for line in text[: _LONGEST_VALUE + 1].splitlines()
    )
    if others is None:
        return [(text, False)]
    # Words stand at the odd places. What lies between two marked ones is marked too.
    pieces = _WORD.split(text)
    marks = [at % 2 == 1 and piece.casefold() not in others for at, piece in enumerate(pieces)]
    for at in range(2, len(pieces) - 1, 2):
        marks[at] = marks[at - 1] and marks[at + 1]
    runs = groupby(zip(pieces, marks, strict=True), key=lambda pair: pair[1])
    return [(words, mark) for mark, run in runs if (words := "".join(piece for piece, _ in run))]
