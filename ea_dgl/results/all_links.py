"""The complete link table: the seeds, the answers of yes and the matches."""

from collections.abc import Callable, Mapping

import polars as pl

from ea_dgl.cache.artifact import Artifact
from ea_dgl.common.ids import with_ids
from ea_dgl.common.settings import SIDES, Side
from ea_dgl.data_contracts import AllLinks, Entities, Links, Matches


def with_ids_and_names(pairs: pl.DataFrame, entities: Mapping[Side, pl.DataFrame]) -> pl.DataFrame:
    """From entity indexes."""
    names = {f"{side}_name": table["name"].gather(pairs[side]) for side, table in entities.items()}
    return with_ids(pairs, **{side: entities[side]["id"] for side in SIDES}).with_columns(**names)


def all_links(given: pl.DataFrame, matches: pl.DataFrame) -> pl.DataFrame:
    """Both have ids and names. `matches` is sorted, and `given` has a `source`."""
    parts = (
        given.sort(SIDES).with_columns(score=1.0, probability=1.0),
        matches.with_columns(source=pl.lit("match")),
    )
    columns = AllLinks.column_names()
    return pl.concat((part.select(columns) for part in parts), how="vertical_relaxed")


def read_all_links(artifact: Callable[[str], Artifact]) -> pl.DataFrame:
    """Put together anew, as results of earlier releases lack the file."""
    entities = {side: Entities.read(artifact(side).folder) for side in SIDES}
    given = pl.concat(Links.read(artifact(part).folder) for part in ("training", "validation"))
    matches = Matches.read(artifact("alignment").folder)
    return all_links(with_ids_and_names(given, entities), matches)
