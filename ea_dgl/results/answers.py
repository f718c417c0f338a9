"""The answers that an output folder has been given.

Each is saved with the names that its entities had, by which a person finds the row to delete. They
also show when an id has come to stand for something else.
"""

from collections.abc import Mapping
from io import BytesIO
from pathlib import Path

import polars as pl

from ea_dgl.common.ids import rows_with_ids
from ea_dgl.common.settings import SIDES, Side
from ea_dgl.formats.spreadsheet import unguarded, write_csv

ANSWER = ["answer", *SIDES]
_NAMES = ["left_name", "right_name"]
SCHEMA = pl.Schema({"answer": pl.Boolean} | dict.fromkeys([*SIDES, *_NAMES], pl.String))
_LEAST_LIKENESS = 60

type Entities = Mapping[Side, pl.DataFrame]


def read_rows(path: Path) -> pl.DataFrame:
    """Each row of a review file or of the saved answers, answered or not, and its `line`."""
    # The readers take long to load, and a review mostly starts with no answers.
    from ea_dgl.formats.input_files import InputFile
    from ea_dgl.formats.links import read_answers
    from ea_dgl.formats.tables.read import read_tables
    from ea_dgl.formats.tables.table import LINE

    if not (content := path.read_bytes()).strip():
        return pl.DataFrame(schema=SCHEMA).with_row_index("line")
    answered = read_answers(path).rows
    cells = read_tables(content, InputFile(path=path), of_links=True)[0].rows
    others = cells.select(
        (unguarded(pl.col(name)) if name in cells.columns else pl.lit(None, pl.String)).alias(name)
        for name in (*SIDES, *_NAMES)
    ).with_columns(line=cells[LINE])
    rows = others.update(answered, on="line").join(answered["line", "answer"], "line", how="left")
    return rows.drop_nulls(SIDES).sort("line")


def load_answers(path: Path | None) -> pl.DataFrame:
    if path is None or not path.exists():
        return pl.DataFrame(schema=SCHEMA)
    return read_rows(path).drop_nulls("answer").select(SCHEMA.names())


def named(answers: pl.DataFrame, entities: Entities) -> pl.DataFrame:
    """With the names that their entities have now."""
    names = {f"{s}_name": rows_with_ids(entities[s], answers[s])["name"] for s in SIDES}
    return answers.select(ANSWER).with_columns(**names)


def fit(answers: pl.DataFrame, entities: Entities, *, duplicates: bool = False) -> pl.Series:
    """Whether both entities of each answer are in the graphs, and are still the same things.

    One new name is a renaming. Two are other graphs that use the same ids. A name that has passed
    to another entity is a table whose rows were numbered anew. Among `duplicates`, a copy may
    well keep a misspelt name that was mended.
    """
    is_there, is_renamed, has_moved = [], [], []
    for side, table in entities.items():
        now, then = rows_with_ids(table, answers[side]), answers[f"{side}_name"]
        differs = (now["name"] != then).fill_null(False)
        others = table["name"].filter(table["name"].is_in(then.filter(differs).implode()))
        unlike = map(_are_unlike, then.filter(differs), now["name"].filter(differs))
        is_there.append(now["id"].is_not_null())
        is_renamed.append(differs.clone().scatter(differs.arg_true(), list(unlike)))
        suspect = is_renamed[-1] if duplicates else differs
        has_moved.append(suspect & then.is_in(others.implode()).fill_null(False))
    is_another = (is_renamed[0] & is_renamed[1]) | has_moved[0] | has_moved[1]
    return is_there[0] & is_there[1] & ~is_another


def updated(earlier: pl.DataFrame, later: pl.DataFrame, *, many_to_one: bool) -> pl.DataFrame:
    """A later answer replaces one on the same pair, and a later yes those that contradict it."""
    confirmed = later.filter("answer")
    is_contradicted = pl.col("answer") & pl.any_horizontal(
        pl.col(side).is_in(confirmed[side].implode()) for side in SIDES[: 1 if many_to_one else 2]
    )
    standing = earlier.join(later, on=SIDES, how="anti").remove(is_contradicted)
    return pl.concat([standing, later]).sort(SIDES)


def answers_csv(answers: pl.DataFrame) -> bytes:
    word = pl.when("answer").then(pl.lit("yes")).otherwise(pl.lit("no"))
    file = BytesIO()
    write_csv(answers.with_columns(answer=word), file, for_editing=True)
    return file.getvalue()


def _are_unlike(one: str, other: str) -> bool:
    from rapidfuzz import fuzz, utils

    return fuzz.token_sort_ratio(one, other, processor=utils.default_process) < _LEAST_LIKENESS
