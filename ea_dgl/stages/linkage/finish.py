"""A unit's graph, and the result of all steps."""

from collections.abc import Mapping, Sequence
from shutil import copyfile

import polars as pl

from ea_dgl.cache.artifact import Artifact, Summary, Workspace
from ea_dgl.data_contracts.linkage import (
    Groups,
    LinkWeights,
    Members,
    ScoredLinks,
    SharedAttributes,
    SharedRelations,
)
from ea_dgl.results.pooled import write_pooled


def pool(work: Workspace, sources: Mapping[str, Artifact], grouping: Artifact) -> Summary:
    folders = {name: source.folder for name, source in sources.items()}
    return write_pooled(folders, grouping.folder, work.folder)


def finish(
    work: Workspace,
    groupings: Sequence[Artifact],
    stated: Mapping[str, bool],
    unmatched: Sequence[str],
) -> Summary:
    """The last of the `groupings` has all sources. `unmatched` names the pairs that had nothing
    to start from."""
    last = groupings[-1].folder
    members = Groups.read(last).filter("linkable")
    Members.write(members, work.folder)
    for table in (Groups, SharedAttributes, SharedRelations):
        copyfile(table.path(last), table.path(work.folder))
    _join_links(groupings, members, work)

    counts = members.group_by("source").agg(copies=pl.len() - pl.col("group").n_unique())
    duplicates = {
        name: {"copies": copies, "stated": stated.get(name)}
        for name, copies in counts.sort("source").iter_rows()
    }
    return {"duplicates": duplicates, "notices": _notices(groupings, members, unmatched)}


def _join_links(groupings: Sequence[Artifact], members: pl.DataFrame, work: Workspace) -> None:
    folders = [grouping.folder for grouping in groupings]
    if len(folders) == 1:
        for table in (ScoredLinks, LinkWeights):
            copyfile(table.path(folders[0]), table.path(work.folder))
        return
    links: list[pl.DataFrame] = []
    weights = []
    for folder in folders:
        weights.append(LinkWeights.read(folder).with_columns(pl.col("link") + sum(map(len, links))))
        links.append(ScoredLinks.read(folder))
    kept = pl.concat(links).with_row_index("link").cast({"link": pl.Int32})
    for side in ("left", "right"):
        ends = [f"{side}_source", side]
        kept = kept.join(
            members, left_on=ends, right_on=["source", "id"], how="semi", maintain_order="left"
        )
    numbers = kept.select("link").with_row_index("row")
    renumbered = pl.concat(weights).join(numbers, on="link", maintain_order="left")
    ScoredLinks.write(kept, work.folder)
    LinkWeights.write(renumbered.with_columns(link="row"), work.folder)


def _notices(
    groupings: Sequence[Artifact], members: pl.DataFrame, unmatched: Sequence[str]
) -> list[str]:
    notices = [
        f"The pair {name} was not compared: it has no seeds, and no values on both sides."
        for name in unmatched
    ]
    if doubted := sum(grouping.summary["doubted_seeds"] for grouping in groupings):
        notices.append(f"Seed links that the graphs speak against: {doubted:,}. See review.csv.")
    if members["source"].n_unique() > 1:
        is_shared = pl.col("source").min().over("group") != pl.col("source").max().over("group")
        shared = members.with_columns(shared=is_shared).group_by("source").agg(pl.mean("shared"))
        notices += [
            f"Hardly any entity of {name} was found in another source. Either they have few in "
            "common, or there is too little to go on: seeds, names or values would then help."
            for name in shared.filter(pl.col("shared") < 0.01)["source"].sort()
        ]
    return notices
