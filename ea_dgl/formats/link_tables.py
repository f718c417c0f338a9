"""Which columns of a table hold a link's two ids."""

from collections.abc import Mapping
from itertools import combinations

import polars as pl

from ea_dgl.common.settings import Side
from ea_dgl.formats.layouts.columns import Column
from ea_dgl.formats.streams.distinct import Distinct
from ea_dgl.formats.tables.headings import ANSWERS, LEFTS, RIGHTS, among
from ea_dgl.formats.tables.table import LINE, Table, some
from ea_dgl.formats.terms import unbracketed
from ea_dgl.formats.verdicts import meanings

Known = Mapping[Side, pl.Series]
"""Each graph's ids."""


def link_columns(table: Table, known: Known | None) -> tuple[str, str, str | None]:
    """The left ids, the right ids and, if an option names it, the answer."""
    if names := table.file.options.columns:
        left, right, *answer = map(table.column, names)
        return left, right, answer[0] if answer else None
    headings = table.plain_headings
    if len(headings) < 2:
        line = table.rows[LINE][0] if len(table.rows) else None
        raise table.fault(f"expected 2 columns (left, right), but found {len(headings)}.", line)
    lefts, rights = among(headings, LEFTS), among(headings, RIGHTS)
    if lefts and rights and table.has_header:
        return _best(table, lefts, "left", known), _best(table, rights, "right", known), None
    possible = [name for name in headings if _could_be_ids(table, name)]
    possible = possible if len(possible) > 1 else headings[:2]
    if len(possible) == 2 or known is None:
        return possible[0], possible[1], None
    shares = {
        (name, side): _share(table, name, ids) for name in possible for side, ids in known.items()
    }
    fits = {
        (one, other): max(
            min(shares[one, "left"], shares[other, "right"]),
            min(shares[one, "right"], shares[other, "left"]),
        )
        for one, other in combinations(possible, 2)
    }
    best = [pair for pair, fit in fits.items() if fit >= 0.9 * max(fits.values())]
    if len(best) > 1 and max(fits.values()) > 0.5:
        # A column that only numbers the rows fits any graph whose ids are numbers.
        best = [pair for pair in best if not _numbers_rows(table, pair[0])] or best
        if len(best) > 1:
            raise table.fault(
                f"the ids could stand in any two of {some(dict.fromkeys(sum(best, ())))}. "
                f"Name the columns: {table.file.option('columns=LEFT,RIGHT')}"
            )
    return *best[0], None


def answer_column(table: Table, others: list[str]) -> str:
    if named := among(others, ANSWERS):
        return named[0]
    marked = [name for name in others if meanings(table.rows[name]).count()]
    if len(marked) == 1 or len(others) == 1:
        return (marked or others)[0]
    raise table.fault(
        f"expected 3 columns (left, right, answer), but found {some(table.headings)}. "
        f"Name them: {table.file.option('columns=LEFT,RIGHT,ANSWER')}"
    )


def _share(table: Table, name: str, ids: pl.Series) -> float:
    cells = table.rows.select(unbracketed(pl.col(name))).to_series()
    known = Distinct([ids])
    return max(Distinct([own]).share_in(known) for own in (table.rows[name], cells))


def _best(table: Table, names: list[str], side: Side, known: Known | None) -> str:
    """`source` may hold the left ids, or only say where a link came from."""
    if known is None or len(names) == 1:
        return max(names, key=lambda name: Column.of(table.rows[name]).variety > 0.3)
    return max(names, key=lambda name: _share(table, name, known[side]) > 0.5)


def _could_be_ids(table: Table, name: str) -> bool:
    column = Column.of(table.rows[name])
    is_verdict = not meanings(table.rows[name].drop_nulls().unique().head(50)).has_nulls()
    return not is_verdict and not column.mostly(r"^[+\-]?[0-9]*[.,][0-9]+(?:[eE].*)?$")


def _numbers_rows(table: Table, name: str) -> bool:
    numbers = table.rows[name].cast(pl.Int64, strict=False)
    is_named = name.startswith("Unnamed") or name in ("column 1", "id", "_id", "index", "row")
    return is_named and table.has_header and bool((numbers.diff() == 1).all())
