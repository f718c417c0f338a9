"""One sheet of a workbook to rows of cells, each as a person sees it."""

import io
import re
import zipfile
from datetime import date, datetime, time, timedelta
from string import ascii_uppercase, digits
from typing import Any

import polars as pl
from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from ea_dgl.common.memory import require_memory
from ea_dgl.formats.content import MIB, PREVIEW, UNPACKING_FAULTS, check_size
from ea_dgl.formats.input_files import InputFile
from ea_dgl.formats.tables.table import some
from ea_dgl.formats.xml import parse_xml

MAX_CELLS = 20_000_000
_GROWTH = 5
"""Its cells take up to this many times the size of their XML."""
_FILLED_CELL = r'<(?:\w+:)?c [^<>]*?\br="[A-Z]{1,3}[0-9]{1,9}"(?:[^<>]*[^/<>])?>(?:<v>-[0-9.]+)?'
_FAR_CELL = re.compile(rb'r="[A-Z](?:[A-Z]|[0-9]{6})')
_NEAR_CELLS = 26 * 99_999
"""A sheet with no far cell spans no more than this, and need not be measured."""
_PADDING = re.compile(r"0[0 \-]*0")
"""Number formats such as `000` and `00000-0000`, for codes with leading zeros."""


def workbook_rows(
    content: bytes, width: int, file: InputFile
) -> tuple[pl.DataFrame, str, list[str]]:
    """`line` and `cells`, the sheet's name, and a notice of any other sheets.

    Unless one is named, it is the first visible sheet that is `width` wide.
    """
    try:
        is_zip = content.startswith(b"PK")
        if is_zip:
            content = _shortened(content) if file.preview else content
            _check_limits(content, file)
        name, rows, others = _chosen(
            CalamineWorkbook.from_filelike(io.BytesIO(content)), width, file
        )
        if is_zip:
            _restore(rows, content, name, file)
    except (CalamineError, *UNPACKING_FAULTS) as error:
        reason = str(error).partition("\n")[0]
        raise file.fault(f"not a workbook that can be read ({reason}).") from None
    columns = (
        pl.Series(str(at), [cell if type(cell) is str else _text(cell) for cell in cells])
        for at, cells in enumerate(zip(*rows, strict=True))
    )
    grid = pl.DataFrame(columns).select(cells=pl.concat_list(pl.all())).with_row_index("line", 1)
    notice = f"Read the sheet {name!r}, but not {some(map(repr, others))}. "
    return grid, name, [f"{notice}{file.option('sheet=NAME')} picks another."] if others else []


