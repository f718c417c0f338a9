"""Reads what a file says of the entities of several sources: their clusters, or pairs of them.

The columns are found by what they hold, so no header is needed.
"""

from dataclasses import dataclass, replace
from pathlib import Path

import polars as pl

from ea_dgl.common.settings import SIDES
from ea_dgl.formats.input_files import InputFile
from ea_dgl.formats.link_tables import answer_column, link_columns
from ea_dgl.formats.links import LinkList, open_links
from ea_dgl.formats.tables.headings import ANSWERS, among, is_usual, words
from ea_dgl.formats.tables.table import LINE, Table, counted, some
from ea_dgl.formats.verdicts import NEITHER, YES, answers_in, verdicts
from ea_dgl.stages.split.source_ids import SourceIds

_CLUSTER_WORDS = frozenset(("cluster", "group", "truth", "canonical", "master", "golden"))
_SOURCE_WORDS = frozenset(("source", "dataset", "file", "table"))
_NO_SOURCE = pl.lit(None, pl.String)
_LAYOUTS = "source, id, cluster; or left_source, left, right_source, right"


@dataclass(frozen=True)
class Mentions:
    rows: pl.DataFrame
    """`line`, `source`, `id`, `group` and `verdict`. A group is a cluster, or the two entities of
    a pair. `source` is null where the file does not say."""
    are_pairs: bool
    path: Path | str
    reading: str
    notices: tuple[str, ...] = ()


def read_mentions(file: InputFile, ids: SourceIds, of_answers: bool = False) -> Mentions:
    opened = open_links(file)
    if isinstance(opened, LinkList):
        ends = [(_NO_SOURCE, pl.col(side)) for side in SIDES]
        rows = _spread(opened.rows.rename({"line": LINE}), ends, pl.col("verdict"))
        return Mentions(rows, True, opened.path, opened.readings[file.role], (*opened.notices,))
    if opened is None:
        raise file.fault("the file is empty.")
    table = _with_the_right_header(opened, ids)
    if file.options.columns:
        table = replace(
            table, batches=table.batches.select(LINE, *map(table.column, file.options.columns))
        )
    if len(table.plain_headings) < 2:
        raise table.fault(f"expected the columns {_LAYOUTS}.")
    if table.rows.is_empty():
        raise table.fault("it has no rows.")
    return _of_table(table, ids, of_answers)


def _with_the_right_header(table: Table, ids: SourceIds) -> Table:
    """The sources' ids settle what the file alone leaves open."""
    if table.file.options.header is not None or table.rows.is_empty():
        return table
    headings = table.plain_headings
    first = pl.Series(
        headings if table.has_header else table.rows[headings].row(0), dtype=pl.String
    )
    sources = ids.source_named(first).is_not_null()
    below = table.rows[headings].slice(0 if table.has_header else 1, 100)
    are_sources_below = pl.Series([ids.source_named(column).count() > 0 for column in below])
    is_data = ids.share_known(first) > 0 or (sources & are_sources_below).any()
    others = first.filter(~sources).drop_nulls()
    names_a_column = any(is_usual(cell) or _is_cluster(cell) for cell in others)
    is_header = not is_data and (names_a_column or sources.sum() > 1)
    if not (is_data if table.has_header else is_header):
        return table
    options = table.file.options.model_copy(update={"header": is_header})
    again = open_links(table.file.model_copy(update={"options": options}))
    return again if isinstance(again, Table) else table


def _of_table(table: Table, ids: SourceIds, of_answers: bool) -> Mentions:
    headings = table.plain_headings
    sources = [name for name in headings if _holds_sources(table, name, ids)]
    others = [name for name in headings if name not in sources]
    named = ids.source_named(pl.Series(others, dtype=pl.String))
    headed = {name: source for name, source in zip(others, named, strict=True) if source}
    if not sources and len(headed) > 1:
        columns = {name: pl.lit(source) for name, source in headed.items()}
        return _pairs(table, columns, others, of_answers)
    if len(sources) > 1:
        left = _id_column(table, sources[0], others, ids)
        right = _id_column(table, sources[1], [name for name in others if name != left], ids)
        columns = {left: pl.col(sources[0]), right: pl.col(sources[1])}
        return _pairs(table, columns, others, of_answers)
    cluster = next((name for name in others if table.has_header and _is_cluster(name)), None)
    candidates = [name for name in others if name != cluster]
    if not (sources or cluster):
        known = [name for name in others if ids.share_known(table.rows[name]) > 0.5]
        if len(known) != 1 or of_answers:
            return _pairs(table, dict.fromkeys(_ends(table, ids), _NO_SOURCE), others, of_answers)
    if of_answers:
        raise table.fault("expected the columns answer, left_source, left, right_source, right.")
    source = sources[0] if sources else None
    id_ = _id_column(table, source, candidates, ids)
    rest = [cluster] if cluster else [name for name in others if name != id_]
    if len(rest) != 1:
        raise table.fault(
            f"expected the columns {_LAYOUTS}, but found {some(headings)}. "
            f"Name them: {table.file.option('columns=SOURCE,ID,CLUSTER')}"
        )
    return _clusters(table, source, id_, rest[0])


