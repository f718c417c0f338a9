"""Which new cluster inherits each earlier id."""

import polars as pl


def overlaps(earlier: pl.Series, groups: pl.Series) -> pl.DataFrame:
    """How many `members` each `earlier` cluster shares with each `group`. A row is an entity.

    The largest come first. Among equals the older id does, and then the lower group.
    """
    pairs = pl.DataFrame({"earlier": earlier, "group": groups}).drop_nulls()
    shared = pairs.group_by("earlier", "group").len("members")
    return shared.sort("members", "earlier", "group", descending=[True, False, False])


def heirs(shared: pl.DataFrame) -> pl.DataFrame:
    """Each overlap in turn passes on its id, unless the id is taken or the group has one."""
    is_plain = pl.col("earlier").is_unique() & pl.col("group").is_unique()
    disputed = shared.remove(is_plain)
    taken, served, passes = set(), set(), []
    for earlier, group in disputed.select("earlier", "group").iter_rows():
        passes.append(earlier not in taken and group not in served)
        if passes[-1]:
            taken.add(earlier)
            served.add(group)
    chosen = [shared.filter(is_plain), disputed.filter(pl.Series(passes, dtype=pl.Boolean))]
    return pl.concat(chosen).select("group", cluster="earlier")


def still_retired(
    retired: pl.DataFrame, before: pl.Series, shared: pl.DataFrame, ids: pl.DataFrame
) -> pl.DataFrame:
    """The ids that were `retired` already, and those of `before` that no group has among `ids`.

    Each has as its `successor` the cluster that now holds most of its members.
    """
    main_part = shared.unique("earlier", keep="first").join(ids, on="group")
    successors = main_part.select("earlier", successor="cluster")
    ended = before.unique().to_frame("cluster").join(ids, on="cluster", how="anti")
    ended = ended.join(successors, left_on="cluster", right_on="earlier", how="left")
    moved_on = retired.join(ended, left_on="successor", right_on="cluster", how="inner")
    moved_on = moved_on.select("cluster", successor="successor_right")
    return pl.concat([retired.update(moved_on, "cluster", include_nulls=True), ended]).sort(
        "cluster"
    )
