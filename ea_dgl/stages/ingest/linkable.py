"""Applies the rules of `classes` to a graph's entities, a part at a time."""

from functools import cached_property

import polars as pl

from ea_dgl.formats.blank_nodes import about_blank_nodes
from ea_dgl.formats.statements import BatchedStatements
from ea_dgl.formats.streams.batches import Batches
from ea_dgl.formats.terms import BLANK
from ea_dgl.stages.ingest.classes import is_instance, stands_for_a_thing
from ea_dgl.stages.ingest.numbering import NumberedGraph, Part


class Linkable:
    def __init__(
        self,
        numbered: NumberedGraph,
        graph: BatchedStatements,
        label_nodes: Batches,
        members: Batches | None,
    ) -> None:
        self._graph = graph
        terms = numbered.relations["id"], numbered.attribute_names["id"]
        self._is_instance = is_instance(graph, *terms)
        self._label_nodes = numbered.by_part(label_nodes)
        self._members = members and numbered.by_part(members)

    def of(self, part: Part, entities: pl.DataFrame) -> pl.Expr:
        """Over their `id` and `name`."""
        id_ = pl.col("id")
        linkable = self._is_instance & ~id_.is_in(self._label_nodes.rows(part.span)["id"].implode())
        if self._members:
            return linkable & id_.is_in(self._members.rows(part.span)["id"].implode())
        if entities["id"].str.starts_with(BLANK).any():
            return linkable & (~id_.str.starts_with(BLANK) | self._stands_for_a_thing)
        return linkable

    @cached_property
    def _stands_for_a_thing(self) -> pl.Expr:
        return stands_for_a_thing(about_blank_nodes(self._graph))
