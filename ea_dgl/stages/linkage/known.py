"""Seeds and answers, as they bear on some units."""

from typing import NamedTuple, Self

import numpy as np
import polars as pl
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from ea_dgl.cache.artifact import Artifact, Summary, Workspace
from ea_dgl.common.arrays import Ints
from ea_dgl.common.settings import SIDES
from ea_dgl.data_contracts import Links, Rejected
from ea_dgl.data_contracts.linkage import KnownPairs
from ea_dgl.models.clustering.average_linkage import AverageLinkage, Edges
from ea_dgl.stages.linkage.members import members_of
from ea_dgl.stages.linkage.unit import Unit

_ENTITY = ["source", "id"]


class Known(NamedTuple):
    things: pl.DataFrame
    """`source`, `id`, the `thing` that it is known to be, and whether it was `answered` yes."""
    apart: pl.DataFrame
    """`thing` and `other`, in both orders."""

    @classmethod
    def read(cls, known: Artifact) -> Self:
        pairs = KnownPairs.read(known.folder)
        ends = pl.concat(pairs.select("kind", source=f"{side}_source", id=side) for side in SIDES)
        entities = ends.group_by(_ENTITY).agg(answered=(pl.col("kind") == "yes").any())
        entities = entities.sort(_ENTITY).with_row_index("node")
        nodes = ends.join(entities, on=_ENTITY, how="left", maintain_order="left")["node"]
        one, other = nodes.to_numpy().astype(np.int64).reshape(2, -1)
        rank = pairs["kind"].replace_strict({"seed": 1.0, "yes": 2.0, "no": -np.inf}).to_numpy()
        edges = Edges.of(one, other, rank.astype(float))
        thing, refused = joined_unless_refused(edges, len(entities)), edges.where(rank == -np.inf)
        ends_apart = thing[refused.one], thing[refused.other]
        apart = {"thing": np.concatenate(ends_apart), "other": np.concatenate(ends_apart[::-1])}
        return cls(entities.drop("node").with_columns(thing=thing), pl.DataFrame(apart).unique())

    def among(self, members: pl.DataFrame) -> pl.DataFrame:
        """The things that each `group` is."""
        found = members.join(self.things, on=_ENTITY).group_by("thing", "group")
        return found.agg(pl.col("answered").any()).sort("thing", "group")

    def refused(self, left: pl.DataFrame, right: pl.DataFrame) -> pl.DataFrame:
        """The `left` and `right` groups that must stay apart. Both tables are from `among`."""
        pairs = self.apart.join(left.select("thing", left="group"), on="thing")
        pairs = pairs.join(right.select(other="thing", right="group"), on="other")
        return pairs.select(SIDES).unique().sort(SIDES)

    def constraints(self, members: pl.DataFrame, count: int) -> tuple[Ints, Edges]:
        """For that many groups: the labels to start from, and the edges that keep them apart."""
        things = self.among(members)
        refused = Edges.listed(self.refused(things, things).to_numpy(), -np.inf)
        same = things.select(pl.col("group").shift().over("thing").alias("before"), "group")
        joined = Edges.listed(same.drop_nulls().to_numpy(), 1)
        return joined_unless_refused(Edges.joined(joined, refused), count), refused


def joined_unless_refused(edges: Edges, count: int) -> Ints:
    """Labels that follow every positive edge, the strongest first, as far as no "no" forbids."""

    def components(links: Edges) -> Ints:
        graph = coo_array((links.weight, (links.one, links.other)), shape=(count, count))
        label: Ints = connected_components(graph, directed=False)[1]
        return np.unique(label, return_index=True)[1][label]

    if not len(edges.one):
        return np.arange(count)
    label = components(edges.where(edges.log_odds > 0))
    is_broken = (edges.log_odds < 0) & (label[edges.one] == label[edges.other])
    in_dispute = np.isin(label, label[edges.one[is_broken]])
    start = np.where(in_dispute, np.arange(count), label)
    return AverageLinkage().cluster(edges.where(in_dispute[edges.one]), start)


def links_between(work: Workspace, left: Unit, right: Unit, known: Artifact) -> Summary:
    """What `split` would write for this pair."""
    said = Known.read(known)
    ends = [said.among(members_of(unit)) for unit in (left, right)]
    refused = said.refused(*ends)
    is_answer = pl.col("answered") & pl.col("answered_right")
    links = (
        ends[0]
        .join(ends[1], on="thing")
        .select(
            left="group",
            right="group_right",
            source=pl.when(is_answer).then(pl.lit("answer")).otherwise(pl.lit("seed")),
        )
    )
    links = links.join(refused, on=SIDES, how="anti").sort(pl.all())
    links = links.filter(pl.col(side).is_first_distinct() for side in SIDES)
    Links.write(links, work.folder)
    Rejected.write(refused, work.folder)
    return {"links": len(links)}


def no_links(work: Workspace) -> Summary:
    for table in (Links, Rejected):
        table.write(table.create_empty(), work.folder)
    return {"links": 0}
