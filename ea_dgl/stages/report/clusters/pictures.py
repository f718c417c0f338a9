"""Clusters as pictures: the members on a circle, with their links and their nearest outsiders."""

import math
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import cycle, islice
from typing import Any

import polars as pl

from ea_dgl.common.settings import OTHER, SIDES
from ea_dgl.results.charts.canvas import COLOURS
from ea_dgl.results.explain.cluster_tables import ENDS, KEY, ClusterTables
from ea_dgl.results.explain.parts import Key, Member
from ea_dgl.results.wording import short_id, visible

SURE = 0.9
_DOUBTFUL_SHOWN, _LARGEST_SHOWN, _MEMBERS, _OUTSIDERS, _COLUMNS = 100, 5, 10, 3, 8
_LEAST_LINK, _LABELLED_LINKS, _LETTERS = 0.02, 6, 120
_LETTERS_BESIDE, _NEIGHBOURS = 75, 5
_CENTRE, _RADIUS = 130, 100


@dataclass(frozen=True)
class Node:
    member: Member
    number: int
    x: float
    y: float
    colour: str
    cells: list[str]


@dataclass(frozen=True)
class Edge:
    one: Node
    other: Node
    kind: str
    direct: float


@dataclass(frozen=True)
class Picture:
    cluster: int
    size: int
    lowest: float
    nodes: list[Node]
    """The least sure members first, and the outsiders last."""
    edges: list[Edge]
    columns: list[str]

    @property
    def has_labels(self) -> bool:
        return max(len(self.edges), len(self.nodes)) <= _LABELLED_LINKS

    @property
    def is_wide(self) -> bool:
        """Whether its table needs the page's whole width."""
        columns = zip(self.columns, *(node.cells for node in self.nodes), strict=True)
        return sum(max(map(len, column)) + 2 for column in columns) > _LETTERS_BESIDE

    @property
    def title(self) -> str:
        """The first member's name, or else some of its values."""
        first = self.nodes[0]
        values = "; ".join(filter(None, first.cells[:3]))
        return visible(first.member.name or values or first.member.address, _LETTERS)


@dataclass(frozen=True)
class Doubtful:
    shown: list[Picture]
    total: int
    under: float = SURE
    most: int = _DOUBTFUL_SHOWN


def doubtful(run: ClusterTables, sizes: pl.DataFrame) -> Doubtful:
    """The least sure first. A lone entity that is already drawn beside a cluster is passed over."""
    unsure = sizes.filter(pl.col("lowest") < SURE).sort("lowest", "cluster")
    chosen = unsure.head((1 + _OUTSIDERS) * _DOUBTFUL_SHOWN)
    return Doubtful(list(islice(_pictures(run, chosen), _DOUBTFUL_SHOWN)), len(unsure))


def largest(run: ClusterTables, sizes: pl.DataFrame) -> list[Picture]:
    """A wrong join shows first in these. A pair, or one member from each source, is usual."""
    large = sizes.filter(pl.col("size") > max(len(run.graphs), 2))
    large = large.sort("size", "lowest", "cluster", descending=[True, False, False])
    return list(_pictures(run, large.head(_LARGEST_SHOWN)))


def _pictures(run: ClusterTables, chosen: pl.DataFrame) -> Iterator[Picture]:
    if chosen.is_empty():
        return
    members = run.clusters.filter(pl.col("cluster").is_in(chosen["cluster"].implode()))
    members = members.sort("score", *KEY).filter(pl.int_range(pl.len()).over("cluster") < _MEMBERS)
    outsiders = _outsiders(_drawn_links(run, members))
    listed = pl.concat([members.select(*KEY, beside="cluster"), outsiders])
    described = run.described(listed.select(KEY).unique().sort(KEY))
    everyone = {(row[0], row[1]): Member(*row) for row in described.iter_rows()}
    values = _values(run, described)
    colours = dict(zip(run.graphs, cycle(COLOURS)))
    links_from: dict[Key, list[dict[str, Any]]] = {}
    for link in _drawn_links(run, described).iter_rows(named=True):
        links_from.setdefault((link["left_source"], link["left"]), []).append(link)

    drawn: set[Key] = set()
    for cluster, size, lowest in chosen.iter_rows():
        keys = listed.filter(beside=cluster).select(KEY).rows()
        if size == 1 and keys[0] in drawn:
            continue
        drawn.update(keys)
        columns = _telling_columns([values.get(key, {}) for key in keys])
        nodes = {
            key: Node(
                everyone[key],
                at + 1,
                *_on_the_circle(at, len(keys)),
                colours[key[0]],
                [values.get(key, {}).get(column, "") for column in columns],
            )
            for at, key in enumerate(keys)
        }
        edges = [
            Edge(node, other, link["kind"], link["direct"])
            for key, node in nodes.items()
            for link in links_from.get(key, ())
            if (other := nodes.get((link["right_source"], link["right"])))
        ]
        headings = [visible(short_id(column), _LETTERS) for column in columns]
        yield Picture(cluster, size, lowest, list(nodes.values()), edges, headings)


def _drawn_links(run: ClusterTables, members: pl.DataFrame) -> pl.DataFrame:
    """One for each pair: what the user gave, or else the best scored one."""
    links = run.links_of(members).unique(ENDS, keep="first", maintain_order=True)
    return links.filter((pl.col("direct") >= _LEAST_LINK) | (pl.col("kind") == "no"))


def _outsiders(links: pl.DataFrame) -> pl.DataFrame:
    """`beside` each cluster, the entities of other clusters with the best links to its members."""
    ways = pl.concat(
        links.filter(f"{side}_is_asked").select(
            "direct",
            source=f"{OTHER[side]}_source",
            id=OTHER[side],
            cluster=f"{OTHER[side]}_cluster",
            beside=f"{side}_cluster",
        )
        for side in SIDES
    )
    outside = ways.filter(pl.col("cluster") != pl.col("beside")).sort(-pl.col("direct"), *KEY)
    nearest = outside.select(*KEY, "beside").unique(maintain_order=True)
    return nearest.filter(pl.int_range(pl.len()).over("beside") < _OUTSIDERS)


def _values(run: ClusterTables, members: pl.DataFrame) -> dict[Key, dict[str, str]]:
    """Each entity's text under each shared name, or its neighbours if it has no values."""
    cells = (
        run.values_of(members).group_by(*KEY, "shared").agg(pl.col("value").head(5).str.join("; "))
    )
    values: dict[Key, dict[str, str]] = {}
    for source, id_, column, text in cells.iter_rows():
        values.setdefault((source, id_), {})[column] = visible(text, _LETTERS)
    for (source,), bare in members.join(cells, on=KEY, how="anti").group_by("source"):
        around = run.graphs[source].in_words(bare["index"], _NEIGHBOURS)
        for id_, text in zip(bare["id"], around, strict=True):
            values[source, id_] = {"neighbours": visible(text, _LETTERS)} if text else {}
    return values


def _telling_columns(records: list[dict[str, str]]) -> list[str]:
    """The best filled ones, in the order of the alphabet."""
    counts = Counter(sorted(column for record in records for column in record))
    return sorted(name for name, count in counts.most_common(_COLUMNS) if 4 * count >= len(records))


def _on_the_circle(at: int, count: int) -> tuple[float, float]:
    """Clockwise from the left."""
    angle, radius = 2 * math.pi * at / count, _RADIUS if count > 1 else 0
    x, y = (round(_CENTRE - radius * part, 1) for part in (math.cos(angle), math.sin(angle)))
    return x, y
