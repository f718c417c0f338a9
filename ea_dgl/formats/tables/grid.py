"""Rows of cells, as people save them, to a table: without titles, comments and margins."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import chain

import polars as pl

from ea_dgl.formats.input_files import InputFile
from ea_dgl.formats.streams.batches import Batches
from ea_dgl.formats.tables.header import SAMPLE, SURE, header_evidence
from ea_dgl.formats.tables.shapes import pattern
from ea_dgl.formats.tables.table import LINE, Table, counted, distinct_headings, some

_TOP = 20
"""A header must stand among this many filled rows."""
_SHOWN = 11
"""Enough lines for a notice."""
_TOTAL = re.compile(r"(?i)(?:(?:grand )?totals?|sum|summe|gesamt):?[^a-z]*[0-9][^a-z]*")
_CELLS = pl.col("cells")
_COUNT = _CELLS.list.len()


@dataclass(frozen=True)
class _Shape:
    """What the first rows show."""

    header: list[str]
    top: list[list[str]]
    file: InputFile
    form: str
    of_links: bool

    @property
    def width(self) -> int:
        return len(self.header) or Counter(map(len, self.top)).most_common(1)[0][0]


@dataclass
class _Account:
    """What was skipped or odd, over all batches."""

    notices: list[str] = field(default_factory=list)
    comments: int = 0
    comments_like_rows: list[int] = field(default_factory=list)
    short_rows: int = 0
    short_lines: list[int] = field(default_factory=list)
    filled: set[int] = field(default_factory=set)
    """The columns that hold a value."""
    ends_in_dots: bool = True

    def all_notices(self) -> Iterator[str]:
        if self.comments_like_rows:
            yield f"Skipped as comments: line {some(self.comments_like_rows)}."
        yield from self.notices
        if self.short_rows:
            yield (
                "Rows with fewer cells than the header were read from the left "
                f"({self.short_rows:,}): line {some(self.short_lines)}."
            )


def table_of(
    grids: Iterable[pl.DataFrame], file: InputFile, form: str, of_links: bool = False
) -> Table:
    """Each grid has `line` and `cells`. In a table `of_links`, one cell can be a whole row."""
    account = _Account()
    batches = _ample(_without_comments(_without_empty_rows(grid), account) for grid in grids)
    grid, is_last = next(batches)
    if grid.is_empty():
        return Table(Batches.of(pl.DataFrame(schema={LINE: pl.UInt32})), file, form, False)
    top = [[cell.strip() for cell in cells] for cells in grid["cells"].head(200).to_list()]
    start, has_header = _start(grid, top, file, of_links)
    for line, cells in zip(grid["line"][:start], top, strict=False):
        account.notices.append(f"Skipped line {line}, {_quoted(cells)}, as a title.")
    shape = _Shape(top[start] if has_header else [], top[start:], file, form, of_links)
    bodies = (
        _without_footer(body, top[start], account, of_links) if ends else body
        for body, ends in chain([(grid[start + has_header :], is_last)], batches)
    )
    rows = _named(Batches.of(_columns(body, shape, account) for body in bodies), shape, account)
    form += f", {counted(account.comments, 'comment')} skipped" * bool(account.comments)
    form += ", a header" if has_header else ", no header"
    return Table(rows, file, form, has_header, tuple(account.all_notices()))


def _ample(grids: Iterator[pl.DataFrame]) -> Iterator[tuple[pl.DataFrame, bool]]:
    """Each with enough rows to find a header or a footer, and whether it is the last."""
    held = next(grids)
    for grid in grids:
        if min(len(held), len(grid)) < _TOP + SAMPLE:
            held = pl.concat([held, grid])
        else:
            yield held, False
            held = grid
    yield held, True


def _quoted(cells: list[str]) -> str:
    return repr(" ".join(filter(None, map(str.strip, cells)))[:80])


def _filled(cells: list[str]) -> int:
    return sum(bool(cell.strip()) for cell in cells)


def _without(grid: pl.DataFrame, rows: pl.DataFrame) -> pl.DataFrame:
    return grid.remove(pl.col("line").is_in(rows["line"].implode())) if len(rows) else grid


def _without_empty_rows(grid: pl.DataFrame) -> pl.DataFrame:
    doubtful = grid.filter(_CELLS.list.first().str.strip_chars() == "")
    return _without(grid, doubtful.filter(_CELLS.list.join("").str.strip_chars() == ""))


def _without_comments(grid: pl.DataFrame, account: _Account) -> pl.DataFrame:
    """A row that starts with `#` and fits the table is data, as `# 1 Hits` is."""
    first = _CELLS.list.first().str.strip_chars()
    marked = grid.filter(_CELLS.list.first().str.contains(r"^\s*#|^```\w*$"))
    if marked.is_empty():
        return grid
    others = _without(grid.head(len(marked) + SAMPLE), marked)
    sample = others if len(others) else marked
    width = max(sample.select(_COUNT.mode())["cells"])
    filled = _CELLS.list.eval(pl.element().str.strip_chars() != "").list.sum()
    is_spaced = _CELLS.list.slice(1).list.eval(pl.element().str.starts_with(" ")).list.all()
    is_prose = is_spaced & (others.select(is_spaced.mean()).fill_null(0).item() < 0.5)
    firsts = others.select(first).to_series()
    patterns = others.select(pattern(first)).to_series()
    bare = first.str.strip_chars_start("# ")
    is_switched_off = bare.is_in(firsts.implode()) | (
        bare.str.contains("[0-9]") & pattern(bare).is_in(patterns.implode())
    )
    is_lone = (filled == 1) & (width > 1)
    has_mark = first.str.contains(r"^#+ \S")
    doubtful = marked.filter(~is_lone, has_mark, (width != _COUNT) | is_prose | is_switched_off)
    comments = pl.concat([marked.filter(is_lone), doubtful])
    account.comments += len(comments)
    account.comments_like_rows += doubtful.filter(~is_prose)["line"].head(_SHOWN).to_list()
    return _without(grid, comments)


def _start(
    grid: pl.DataFrame, top: list[list[str]], file: InputFile, of_links: bool
) -> tuple[int, bool]:
    """The number of title rows, and whether the next row is a header."""
    lines = grid["line"].head(len(top)).to_list()
    fills = sorted(map(_filled, top))
    usual = fills[len(fills) // 2 if len(fills) > 5 else -1]
    width = Counter(map(len, top[1:] or top)).most_common(1)[0][0]
    below = _spread(grid.head(_TOP + SAMPLE), max(map(len, top)))

    def evidence(at: int) -> float:
        cells = [re.sub(r"^#+ ?(?=\w)", "", cell) or None for cell in top[at]]
        return header_evidence(cells, below[at + 1 :, : len(cells)])

    def is_set_apart(at: int) -> bool:
        return bool(lines[at + 1] > lines[at] + 1)

    def is_slight(at: int) -> bool:
        filled = _filled(top[at])
        # Where each row is followed by an empty one, that sets none apart.
        stands_apart = is_set_apart(at) and not (at + 2 < len(top) and is_set_apart(at + 1))
        return filled < usual and (
            filled <= max(1, usual // 2) or len(top[at]) != width or stands_apart
        )

    last = next((at for at in range(min(_TOP, len(top) - 1)) if not is_slight(at)), len(top) - 1)
    last = last if last < _TOP else 0
    said = file.options.header
    if said or (said is None and evidence(last) >= SURE):
        # A title with a comma in it can be as wide as a table of two columns.
        if not last and len(top) > 2 and is_set_apart(0) and evidence(1) >= evidence(0):
            return 1, True
        return last, True
    if (
        said is None
        and last + 2 < len(top)
        and is_set_apart(last)
        and evidence(last + 1) > 2 * SURE
    ):
        return last + 1, True
    start = 0
    while start < last:
        is_prose = _filled(top[start]) == 1 and re.search(r"[ =]", "".join(top[start])) is not None
        # With its empty cell, such a row can also mark an entity that has no partner.
        could_be_link = of_links and len(top[start]) > 1
        clues = is_prose, is_set_apart(start)
        if not (all(clues) if could_be_link else any(clues)):
            break
        start += 1
    return start, said is None and start < last and evidence(start) >= 2 * SURE


def _without_footer(
    body: pl.DataFrame, first: list[str], account: _Account, of_links: bool
) -> pl.DataFrame:
    """Such as a row of totals, or `(300 rows)` alone in a row."""
    while len(body) > 1 and _filled(first) > 1:
        line, cells = body.row(-1)
        text = "".join(cells).strip()
        is_prose = " " in text and not any(" " in row[0].strip() for row in body["cells"][:-5][:99])
        is_set_apart = line > body["line"][-2] + 1
        is_lone = _filled(cells) == 1 and not (of_links and len(cells) > 1 and not is_set_apart)
        is_remark = is_lone and ((is_prose and len(body) > 6) or (is_set_apart and " " in text))
        # A firm may be called Total, but then its row has more words than that.
        if not (is_remark or (_TOTAL.fullmatch(text) and not of_links)):
            break
        account.notices.append(f"Skipped line {line}, {_quoted(cells)}, as a footer.")
        body = body[:-1]
    return body


def _spread(grid: pl.DataFrame, width: int) -> pl.DataFrame:
    cells = {
        str(at): _CELLS.list.get(at, null_on_oob=True).str.strip_chars() for at in range(width)
    }
    return grid.select(**cells).select(pl.when(pl.all() != "").then(pl.all()))


def _columns(body: pl.DataFrame, shape: _Shape, account: _Account) -> pl.DataFrame:
    """Refuses a row with too many cells, and one with too few unless a header shows which."""
    header, top, width, file = shape.header, shape.top, shape.width, shape.file
    odd = body.filter(width != _COUNT)
    # A closing dot is N-Triples' habit.
    is_long = ~_CELLS.list.slice(width).list.join("").str.contains(r"^\s*\.?\s*$")
    least = min(width, 2) if header else max(_last_filled(cells) for cells in top[:_TOP])
    # Editors trim the empty cells after an id.
    is_bare_id = _CELLS.list.first().str.contains(r"^[^\s,;|]+$") & (
        bool(header) and not shape.of_links
    )
    if len(wrong := odd.filter(is_long | ((min(least, width) > _COUNT) & ~is_bare_id))):
        line, cells = wrong.row(0)
        expected = f" ({some(filter(None, header))})" if header else ""
        advice = (
            "Put quotes around a cell that holds the separator"
            if len(cells) > width
            else "Fill in the row"
        )
        raise file.fault(
            f"expected {counted(width, 'column')}{expected}, but found {len(cells)}. {advice}, "
            f"or give {file.option('separator=MARK')} if this is not {shape.form}.",
            line,
        )
    short = odd.filter(_last_filled(header) > _COUNT)
    account.short_rows += len(short)
    account.short_lines += short["line"].head(_SHOWN).to_list()
    cells = _spread(body, width)
    account.filled.update(at for at, part in enumerate(cells) if part.count())
    account.ends_in_dots &= bool(cells[:, -1].eq_missing(".").all())
    rows = cells.with_columns(body["line"].alias(LINE))
    # Joined files repeat their header.
    same = [pl.nth(at).eq_missing(name or None) for at, name in enumerate(header)]
    return rows.remove(*same) if header else rows


def _named(rows: Batches, shape: _Shape, account: _Account) -> Batches:
    """Without the columns that have neither a heading nor a value."""
    named = shape.header or [""] * shape.width
    filled = account.filled - ({shape.width - 1} if account.ends_in_dots else set())
    kept = [at for at, name in enumerate(named) if name or at in filled] or range(shape.width)
    headings = distinct_headings([re.sub(r"^#+ ?(?=\w)", "", named[at]) for at in kept])
    return rows.select(*map(pl.Expr.alias, map(pl.nth, kept), headings), LINE)


def _last_filled(cells: list[str]) -> int:
    return max((at for at, cell in enumerate(cells, 1) if cell), default=0)
