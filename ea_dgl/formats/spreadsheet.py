"""CSV that is safe to open in a spreadsheet."""

from io import BytesIO
from pathlib import Path

import polars as pl

FORMULA_START = r"('*\s*[=+\-@]|'*[\t\r])"
"""What a spreadsheet would run. Already guarded text gets another guard, so it can be undone."""


def write_csv(table: pl.DataFrame, path: Path | BytesIO, *, for_editing: bool = False) -> None:
    """Text that would start a formula gets a leading apostrophe.

    A file `for_editing` starts with a byte-order mark, so that Excel opens and saves it as UTF-8.
    """
    guarded = pl.col(pl.String).str.replace(f"^{FORMULA_START}", "'${1}")
    table.with_columns(guarded).write_csv(path, include_bom=for_editing)


def unguarded(text: pl.Expr) -> pl.Expr:
    """The text as it was before `write_csv`."""
    return text.str.replace(f"^'{FORMULA_START}", "${1}")
