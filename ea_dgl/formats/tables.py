"""A table as people save it, to named columns of text."""

import re
from dataclasses import dataclass, field
from pathlib import Path

import polars as pl

from ea_dgl.common.errors import InputError
from ea_dgl.formats.content import decode
from ea_dgl.formats.delimited import delimited_rows
from ea_dgl.formats.layouts import Layout
from ea_dgl.formats.parquet import as_text, read_parquet

_WORKBOOK_STARTS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_TOP = 20
"""A header must stand among this many filled rows."""
_CELLS = pl.col("cells")


@dataclass(frozen=True)
class Table:
    rows: pl.DataFrame
    """`line`, the required columns and the optional ones that it has. Empty cells are null."""
    notices: list[str] = field(default_factory=list)
    was_wide: bool = False
    """It had a column for each attribute."""
    unread: list[str] = field(default_factory=list)
    """The headings of its other columns."""


@dataclass(frozen=True)
class _Header:
    headings: list[str]
    places: dict[str, int]
    is_wide: bool = False
    """Then `places` has the ids as `id`, and each attribute under its column's number."""

    @classmethod
    def of(cls, headings: list[str], layout: Layout) -> "_Header | None":
        places, ids = layout.places(headings), layout.id_place(headings)
        # `id, name, start, end` could pass for head, relation and tail, but for the spare column.
        if places and (ids is None or len(places) == sum(map(bool, headings))):
            return cls(headings, places)
        if ids is None:
            return None
        others = {str(at): at for at, heading in enumerate(headings) if heading and at != ids}
        return cls(headings, {"id": ids} | others, is_wide=True)


def read_table(content: bytes, layout: Layout, path: Path) -> Table:
    """A header with no rows gives an empty table."""
    if content.startswith(b"PAR1") and content.endswith(b"PAR1"):
        return _from_parquet(content, layout, path)
    notices: list[str] = []
    if content.startswith(_WORKBOOK_STARTS):
        from ea_dgl.formats.workbook import workbook_rows

        grid, notices = workbook_rows(content, len(layout.required), path)
    else:
        grid = delimited_rows(decode(content, path), len(layout.required), path)
    grid = _without_empty_rows(grid)
    if grid.is_empty():
        raise InputError("the file is empty.", path)
    header, start = _find_header(grid, layout) or _no_header(grid, layout)
    for cells in grid["cells"][: start - bool(header.headings)]:
        # Above a header, a row too short to be data is surely a title.
        if not header.headings or sum(map(bool, cells)) >= len(layout.required):
            notices.append(f"Skipped {' '.join(cells).strip()[:80]!r} as a table's title.")
    return _finish(_columns(grid[start:], header, layout, path), header, layout, path, notices)


def _from_parquet(content: bytes, layout: Layout, path: Path) -> Table:
    table = read_parquet(content, path)
    header = _Header.of(table.columns, layout)
    if not header and table.width != len(layout.required):
        found = ", ".join(table.columns) or "none"
        raise InputError(f"expected the columns {layout.description}, but found {found}.", path)
    header = header or _Header([], {name: at for at, name in enumerate(layout.required)})
    rows = table.select(pl.nth(at).alias(name) for name, at in header.places.items())
    rows = as_text(rows.with_row_index("line", 1), path)
    return _finish(rows.with_columns(pl.col(pl.String).str.strip_chars()), header, layout, path, [])


def _without_empty_rows(grid: pl.DataFrame) -> pl.DataFrame:
    """Comments go too."""
    doubtful = grid.filter(_CELLS.list.first().str.contains(r"^\s*(?:$|#)"))
    text = _CELLS.list.join("").str.strip_chars()
    is_comment = text.str.starts_with("#") & (
        (_CELLS.list.len() == 1) | _CELLS.list.first().str.contains(r"^\s*#+ \S")
    )
    return grid.filter(
        ~pl.col("line").is_in(doubtful.filter((text == "") | is_comment)["line"].implode())
    )


def _top_rows(grid: pl.DataFrame) -> list[list[str]]:
    return [[cell.strip() for cell in cells] for cells in grid["cells"].head(_TOP).to_list()]


def _find_header(grid: pl.DataFrame, layout: Layout) -> tuple[_Header, int] | None:
    """The header, and the number of the first row below it."""
    data_above = False
    for number, cells in enumerate(_top_rows(grid)):
        header = _Header.of(cells, layout)
        # One cell is all that marks a wide table, which is too little to overrule full rows.
        if header and not (header.is_wide and data_above) and not _recurs(grid, header, data_above):
            return header, number + 1
        data_above |= sum(map(bool, cells)) >= max(len(layout.required), len(cells) - 1)
    return None


