"""Link files to training, validation and test links, each an artifact of its own."""

import polars as pl

from ea_dgl.cache.artifact import Artifact, Summary, Workspace
from ea_dgl.common.errors import InputError
from ea_dgl.common.settings import OTHER, SIDES
from ea_dgl.data_contracts import Links, Rejected, TestLinks
from ea_dgl.formats.link_files import LinkFiles
from ea_dgl.formats.links import LinkList, read_links
from ea_dgl.stages.ingest.both_sides import check_wanted_names
from ea_dgl.stages.split.draw import split_benchmark
from ea_dgl.stages.split.resolve import Resolver
from ea_dgl.stages.split.seeds import gather_seeds
from ea_dgl.stages.split.settings import SplitSettings


def training_links(
    work: Workspace, left: Artifact, right: Artifact, files: LinkFiles, settings: SplitSettings
) -> Summary:
    check_wanted_names(left.summary, right.summary)
    resolver = Resolver.of(left, right)
    seeds = gather_seeds(resolver, files, settings)
    links = pl.concat([_from("seed", seeds.training), _from("answer", seeds.confirmed)])
    Links.write(resolver.indexes(links), work.folder)
    Rejected.write(resolver.indexes(seeds.rejected), work.folder)
    counts = {"confirmed": len(seeds.confirmed), "rejected": len(seeds.rejected)}
    return {"links": len(links)} | counts | resolver.account


def validation_links(
    work: Workspace, left: Artifact, right: Artifact, files: LinkFiles, settings: SplitSettings
) -> Summary:
    resolver = Resolver.of(left, right)
    links = gather_seeds(resolver, files, settings).validation
    Links.write(resolver.indexes(_from("seed", links)), work.folder)
    return {"links": len(links)}


def test_links(
    work: Workspace, left: Artifact, right: Artifact, files: LinkFiles, settings: SplitSettings
) -> Summary:
    resolver = Resolver.of(left, right)
    # The training artifact gives the account of the seeds.
    seeds = gather_seeds(
        Resolver(resolver.entities, folders=resolver.folders), files, settings
    ).links
    given = _gold(files, settings, resolver)
    gold = resolver.existing(given, "gold links").select(SIDES)
    resolver.skip(gold.remove(resolver.are_linkable()), "gold links outside the classes to match")
    linked = gold.drop_nulls()
    # An entity that one row gives a partner has one, whatever another row says.
    is_refuted = pl.any_horizontal(
        pl.col(side).is_in(linked[side].implode()) & pl.col(other).is_null()
        for side, other in OTHER.items()
    )
    gold = gold.remove(is_refuted).filter(resolver.are_linkable()).join(seeds, on=SIDES, how="anti")
    count = len(gold.drop_nulls())
    if given.rows.is_empty():
        raise InputError("it holds no links.", given.path)
    if not count:
        problem = "no link is left to test: each is a seed, or outside the classes to match."
        raise InputError(problem, given.path)
    TestLinks.write(resolver.indexes(gold), work.folder)
    return {"links": count, "without_partner": len(gold) - count} | resolver.account


def _gold(files: LinkFiles, settings: SplitSettings, resolver: Resolver) -> LinkList:
    if files.gold:
        return read_links(files.gold, resolver.ids)
    assert files.benchmark, "Without test links there is no test artifact."
    # The user's seeds replace the folder's, which frees all its links for testing.
    return split_benchmark(files.benchmark, 0 if files.seeds else settings.train_share).test


def _from(source: str, links: pl.DataFrame) -> pl.DataFrame:
    return links.with_columns(source=pl.lit(source))
