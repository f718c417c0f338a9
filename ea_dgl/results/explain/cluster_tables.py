"""The tables of a finished `resolve` run, each read when it is first needed."""

from functools import cached_property

import polars as pl

from ea_dgl.common.ids import rows_with_ids
from ea_dgl.common.settings import SIDES, Side
from ea_dgl.data_contracts.clusters import Clusters
from ea_dgl.data_contracts.linkage import (
    KnownPairs,
    LinkWeights,
    ScoredLinks,
    SharedAttributes,
    SharedRelations,
)
from ea_dgl.results.explain.graph import GraphTables
from ea_dgl.results.explain.parts import Key, Member
from ea_dgl.results.resolved import Resolved

KEY = ["source", "id"]
ENDS = ["left_source", "left", "right_source", "right"]


def keys_frame(keys: list[Key]) -> pl.DataFrame:
    return pl.DataFrame(keys, dict.fromkeys(KEY, pl.String), orient="row")


class ClusterTables:
    def __init__(self, resolved: Resolved) -> None:
        self._resolved = resolved
        self.graphs = {name: GraphTables(at) for name, at in sorted(resolved.sources.items())}

    @cached_property
    def clusters(self) -> pl.DataFrame:
        return Clusters.read(self._resolved.clusters)

    @cached_property
    def shared_attributes(self) -> pl.DataFrame:
        return SharedAttributes.read(self._resolved.linkage)

    @cached_property
    def shared_relations(self) -> pl.DataFrame:
        return SharedRelations.read(self._resolved.linkage)

    def described(self, keys: pl.DataFrame) -> pl.DataFrame:
        """A few rows of `source` and `id`, with all that a `Member` has. An unknown one has no
        `index`."""
        keys = keys.select(KEY).with_row_index("at")
        parts = [
            keys.clear().hstack(next(iter(self.graphs.values())).entities["name", "index"][:0])
        ]
        for (source,), own in keys.group_by("source"):
            found = rows_with_ids(self.graphs[source].entities, own["id"])
            parts.append(own.hstack(found["name", "index"]))
        rows = pl.concat(parts).join(self._listed(keys["id"]), on=KEY, how="left").sort("at")
        return rows.select(*KEY, "name", "cluster", "score", "index")

    def members(self, keys: pl.DataFrame) -> list[Member]:
        return [Member(*row) for row in self.described(keys).iter_rows()]

    def links_of(self, members: pl.DataFrame) -> pl.DataFrame:
        """The scored links and known pairs with an end among `members`, and each end's cluster.

        `kind` is seed, yes, no or, for the row `link` of the scored links, `scored`.
        """
        is_near = pl.any_horizontal(pl.col(SIDES).is_in(members["id"].implode()))
        sure = (pl.col("kind") != "no").cast(pl.Float32)
        tables = [
            KnownPairs.scan(self._resolved.known).with_columns(direct=sure, probability=sure),
            ScoredLinks.scan(self._resolved.linkage)
            .with_row_index("link")
            .with_columns(kind=pl.lit("scored")),
        ]
        links = pl.concat([table.filter(is_near).collect() for table in tables], how="diagonal")
        places = self._listed(pl.concat(links.select(SIDES).get_columns())).join(
            members.select(*KEY, is_asked=True), on=KEY, how="left"
        )
        for side in SIDES:
            links = links.join(_as_end(places, side), on=[f"{side}_source", side])
        links = links.filter(pl.col("left_is_asked") | pl.col("right_is_asked"))
        return links.sort(pl.col("kind") == "scored", -pl.col("direct"), *ENDS, "link")

    def weights(self, link: int) -> pl.DataFrame:
        return LinkWeights.scan(self._resolved.linkage).filter(link=link).collect()

    def values_of(self, members: pl.DataFrame) -> pl.DataFrame:
        """`source`, `id`, `attribute`, its `shared` name and `value`, for `described` members."""
        parts = []
        for (source,), own in members.group_by("source", maintain_order=True):
            graph = self.graphs[source]
            values = own.join(graph.values_of(own["index"]), left_on="index", right_on="entity")
            parts.append(values.select(*KEY, "value", attribute="property"))
        values = pl.concat(parts).join(self.shared_attributes, ["source", "attribute"], how="left")
        return values.with_columns(pl.coalesce("shared", "attribute")).sort(pl.all())

    def _listed(self, ids: pl.Series) -> pl.DataFrame:
        return self.clusters.filter(pl.col("id").is_in(ids.implode()))


def _as_end(places: pl.DataFrame, side: Side) -> pl.DataFrame:
    named = places.select(pl.exclude("score").name.prefix(f"{side}_"))
    return named.rename({f"{side}_id": side})
