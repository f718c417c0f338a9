"""Triples as facts.

The property is twice the relation, plus one if the triple points at the entity. The object is the
neighbour, and the key is the right end of the neighbour's link.
"""

from functools import cached_property

import polars as pl

from ea_dgl.common.arrays import membership
from ea_dgl.common.ids import indexes_of
from ea_dgl.common.settings import SIDES, Side
from ea_dgl.formats.terms import same_iris
from ea_dgl.results.explain.facts import Facts


class Neighbours(Facts):
    """Only neighbours with a link: of the others, nothing can be said."""

    kind = "neighbour"
    _most_counted = 500_000

    @cached_property
    def _partners(self) -> pl.DataFrame:
        """The links, and those entities without one that have the same IRI in both graphs."""
        links = self.run.links.select(SIDES)
        same = same_iris(*(graph.entities for graph in self.run.graphs.values()))
        is_free = (~pl.col(side).is_in(links[side].implode()) for side in SIDES)
        return pl.concat([links, same.filter(is_free)])

    def _owners(self, side: Side) -> list[pl.Series]:
        return self.run.graphs[side].triples.select("head", "tail").get_columns()

    def of(self, side: Side, entities: pl.Series) -> pl.DataFrame:
        return self._read(side, "entity", entities)

    def with_reach(self, side: Side, facts: pl.DataFrame) -> pl.DataFrame:
        objects = self._partners.filter(pl.col("right").is_in(facts["key"].implode()))[side]
        reach = self._read(side, "object", objects).group_by("property", "key").agg(reach=pl.len())
        return facts.join(reach, on=["property", "key"])

    def _read(self, side: Side, end: str, among: pl.Series) -> pl.DataFrame:
        """The facts whose entity, or whose object, is among these."""
        graph = self.run.graphs[side]
        is_wanted = membership(among.to_numpy(), len(graph.entities))
        ways = (
            graph.triples.select(entity=start, relation="relation", object=to, inverse=inverse)
            for inverse, (start, to) in enumerate([("head", "tail"), ("tail", "head")])
        )
        edges = pl.concat(way.filter(is_wanted[way[end].to_numpy()]) for way in ways)
        # A loop would make a link evidence for itself.
        edges = edges.filter(pl.col("entity") != pl.col("object")).select(
            "entity", "object", property=pl.col("relation") * 2 + pl.col("inverse")
        )
        keys = self._partners.select(object=side, key="right")
        keys = keys.filter(pl.col("object").is_in(edges["object"].implode())).unique()
        return edges.join(keys, on="object")

    def _exported(self) -> pl.DataFrame | None:
        columns = ("left_relation", "right_relation", "inverse", "support", "score")
        if (table := self.run.export("relations", *columns)) is None:
            return None
        left, right = (
            indexes_of(table[f"{side}_relation"], graph.relations["id"]) * 2
            for side, graph in self.run.graphs.items()
        )
        inverse = pl.col("inverse").cast(pl.Int32)
        return pl.concat(
            table.select(
                "support", "score", left_property=left + back, right_property=right + turned
            )
            for back, turned in enumerate([inverse, 1 - inverse])
        )

    def property_ids(self, side: Side) -> pl.Series:
        return self.run.graphs[side].relations["id"]

    def described(self, side: Side) -> dict[str, pl.Expr]:
        graph, relation = self.run.graphs[side], pl.col(f"{side}_property")
        return {
            "property": pl.lit(self.property_ids(side)).gather(relation // 2),
            "inverse": relation % 2 == 1,
            "value": pl.lit(graph.entities["id"]).gather(f"{side}_object"),
            "name": pl.col(f"{side}_object").map_batches(graph.labels, pl.String),
        }
