"""Which links appeared and vanished between two results."""

from collections.abc import Mapping
from pathlib import Path

import polars as pl

from ea_dgl.cache.artifact import Artifact
from ea_dgl.common.ids import with_ids
from ea_dgl.common.settings import SIDES
from ea_dgl.data_contracts import Entities, Links, Matches, Rejected
from ea_dgl.data_contracts.changes import Changes
from ea_dgl.formats.spreadsheet import write_csv


def write_changes(before: Path, after: Mapping[str, Artifact], folder: Path) -> dict[str, int]:
    """Compare a folder's matches with those of a run's artifacts. Counts the links that
    `appeared`, that `vanished`, and of these, the ones that the user's answers `overruled`.

    A link that is now a seed, or answered yes, has left the matches without vanishing.
    """
    old, new = Matches.read(before), Matches.read(after["alignment"].folder)
    ids = {side: Entities.read(after[side].folder)["id"] for side in SIDES}
    given = pl.concat(Links.read(after[part].folder) for part in ("training", "validation"))
    given, rejected = (with_ids(t, **ids) for t in (given, Rejected.read(after["training"].folder)))
    appeared = _without(new, old).with_columns(change=pl.lit("appeared"))
    vanished = _without(_without(old, new), given).with_columns(change=pl.lit("vanished"))
    changes = pl.concat([vanished, appeared]).select(Changes.column_names())
    Changes.write(changes, folder)
    write_csv(changes, folder / "changes.csv")
    confirmed = given.filter(source="answer")
    lost = _without(vanished, rejected).filter(
        ~pl.col(side).is_in(confirmed[side].implode()) for side in SIDES
    )
    counts = {"appeared": len(appeared), "vanished": len(vanished)}
    return counts | {"overruled": len(vanished) - len(lost)}


def _without(links: pl.DataFrame, others: pl.DataFrame) -> pl.DataFrame:
    return links.join(others, on=SIDES, how="anti", maintain_order="left")
