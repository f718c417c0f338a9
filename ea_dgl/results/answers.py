"""The answers that an output folder has been given, as rows of `answer`, `left` and `right`."""

from collections.abc import Mapping
from io import BytesIO
from pathlib import Path

import polars as pl

from ea_dgl.common.ids import indexes_of
from ea_dgl.common.settings import SIDES, Side
from ea_dgl.formats.spreadsheet import write_csv

SCHEMA = pl.Schema({"answer": pl.Boolean, "left": pl.String, "right": pl.String})


def load_answers(path: Path | None) -> pl.DataFrame:
    if path is None or not path.exists():
        return pl.DataFrame(schema=SCHEMA)
    # The readers take long to load, and a review mostly starts with no answers.
    from ea_dgl.formats.links import read_answers

    return read_answers(path).rows.select(SCHEMA.names())


def updated(earlier: pl.DataFrame, later: pl.DataFrame, *, many_to_one: bool) -> pl.DataFrame:
    """A later answer replaces one on the same pair, and a later yes those that contradict it."""
    confirmed = later.filter("answer")
    is_contradicted = pl.col("answer") & pl.any_horizontal(
        pl.col(side).is_in(confirmed[side].implode()) for side in SIDES[: 1 if many_to_one else 2]
    )
    standing = earlier.join(later, on=SIDES, how="anti").remove(is_contradicted)
    return pl.concat([standing, later.select(SCHEMA.names())]).sort(SIDES)


def answers_csv(answers: pl.DataFrame, entities: Mapping[Side, pl.DataFrame]) -> bytes:
    """With the names, by which a person finds the row to delete."""
    names = {
        f"{side}_name": table["name"].gather(indexes_of(answers[side], table["id"]))
        for side, table in entities.items()
    }
    word = pl.when("answer").then(pl.lit("yes")).otherwise(pl.lit("no"))
    file = BytesIO()
    write_csv(answers.with_columns(answer=word, **names), file, for_editing=True)
    return file.getvalue()