def _recurs(grid: pl.DataFrame, header: _Header, data_above: bool) -> bool:
    """Whether other rows use its words as they do data, as with `e1, r, e2`."""
    same = [
        _CELLS.list.get(at, null_on_oob=True).str.strip_chars() == header.headings[at]
        for at in header.places.values()
    ]
    table = grid.head(100_000).select(cell.alias(str(at)) for at, cell in enumerate(same))
    others = table.filter(~pl.all_horizontal(pl.all()).fill_null(False))
    recurring = sum(column.any() for column in others)
    terse = all(len(header.headings[at]) < 3 for at in header.places.values())
    numbered = any(header.headings[at][-1].isdigit() for at in header.places.values())
    return recurring >= (1 if terse or numbered or header.is_wide or data_above else 2)


def _no_header(grid: pl.DataFrame, layout: Layout) -> tuple[_Header, int]:
    """Columns by position, below any title and beside any empty margin."""
    top = _top_rows(grid)
    lines = grid["line"].head(_TOP).to_list()
    start = 0
    while start + 1 < len(top):
        filled = [cell for cell in top[start] if cell]
        set_apart = lines[start + 1] > lines[start] + 1
        is_prose = len(filled) == 1 and re.search(r"[ =]", filled[0]) is not None
        # With its empty cell, such a row can also mark an entity that has no partner.
        could_be_link = len(top[start]) > 1 and "left" in layout.may_be_empty
        is_title = (is_prose and set_apart) if could_be_link else (is_prose or set_apart)
        if len(filled) >= len(layout.required) or not is_title:
            break
        start += 1
    margin = min(next(at for at, cell in enumerate(cells) if cell) for cells in top[start:])
    margin = max(0, min(margin, len(top[start]) - len(layout.required)))
    return _Header([], {name: margin + at for at, name in enumerate(layout.required)}), start


def _columns(grid: pl.DataFrame, header: _Header, layout: Layout, path: Path) -> pl.DataFrame:
    """Refuses a row with too few cells or too many."""
    places = header.places
    width = max(len(header.headings), max(places.values()) + 1)
    margin = 0 if header.headings else min(places.values())
    needed = [places[name] for name in layout.required if name in places]
    if header.headings and "answer" in layout.required:
        # Someone typing answers leaves the last cell off where there is none.
        needed.remove(places["answer"])
    count = _CELLS.list.len()
    spill = pl.concat_list(_CELLS.list.head(margin), _CELLS.list.slice(width)).list.join("")
    odd = grid.filter((count != width) | (margin > 0))
    # A closing dot is N-Triples' habit.
    odd = odd.filter((count <= max(needed, default=0)) | ~spill.str.contains(r"^\s*\.?\s*$"))
    if len(odd):
        line, cells = odd.row(0)
        expected = ", ".join(filter(None, header.headings)) or layout.description
        advice = (
            "Put quotes around a cell that holds the separator, or name the columns in a header."
            if len(cells) > width
            else "Separate cells with tabs, commas or semicolons."
        )
        problem = f"expected {width - margin} columns ({expected}), but found {len(cells)}."
        raise InputError(f"{problem} {advice}", path, line)
    cells_at = {name: _CELLS.list.get(at, null_on_oob=True) for name, at in places.items()}
    rows = grid.select("line", **{name: cell.str.strip_chars() for name, cell in cells_at.items()})
    if header.headings:
        # Joined files repeat their header.
        rows = rows.remove(pl.col(name) == header.headings[at] for name, at in places.items())
    return rows


def _finish(
    rows: pl.DataFrame, header: _Header, layout: Layout, path: Path, notices: list[str]
) -> Table:
    text = pl.col(pl.String)
    rows = rows.with_columns(pl.when(text != "").then(text))
    rows = rows.filter(pl.any_horizontal(text.is_not_null()))
    if header.is_wide:
        entity, attribute, value = layout.required
        headings = {str(at): heading for at, heading in enumerate(header.headings)}
        rows = rows.unpivot(index=["line", "id"]).drop_nulls("value")
        rows = rows.with_columns(pl.col("variable").replace(headings))
        rows = rows.rename({"id": entity, "variable": attribute, "value": value})
    for name in layout.required:
        if name not in layout.may_be_empty and rows[name].has_nulls():
            line = rows.filter(pl.col(name).is_null())["line"][0]
            expected = f"Each row needs {layout.description}."
            raise InputError(f"the {name} is empty. {expected}", path, line)
    read = header.places.values()
    unread = [heading for at, heading in enumerate(header.headings) if heading and at not in read]
    return Table(rows, notices, header.is_wide, unread)
