"""Two graphs with all their known links."""

from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Self

import numpy as np
import polars as pl

from ea_dgl.common.arrays import Ints
from ea_dgl.common.order import numbered
from ea_dgl.common.settings import SIDES, Side
from ea_dgl.formats.graphs import read_graph
from ea_dgl.formats.links import read_links
from ea_dgl.formats.settings import IngestSettings
from ea_dgl.formats.statements import Statements
from ea_dgl.pipeline.job import Job
from ea_dgl.pipeline.sources import Sources, find_sources
from ea_dgl.stages.split.draw import split_benchmark
from ea_dgl.stages.split.resolve import Resolver


@dataclass(frozen=True)
class Graph:
    statements: Statements
    """Without repeated rows."""
    ids: pl.Series
    edges: Ints
    """Shape (triples, 2): each triple's head and tail, as places in `ids`."""

    @classmethod
    def of(cls, side: Side, given: Statements, also: pl.Series | None = None) -> Self:
        """`also` are ids that no statement need name."""
        triples, attributes = given.triples.unique(), given.attributes.unique()
        named = triples["head"], triples["tail"], attributes["entity"], given.listed["id"]
        entities, (heads, tails, *_) = numbered(side, *named, *([] if also is None else [also]))
        edges = pl.DataFrame([heads, tails]).sort("head", "tail").to_numpy()
        return cls(replace(given, triples=triples, attributes=attributes), entities["id"], edges)

    def among(self, side: Side, entities: Ints) -> "Graph":
        ids, whole = self.ids.gather(entities), self.statements

        def keep(table: pl.DataFrame, *columns: str) -> pl.DataFrame:
            return table.filter(pl.all_horizontal(pl.col(columns).is_in(ids.implode())))

        part = Statements(
            keep(whole.triples, "head", "tail"),
            keep(whole.attributes, "entity"),
            keep(whole.listed, "id"),
        )
        return Graph.of(side, part, ids)


@dataclass(frozen=True)
class LinkedPair:
    graphs: dict[Side, Graph]
    links: pl.DataFrame
    """Distinct rows of a `left` and a `right` id."""
    notices: tuple[str, ...] = ()

    @classmethod
    def read(cls, job: Job) -> Self:
        """The links are the job's `gold`, or else all those of its benchmark folder."""
        with TemporaryDirectory(prefix="ea-dgl-") as scratch:
            return cls._of(find_sources(job, Path(scratch)))

    @classmethod
    def _of(cls, sources: Sources) -> Self:
        graphs = {
            side: Graph.of(side, read_graph(files, IngestSettings()).statements)
            for side, files in sources.graphs.items()
        }
        resolver = Resolver({side: graph.ids.to_frame() for side, graph in graphs.items()})
        links = pl.DataFrame(schema=dict.fromkeys(SIDES, pl.String))
        if gold := sources.links.gold:
            links = resolver.existing(read_links(gold, resolver.ids), "links")
        elif folder := sources.links.benchmark:
            links = resolver.existing(split_benchmark(folder, train_share=0).test, "links")
        notices = [notice for graph in graphs.values() for notice in graph.statements.notices]
        return cls(graphs, links.select(SIDES).drop_nulls(), (*notices, *resolver.notices))

    def link_places(self) -> Ints:
        """Shape (links, 2), sorted."""
        places = (
            pl.col(side).replace_strict(graph.ids, np.arange(len(graph.ids)), return_dtype=pl.Int64)
            for side, graph in self.graphs.items()
        )
        return self.links.select(places).sort(SIDES).to_numpy()

    def among(self, links: Ints) -> "LinkedPair":
        """These links, and all that is said of their entities and no others."""
        ends = dict(zip(SIDES, links.T, strict=True))
        return LinkedPair(
            {side: graph.among(side, ends[side]) for side, graph in self.graphs.items()},
            pl.DataFrame(
                {side: graph.ids.gather(ends[side]) for side, graph in self.graphs.items()}
            ),
        )
