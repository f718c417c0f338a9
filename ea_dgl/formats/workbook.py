"""A spreadsheet's first table to rows of cells."""

import io
import re
import zipfile
from pathlib import Path

import fastexcel
import polars as pl

from ea_dgl.common.errors import InputError
from ea_dgl.formats.content import UNPACKING_FAULTS, check_size

MAX_CELLS = 20_000_000
_FILLED_CELL = re.compile(rb'<(?:\w+:)?c [^<>]*?\br="([A-Z]{1,3})([0-9]{1,9})"[^<>]*(?<!/)>')


def workbook_rows(content: bytes, width: int, path: Path) -> tuple[pl.DataFrame, list[str]]:
    """`line` and `cells` of the first sheet that is `width` wide, and a notice of any others."""
    try:
        if content.startswith(b"PK"):
            _check_limits(content, path)
        book = fastexcel.read_excel(content)
        sheets = [
            book.load_sheet(name, header_row=None, skip_rows=0, dtypes="string")
            for name in book.sheet_names
        ]
        filled = [sheet for sheet in sheets if sheet.width and sheet.visible == "visible"]
        if not filled:
            raise InputError("the workbook is empty.", path)
        filled.sort(key=lambda sheet: sheet.width < width)
        table = filled[0].to_polars()
    except (fastexcel.FastExcelError, *UNPACKING_FAULTS) as error:
        reason = str(error).partition("\n")[0]
        raise InputError(f"not a workbook that can be read ({reason}).", path) from None
    # A date is stored as its midnight.
    cells = pl.all().fill_null("").str.replace(r"^(\d{4}-\d\d-\d\d) 00:00:00$", "${1}")
    rows = table.select(cells=pl.concat_list(cells)).with_row_index("line", 1)
    others = ", ".join(repr(sheet.name) for sheet in filled[1:])
    return rows, [f"Read the sheet {filled[0].name!r}, but not {others}."] if others else []


def _check_limits(content: bytes, path: Path) -> None:
    """The reader holds the whole rectangle around a sheet's cells, however few are filled."""
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        check_size(sum(member.file_size for member in archive.infolist()), len(content), path)
        area = 0
        for name in archive.namelist():
            if cells := _FILLED_CELL.findall(archive.read(name)):
                letters = {column for column, _ in cells}
                area += max(map(_column_number, letters)) * max(int(row) for _, row in cells)
    if area > MAX_CELLS:
        raise InputError(f"its sheets span more than the limit of {MAX_CELLS:,} cells.", path)


def _column_number(letters: bytes) -> int:
    return sum((letter - ord("A") + 1) * 26**place for place, letter in enumerate(letters[::-1]))
