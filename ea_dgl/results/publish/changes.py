"""Which links appeared and vanished between two results."""

from pathlib import Path

import polars as pl

from ea_dgl.common.settings import SIDES
from ea_dgl.data_contracts import Matches
from ea_dgl.data_contracts.changes import Changes
from ea_dgl.formats.spreadsheet import write_csv


def write_changes(before: Path, after: Path, seeds: pl.DataFrame, folder: Path) -> tuple[int, int]:
    """Compare two folders' matches, and count the links that appeared and that vanished.

    A link that is now among the `seeds` has left the matches without being lost.
    """
    old, new = Matches.read(before), Matches.read(after)
    appeared = _without(new, old).with_columns(change=pl.lit("appeared"))
    vanished = _without(_without(old, new), seeds).with_columns(change=pl.lit("vanished"))
    changes = pl.concat([vanished, appeared]).select(Changes.column_names())
    Changes.write(changes, folder)
    write_csv(changes, folder / "changes.csv")
    return len(appeared), len(vanished)


def _without(links: pl.DataFrame, others: pl.DataFrame) -> pl.DataFrame:
    return links.join(others, on=SIDES, how="anti", maintain_order="left")
