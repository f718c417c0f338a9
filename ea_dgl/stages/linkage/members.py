"""Which of the sources' entities stand behind the entities of a unit."""

import polars as pl

from ea_dgl.data_contracts import Entities
from ea_dgl.data_contracts.linkage import Groups
from ea_dgl.results.pooled import groups_among
from ea_dgl.stages.linkage.unit import Unit


def members_of(unit: Unit) -> pl.DataFrame:
    """Rows of `Groups`, where `group` is the entity's index in the unit's graph."""
    if unit.grouping:
        return groups_among(unit.grouping.folder, unit.sources)
    entities = Entities.read(unit.graph.folder).with_columns(
        source=pl.lit(unit.sources[0]), entity="index", group="index", score=pl.lit(1, pl.Float32)
    )
    return entities.select(Groups.column_names())


def leaders(members: pl.DataFrame) -> pl.DataFrame:
    """The first member of each group, in the order of the groups."""
    return members.filter(pl.col("group").is_first_distinct()).sort("group")
