"""What `merge` gives, after `align` or after `resolve`."""

import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import polars as pl

from ea_dgl.cache.artifact import Artifact
from ea_dgl.common.settings import SIDES
from ea_dgl.data_contracts import merged as contracts
from ea_dgl.data_contracts.contract import Contract
from ea_dgl.formats.spreadsheet import write_csv
from ea_dgl.results.all_links import read_all_links
from ea_dgl.results.explain.neighbours import Neighbours
from ea_dgl.results.explain.tables import RunTables
from ea_dgl.results.explain.values import Values
from ea_dgl.results.merge.canonical import read_nodes, with_canonical_ids
from ea_dgl.results.merge.fuse import Fused, fuse
from ea_dgl.results.merge.ntriples import write_ntriples
from ea_dgl.results.merge.output import write_all_or_nothing
from ea_dgl.results.merge.pair import linked_nodes, shared_names
from ea_dgl.results.merge.records import RecordTables, make_records
from ea_dgl.results.merge.statements import Clustered
from ea_dgl.results.resolved import Resolved

_OF_A_PAIR = (contracts.MergedEntities, contracts.MergedTriples, contracts.MergedAttributes)
_OF_CLUSTERS = (contracts.ResolvedEntities, contracts.ResolvedTriples, contracts.ResolvedAttributes)


@dataclass(frozen=True, eq=False, repr=False)
class Merged:
    """The tables of `data_contracts.merged`. The fused graph is built when it is first read."""

    _records: RecordTables
    _fuse: Callable[[], Fused]
    links: pl.DataFrame | None = None
    """Only after `align`."""

    @property
    def records(self) -> pl.DataFrame:
        return self._records.wide

    @property
    def other_values(self) -> pl.DataFrame:
        return self._records.others

    @property
    def notices(self) -> list[str]:
        return list(self._records.notices)

    @cached_property
    def entities(self) -> pl.DataFrame:
        entities = self._fused.entities.with_columns(side="source")
        return entities.select(self._contracts[0].column_names())

    @cached_property
    def triples(self) -> pl.DataFrame:
        return self._with_sides(self._fused.triples)

    @cached_property
    def attributes(self) -> pl.DataFrame:
        return self._with_sides(self._fused.attributes)

    def write(self, out: str | os.PathLike[str], *, as_rdf: bool = False) -> list[str]:
        """The names of the files written."""

        def fill(folder: Path) -> None:
            entities, triples, attributes = self._contracts
            self._records.write(folder)
            if self.links is not None:
                contracts.MergedLinks.write(self.links, folder)
                write_csv(self.links, folder / "links.csv")
            entities.write(self.entities, folder)
            if as_rdf:
                write_ntriples(self._fused, folder / "graph.nt")
            else:
                triples.write(self.triples, folder)
                attributes.write(self.attributes, folder)

        return write_all_or_nothing(fill, Path(out))

    @cached_property
    def _fused(self) -> Fused:
        return self._fuse()

    @property
    def _contracts(self) -> tuple[type[Contract], ...]:
        return _OF_CLUSTERS if self.links is None else _OF_A_PAIR

    def _with_sides(self, rows: pl.DataFrame) -> pl.DataFrame:
        """Two graphs have one word for a row's sources: left, right or both."""
        if self.links is None:
            return rows
        sources = pl.col("sources").list
        word = pl.when(sources.len() == 1).then(sources.first()).otherwise(pl.lit("both"))
        return rows.with_columns(source=word).drop("sources")


def merge_pair(artifact: Callable[[str], Artifact], prefer: str | Sequence[str] = ()) -> Merged:
    """`artifact` gives the artifacts of an `align` run by name."""
    run = RunTables(artifact)
    sources = {str(side): graph.folder for side, graph in run.graphs.items()}
    links = read_all_links(artifact).drop("left_name", "right_name")
    nodes = read_nodes(sources)
    pairs = linked_nodes(nodes, links)
    entities = with_canonical_ids(nodes, pairs.to_numpy())
    is_linked = pl.col("node").is_in(pl.concat(pairs.get_columns()).implode())
    members = entities.filter(pl.col("linkable") | is_linked).rename({"canonical": "cluster"})
    names = shared_names(Values(run), "attribute"), shared_names(Neighbours(run), "relation")
    return Merged(
        make_records(Clustered(sources, members, *names), prefer),
        lambda: fuse(sources, entities),
        links.with_columns(entities["canonical"].gather(pairs["left"])).sort(SIDES),
    )


def merge_clusters(resolved: Resolved, prefer: str | Sequence[str] = ()) -> Merged:
    clustered = Clustered.of(resolved.sources, resolved.linkage, resolved.clusters)

    def fused() -> Fused:
        nodes = read_nodes(resolved.sources).join(
            clustered.members, on=["source", "id"], how="left", maintain_order="left"
        )
        first = pl.col("node").first().over("cluster")
        links = nodes.drop_nulls("cluster").select("node", first=first).to_numpy()
        return fuse(resolved.sources, with_canonical_ids(nodes, links))

    return Merged(make_records(clustered, prefer), fused)