def _is_cluster(heading: str) -> bool:
    return not _CLUSTER_WORDS.isdisjoint(words(heading))


def _holds_sources(table: Table, name: str, ids: SourceIds) -> bool:
    """By its values, or else by its heading, so that a wrong name gets its own message."""
    distinct = table.rows[name].drop_nulls().unique()
    is_few = 0 < len(distinct) <= max(2 * len(ids.sources), 20)
    if is_few and (found := ids.source_named(distinct).count()):
        return found == len(distinct) or ids.share_known(distinct) < 0.5
    is_first = name == table.plain_headings[0] and len(table.plain_headings) == 3
    is_called_so = bool(_SOURCE_WORDS & {*words(name)}) if table.has_header else is_first
    return is_few and is_called_so and not ids.share_known(distinct)


def _id_column(table: Table, source: str | None, choices: list[str], ids: SourceIds) -> str:
    """The one called so, as `left` is beside `left_source`. Else the nearest that holds ids."""
    if not choices:
        raise table.fault(f"expected the columns {_LAYOUTS}, but found {some(table.headings)}.")
    own = {*words(source or "")} - _SOURCE_WORDS
    called = [name for name in choices if {*words(name)} in (own, own | {"id"})]
    if table.has_header and called:
        return called[0]
    place = table.headings.index
    start = place(source) if source else -1
    nearest = sorted(choices, key=lambda name: (abs(place(name) - start), place(name) < start))
    shares = {name: ids.share_known(table.rows[name]) for name in nearest}
    return next(name for name in nearest if 2 * shares[name] >= max(shares.values()))


def _ends(table: Table, ids: SourceIds) -> list[str]:
    left, right, _ = link_columns(table, dict.fromkeys(SIDES, ids.every["id"]))
    numbers = table.rows[right].cast(pl.Int64, strict=False)
    is_each_once = table.rows[left].is_unique().all() and not numbers.is_unique().all()
    if not table.has_header and is_each_once and not numbers.has_nulls():
        raise table.fault(
            "the second column could hold ids or the numbers of clusters. Add a header: "
            "left,right or id,cluster."
        )
    return [left, right]


def _pairs(
    table: Table, sources: dict[str, pl.Expr], headings: list[str], of_answers: bool
) -> Mentions:
    """`sources` has each column of ids. With more than two, each row is a cluster."""
    others = [name for name in headings if name not in sources]
    if of_answers:
        deciding = [answer_column(table, others)]
        said = answers_in(table, deciding[0])
    else:
        is_review = bool(among(others, "leftname"))
        said, deciding = verdicts(table, among(others, ANSWERS) if is_review else others, None)
    ends = [(source, pl.col(name)) for name, source in sources.items()]
    rows = _spread(table.rows, ends, pl.lit(said)).drop_nulls("id")
    judged = f", as {some(map(repr, deciding))} says" if deciding else ""
    count = counted(int((said != NEITHER).sum()), "pair" if len(ends) == 2 else "cluster")
    how = f"{count} from {some(map(repr, sources))}{judged} ({table.form})"
    return Mentions(rows, True, _place(table), how, table.notices)


def _spread(rows: pl.DataFrame, ends: list[tuple[pl.Expr, pl.Expr]], said: pl.Expr) -> pl.DataFrame:
    group = pl.int_range(pl.len()).cast(pl.String)
    parts = (
        rows.select(line=LINE, source=source, id=id_, group=group, verdict=said)
        for source, id_ in ends
    )
    return pl.concat(parts).sort("line", maintain_order=True)


def _clusters(table: Table, source: str | None, id_: str, cluster: str) -> Mentions:
    table.require(id_, "id")
    table.require(cluster, "cluster", is_id=False)
    rows = table.rows.select(
        line=LINE,
        source=pl.col(source) if source else _NO_SOURCE,
        id=pl.col(id_),
        group=pl.col(cluster),
        verdict=pl.lit(YES),
    )
    columns = some(map(repr, filter(None, (source, id_, cluster))))
    how = f"{counted(rows['group'].n_unique(), 'cluster')} from {columns} ({table.form})"
    return Mentions(rows, False, _place(table), how, table.notices)


def _place(table: Table) -> Path | str:
    return table.file.origin.text if table.file.origin else table.file.path
