"""Numbers a graph's ids and sorts its statements, with a part of them in memory at a time.

Entities are numbered in the order of a hash. So each bucket of that hash is a run of indexes, and
can be sorted by itself. Until all ids are seen, a statement holds temporary numbers for them.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import zip_longest

import numpy as np
import polars as pl
from numpy.typing import NDArray

from ea_dgl.common.arrays import Ints
from ea_dgl.common.memory import require_memory
from ea_dgl.common.order import encoded, entity_hashes, numbered
from ea_dgl.formats.statements import ATTRIBUTE, TRIPLE, BatchedStatements, no_rows
from ea_dgl.formats.streams.batches import Batches
from ea_dgl.formats.streams.buckets import COUNT, Buckets, bucket_of, spans


class Terms:
    """Relations or attributes, which are few."""

    def __init__(self) -> None:
        self._codes: dict[str, int] = {}

    @property
    def ids(self) -> pl.Series:
        return pl.Series("id", list(self._codes), dtype=pl.String)

    def codes(self, column: pl.Series) -> pl.Series:
        terms, (places,) = encoded(column)
        codes = [self._codes.setdefault(term, len(self._codes)) for term in terms]
        return pl.Series(column.name, np.array(codes, np.int32)[places])


@dataclass(frozen=True)
class Part:
    """A run of entities."""

    span: range
    """Their buckets."""
    start: int
    end: int


class Collector:
    """Takes in statements, until `NumberedGraph` numbers them."""

    def __init__(self, side: str) -> None:
        self.side = side
        self.relations, self.attribute_names = Terms(), Terms()
        self.ids, self.triples, self.values = Buckets(), Buckets(), Buckets()
        self.temporary_numbers = self.value_count = 0

    def add(self, graph: BatchedStatements) -> None:
        tables = graph.triples, graph.attributes, graph.listed.select("id")
        none = no_rows(*TRIPLE, *ATTRIBUTE, "id")
        for batch in zip_longest(*(table.merged() for table in tables), fillvalue=none):
            self._add(*batch)

    def _add(self, triples: pl.DataFrame, values: pl.DataFrame, listed: pl.DataFrame) -> None:
        mentions = triples["head"], triples["tail"], values["entity"], listed["id"]
        ids, (heads, tails, owners, _) = encoded(*mentions)
        hashes = entity_hashes(self.side, ids)
        buckets = bucket_of(hashes.to_numpy())
        numbers = self.temporary_numbers + np.arange(len(ids))
        self.temporary_numbers += len(ids)
        self.ids.add(pl.DataFrame({"hash": hashes, "id": ids, "number": numbers}), buckets)
        relations = self.relations.codes(triples["relation"])
        edges = {"head": numbers[heads], "relation": relations, "tail": numbers[tails]}
        self.triples.add(pl.DataFrame(edges), buckets[heads])
        attributes = self.attribute_names.codes(values["attribute"])
        values = values.select(ATTRIBUTE).with_columns(attributes, entity=numbers[owners])
        self.values.add(values, buckets[owners])
        self.value_count += len(values)


class NumberedGraph:
    def __init__(self, collected: Collector) -> None:
        self._collected, side = collected, collected.side
        self.value_count = collected.value_count
        self.relations, (self._relation,) = numbered(side, collected.relations.ids)
        self.attribute_names, (self._attribute,) = numbered(side, collected.attribute_names.ids)
        require_memory(4 * collected.temporary_numbers)
        self._index = np.empty(collected.temporary_numbers, np.int32)
        self._counts = np.zeros(COUNT, np.int64)
        self.ids = Batches.of(map(self._distinct_ids, collected.ids))
        """In the order of their indexes."""

    def _distinct_ids(self, mentions: pl.DataFrame) -> pl.DataFrame:
        rows = mentions[mentions["hash"].to_numpy().argsort()]
        is_new = _is_new(rows["id"])
        if not is_new.equals(_is_new(rows["hash"])):
            # Two ids have one hash.
            rows = rows.sort("hash", "id")
            is_new = _is_new(rows["id"])
        self._index[rows["number"].to_numpy()] = self._counts.sum() + is_new.to_numpy().cumsum() - 1
        rows = rows.filter(is_new)
        self._counts += np.bincount(bucket_of(rows["hash"].to_numpy()), minlength=COUNT)
        return rows.select("id")

    def triples(self) -> Iterator[pl.DataFrame]:
        for rows in self._collected.triples:
            heads, tails = (self._indexes(rows[end]) for end in ("head", "tail"))
            relations = self._relation.gather(rows["relation"]).alias("relation")
            yield _distinct_sorted(pl.DataFrame([heads, relations, tails]))

    def parts(self) -> Iterator[Part]:
        starts = [0, *self._counts.cumsum().tolist()]
        for span in spans(self._collected.values.weights + self._collected.ids.weights):
            yield Part(span, starts[span.start], starts[span.stop])

    def values(self, part: Part) -> pl.DataFrame:
        rows = self._collected.values.rows(part.span)
        attributes = self._attribute.gather(rows["attribute"]).alias("attribute")
        return _distinct_sorted(rows.with_columns(self._indexes(rows["entity"]), attributes))

    def by_part(self, ids: Batches) -> Buckets:
        """So that each part can ask for its own of these ids."""
        buckets = Buckets()
        for rows in ids:
            own = rows.to_series().unique().alias("id")
            hashes = entity_hashes(self._collected.side, own)
            buckets.add(own.to_frame(), bucket_of(hashes.to_numpy()))
        return buckets

    def _indexes(self, numbers: pl.Series) -> pl.Series:
        return pl.Series(numbers.name, self._index[numbers.to_numpy()])


def _is_new(column: pl.Series) -> pl.Series:
    return column.ne_missing(column.shift())


def _distinct_sorted(table: pl.DataFrame) -> pl.DataFrame:
    """Its first two columns are indexes. They settle most of the order, and sort far quicker."""
    keys: Ints = table[:, 0].to_numpy().astype(np.int64) << 32 | table[:, 1].to_numpy()
    order = keys.argsort()
    repeats: NDArray[np.bool_] = np.diff(keys[order]) == 0
    if not repeats.any():
        return table.rechunk()[order]
    is_tied = np.append(repeats, False) | np.append(False, repeats)
    table, tied = table.rechunk(), order[is_tied]
    order[is_tied] = tied[table[tied].select(pl.arg_sort_by(table.columns)).to_series().to_numpy()]
    return table[order].filter(pl.any_horizontal(pl.all().ne_missing(pl.all().shift())))