def _chosen(
    book: CalamineWorkbook, width: int, file: InputFile
) -> tuple[str, list[list[Any]], list[str]]:
    every = [sheet for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
    names = [sheet.name for sheet in every if sheet.visible == SheetVisibleEnum.Visible]
    if wanted := file.options.sheet:
        spellings = {str(number): name for number, name in enumerate(names, 1)}
        spellings |= {sheet.name.casefold(): sheet.name for sheet in every}
        if wanted.casefold() not in spellings:
            raise file.fault(f"it has no sheet {wanted!r}, only {some(map(repr, names), 30)}.")
        names = [spellings[wanted.casefold()]]
    sheets = (book.get_sheet_by_name(name, load_merged_cells=False) for name in names)
    filled = [sheet for sheet in sheets if sheet.width]
    if not filled:
        raise file.fault("the sheet is empty." if wanted else "the workbook is empty.")
    first, *others = sorted(filled, key=lambda sheet: (sheet.width < 2, sheet.width < width))
    return first.name, first.to_python(skip_empty_area=False), [sheet.name for sheet in others]


def _text(cell: float | date | time | timedelta) -> str:
    if isinstance(cell, float):
        # A spreadsheet shows 15 digits, and so hides the noise of binary fractions.
        return str(int(cell)) if cell.is_integer() and abs(cell) < 1e16 else f"{cell:.15g}"
    if isinstance(cell, timedelta):
        minutes, seconds = divmod(round(cell.total_seconds()), 60)
        return f"{minutes // 60}:{minutes % 60:02}:{seconds:02}"
    return str(cell).lower().removesuffix(" 00:00:00")


def _padded(cell: object, layout: str) -> object:
    if not isinstance(cell, int | float) or cell < 0 or cell != int(cell):
        return cell
    text = str(int(cell)).zfill(layout.count("0"))
    spare = len(text) - layout.count("0")
    return text[:spare] + layout.replace("0", "{}").format(*text[spare:])


def _restore(rows: list[list[Any]], content: bytes, sheet: str, file: InputFile) -> None:
    """Calamine gives no number formats, and takes a date before 1900 for a time of day."""
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        if not {"xl/styles.xml", "xl/workbook.xml"} <= {*archive.namelist()}:
            return

        def elements(member: str, path: str) -> list[Any]:
            return parse_xml(archive.read(f"xl/{member}"), file.path).findall(path)

        layouts = {
            found.get("numFmtId"): re.sub(r'[\\"]|;@$', "", found.get("formatCode", ""))
            for found in elements("styles.xml", "{*}numFmts/{*}numFmt")
        }
        styles = {
            str(number): layout
            for number, style in enumerate(elements("styles.xml", "{*}cellXfs/{*}xf"))
            if _PADDING.fullmatch(layout := layouts.get(style.get("numFmtId"), ""))
        }
        if not styles and not any(time in map(type, row) for row in rows):
            return
        entry = next(e for e in elements("workbook.xml", "{*}sheets/*") if e.get("name") == sheet)
        target = next(
            link.get("Target")
            for link in elements("_rels/workbook.xml.rels", "*")
            if link.get("Id") in {value for key, value in entry.items() if key.endswith("}id")}
        )
        cells = _cells(archive.read("xl/" + target.removeprefix("/xl/")))
    tag = pl.col("tag")
    cells = cells.select(
        pl.col("row", "column") - 1,
        layout=tag.str.extract(r'\bs="([0-9]+)"').replace_strict(styles, default=None),
        days=tag.str.extract("v>(-[0-9.]+)$").cast(pl.Float64, strict=False),
    )
    odd = cells.filter(pl.any_horizontal(pl.col("layout", "days").is_not_null()))
    for row, place, layout, days in odd.filter(pl.col("row") < len(rows)).iter_rows():
        cell = rows[row][place] if place < len(rows[row]) else None
        if isinstance(cell, time) and days and days > -693_000:
            rows[row][place] = datetime(1899, 12, 31) + timedelta(days)
        elif layout and cell is not None:
            rows[row][place] = _padded(cell, layout)


def _cells(member: bytes) -> pl.DataFrame:
    """The `tag`, `row` and `column` of each filled cell, counted from 1."""
    tags = pl.Series("tag", [member.decode(errors="replace")]).str.extract_all(_FILLED_CELL)
    place = pl.col("tag").str.split('r="').list.get(1).str.split('"').list.first()
    table = (
        tags.explode()
        .drop_nulls()
        .to_frame()
        .with_columns(place=place)
        .select(
            "tag",
            row=pl.col("place").str.strip_chars_start(ascii_uppercase).cast(pl.Int64, strict=False),
            column=pl.col("place").str.strip_chars_end(digits),
        )
    )
    numbers = {letters: _column_number(letters) for letters in table["column"].unique()}
    column = pl.col("column").replace_strict(numbers, default=None, return_dtype=pl.Int64)
    return table.with_columns(column)


def _column_number(letters: str) -> int:
    return sum((ord(mark) - ord("A") + 1) * 26**place for place, mark in enumerate(letters[::-1]))


def _check_limits(content: bytes, file: InputFile) -> None:
    """The reader holds the whole rectangle around a sheet's cells, however few are filled."""
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        size = sum(member.file_size for member in archive.infolist())
        check_size(size, len(content), file.path)
        require_memory(_GROWTH * size)
        members = [own for own in map(archive.read, archive.namelist()) if b"sheetData" in own]
    if len(members) * _NEAR_CELLS <= MAX_CELLS and not any(map(_FAR_CELL.search, members)):
        return
    corner = (pl.col("row").max() * pl.col("column").max()).fill_null(0)
    area = sum(_cells(member).select(corner).item() for member in members)
    if area > MAX_CELLS:
        raise file.fault(f"its sheets span more than the limit of {MAX_CELLS:,} cells.")


def _shortened(content: bytes) -> bytes:
    """The same workbook with only the first rows of each sheet, and the first shared texts."""
    endings = {
        b"</row>": b"</sheetData></worksheet>",
        b"</si>": b"<si><t>...</t></si>" * (MIB // 8) + b"</sst>",
        b"</table:table-row>": b"</table:table></office:spreadsheet></office:body>"
        b"</office:document-content>",
    }
    short = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(content)) as archive, zipfile.ZipFile(short, "w") as copy:
        for member in archive.infolist():
            with archive.open(member) as stream:
                start = stream.read(PREVIEW)
                mark = next((mark for mark in endings if mark in start), None)
                if member.file_size > PREVIEW and mark:
                    start = start[: start.rindex(mark)] + mark + endings[mark]
                elif member.filename.endswith((".xml", ".rels")):
                    start += stream.read(16 * MIB)
            copy.writestr(member.filename, start)
    return short.getvalue()
