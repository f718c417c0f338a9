"""Applies the rules of `names` and `other_names` to a graph's entities, a part at a time."""

import polars as pl

from ea_dgl.common.ids import with_ids
from ea_dgl.common.memory import require_memory
from ea_dgl.formats.settings import NAME_ATTRIBUTES, IngestSettings
from ea_dgl.formats.streams.batches import Batches
from ea_dgl.stages.ingest.names import labels, name_ranks, names_in_ids, stated_names
from ea_dgl.stages.ingest.numbering import NumberedGraph, Part
from ea_dgl.stages.ingest.other_names import SAMPLE, other_name_attributes

_PEERS = 2_000_000
"""An id is judged among at most this many. Their order makes them a random sample."""
_BYTES_AN_ID = 400


class Naming:
    """The parts must come in order: the first shows which other attributes hold names."""

    def __init__(
        self, graph: NumberedGraph, listed: Batches, settings: IngestSettings, of_benchmark: bool
    ) -> None:
        self._graph, self._terms = graph, graph.attribute_names["id"]
        self._listed = listed.whole().unique("id", keep="first") if of_benchmark else None
        self._usual = name_ranks(self._terms, settings.name_attributes)
        self._usual = self._usual or name_ranks(self._terms, NAME_ATTRIBUTES)
        # A benchmark's names are part of its protocol, and a setting is the user's own choice.
        self._is_settled = of_benchmark or bool(settings.name_attribute)
        self._others: dict[str, int] = {}
        self._in_ids: dict[int, pl.Series] = {}

    @property
    def found(self) -> list[str]:
        """The attributes that hold names, although they are not called so."""
        return list(self._others)

    @property
    def attributes(self) -> list[int]:
        """The indexes of all that hold names."""
        return self._terms.is_in([*self._usual, *self._others]).arg_true().to_list()

    def names(self, part: Part, values: pl.DataFrame) -> pl.Series:
        """`values` are the part's own."""
        entities = self._entities(part.start, part.end)
        names = stated_names(entities.with_columns(self._labels(part, values, self._usual)))
        if names.has_nulls():
            names = names.fill_null(self._names_in_ids(part))
        if not self._is_settled and len(names):
            first = self._graph.ids.height * SAMPLE // max(1, self._graph.value_count) + 1
            # By entity, since their numbering does not depend on the order of rows.
            sample = with_ids(values.filter(pl.col("entity") < first), attribute=self._terms)
            self._others = other_name_attributes(sample, names, self._usual)
            self._is_settled = True
        return names.fill_null(self._labels(part, values, self._others)) if self._others else names

    def _entities(self, start: int, end: int) -> pl.DataFrame:
        """Their `iri`, and the `name` that a benchmark lists."""
        ids = self._graph.ids.between(start, end)
        if self._listed is None:
            return ids.with_columns(iri="id", name=pl.lit(None, pl.String))
        rows = ids.join(self._listed, on="id", how="left", maintain_order="left")
        return rows.with_columns(iri=pl.coalesce("iri", "id"))

    def _labels(self, part: Part, values: pl.DataFrame, ranks: dict[str, int]) -> pl.Series:
        places = self._terms.is_in(list(ranks)).arg_true()
        best = labels(values, {place: ranks[self._terms[place]] for place in places})
        none = pl.repeat(None, part.end - part.start, dtype=pl.String, eager=True)
        return none.scatter(best["index"] - part.start, best["label"]).alias("label")

    def _names_in_ids(self, part: Part) -> pl.Series:
        count = self._graph.ids.height
        step = -(-count // -(-count // _PEERS))
        require_memory(_BYTES_AN_ID * step)
        starts = range(part.start // step * step, part.end, step)
        self._in_ids = {
            start: self._in_ids[start]
            if start in self._in_ids
            else names_in_ids(self._entities(start, start + step)["iri"])
            for start in starts
        }
        return pl.concat(self._in_ids.values())[part.start - starts[0] : part.end - starts[0]]
