"""CSV that is safe to open in a spreadsheet."""

from io import BytesIO
from pathlib import Path

import polars as pl

FORMULA_START = r"('*\s*[=+\-@]|'*[\t\r])"
"""What a spreadsheet would run. Already guarded text gets another guard, so it can be undone."""
_NEGATIVE_NUMBER = r"^-[0-9]+([.,][0-9]+)?$"


def write_csv(table: pl.DataFrame, path: Path | BytesIO, *, for_editing: bool = False) -> None:
    """Text that would start a formula gets a leading apostrophe. A negative number is none.

    A file `for_editing` starts with a byte-order mark, so that Excel opens and saves it as UTF-8.
    """
    headings = _guarded(pl.Series(table.columns, dtype=pl.String))
    columns = (
        (_guarded(column) if column.dtype == pl.String else column).alias(heading)
        for column, heading in zip(table, headings, strict=True)
    )
    pl.DataFrame(columns).write_csv(path, include_bom=for_editing)


def _guarded(texts: pl.Series) -> pl.Series:
    # Few texts need it, so the others are not copied.
    at = texts.str.contains(f"^{FORMULA_START}").arg_true()
    at = at.filter(~texts.gather(at).str.contains(_NEGATIVE_NUMBER))
    return texts.clone().scatter(at, "'" + texts.gather(at)) if len(at) else texts


def unguarded(text: pl.Expr) -> pl.Expr:
    """The text as it was before `write_csv`."""
    return text.str.replace(f"^'{FORMULA_START}", "${1}")
