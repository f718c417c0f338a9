"""The answers that an output folder of `resolve` has been given. Each is about two entities."""

from collections.abc import Mapping
from pathlib import Path

import polars as pl

from ea_dgl.common.settings import OTHER, SIDES
from ea_dgl.formats.spreadsheet import unguarded
from ea_dgl.results import answers as two_sided

PAIR = ["left_source", "left", "right_source", "right"]
ANSWER = ["answer", *PAIR]
_NAMES = ["left_name", "right_name"]
SCHEMA = pl.Schema({"answer": pl.Boolean} | dict.fromkeys([*PAIR, *_NAMES], pl.String))

type Entities = Mapping[str, pl.DataFrame]
"""Each source's table of entities."""


def entity_key(source: str | pl.Expr, id_: str) -> pl.Expr:
    """One text for an entity, which sorts by source and then by id."""
    return pl.concat_str(source, id_, separator="\0")


def end_key(side: str) -> pl.Expr:
    return entity_key(f"{side}_source", side).alias(side)


def ordered(pairs: pl.DataFrame) -> pl.DataFrame:
    """With the lesser entity of each pair on the left, so that a pair has one spelling."""
    is_turned = end_key("left") > end_key("right")
    return pairs.with_columns(
        pl.when(is_turned).then(other + ending).otherwise(side + ending).alias(side + ending)
        for side, other in OTHER.items()
        for ending in ("", "_source", "_name")
        if side + ending in pairs.columns
    )


def read_rows(path: Path) -> pl.DataFrame:
    """Each row of a review file or of the saved answers, answered or not, and its `line`."""
    # The readers take long to load, and a review mostly starts with no answers.
    from ea_dgl.formats.input_files import InputFile, ReadOptions
    from ea_dgl.formats.tables.read import read_tables
    from ea_dgl.formats.tables.table import LINE
    from ea_dgl.formats.verdicts import NO, YES, answers_in

    if not (content := path.read_bytes()).strip():
        return pl.DataFrame(schema=SCHEMA).with_row_index("line")
    table = read_tables(content, InputFile(path=path, options=ReadOptions(header=True)), True)[0]
    said = answers_in(table, table.column("answer"))
    wanted = [*PAIR, *filter(table.has_column, _NAMES)]
    rows = table.rows.select(
        *(unguarded(pl.col(table.column(name))).alias(name) for name in wanted),
        line=LINE,
        answer=said.replace_strict({YES: True, NO: False}, default=None, return_dtype=pl.Boolean),
    )
    rows = pl.concat([pl.DataFrame(schema=SCHEMA), rows], how="diagonal_relaxed")
    return rows.drop_nulls(PAIR)


def load_answers(path: Path | None) -> pl.DataFrame:
    if path is None or not path.exists():
        return pl.DataFrame(schema=SCHEMA)
    return ordered(read_rows(path).drop_nulls("answer").select(SCHEMA.names()))


def named(answers: pl.DataFrame, entities: Entities) -> pl.DataFrame:
    """With the names that their entities have now."""
    names = two_sided.named(*_as_two_sided(answers, entities))[_NAMES]
    return answers.select(ANSWER).with_columns(names)


def fit(answers: pl.DataFrame, entities: Entities) -> pl.Series:
    """Whether both entities of each answer are in the sources, and are still the same things."""
    return two_sided.fit(*_as_two_sided(answers, entities), duplicates=True)


def updated(earlier: pl.DataFrame, later: pl.DataFrame) -> pl.DataFrame:
    """A later answer replaces one on the same pair."""
    later = ordered(later)
    return pl.concat([ordered(earlier).join(later, on=PAIR, how="anti"), later]).sort(PAIR)


def _as_two_sided(
    answers: pl.DataFrame, entities: Entities
) -> tuple[pl.DataFrame, two_sided.Entities]:
    """All the sources as one graph, which stands on both sides."""
    every = pl.concat(
        table.select("name", id=entity_key(pl.lit(source), "id"))
        for source, table in entities.items()
    )
    return answers.with_columns(map(end_key, SIDES)), dict.fromkeys(SIDES, every)
