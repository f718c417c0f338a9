"""Joins new answers with those that the output folder has saved."""

from collections.abc import Sequence
from pathlib import Path

import polars as pl

from ea_dgl.cache.artifact import Artifact, Summary, Workspace
from ea_dgl.common.settings import SIDES
from ea_dgl.formats.input_files import InputFiles
from ea_dgl.results.answers import (
    ANSWER,
    SCHEMA,
    answers_csv,
    fit,
    load_answers,
    named,
    read_rows,
    updated,
)
from ea_dgl.stages.split.resolve import Resolver
from ea_dgl.stages.split.seeds import consistent, given_answers
from ea_dgl.stages.split.settings import SplitSettings


def join_answers(
    work: Workspace,
    left: Artifact,
    right: Artifact,
    saved: Path | None,
    given: InputFiles,
    review: tuple[Path, Path] | None,
    settings: SplitSettings,
) -> Summary:
    """Writes `all.csv`, and `usable.csv` with the answers that fit these graphs.

    If the folder's review file is among the `given`, `review` has it as published and as edited.
    """
    resolver = Resolver.of(left, right)
    answers = load_answers(None)
    if saved:
        rows = resolver.respelled(read_rows(saved).drop_nulls("answer"))
        rows = rows.unique(ANSWER, keep="first", maintain_order=True)
        answers = consistent(rows, saved, settings).select(SCHEMA.names())
    if given:
        new = given_answers(resolver, given, settings)
        if review:
            shown, edited = load_answers(review[0]), resolver.respelled(read_rows(review[1]))
            answers, new = with_review_edits(answers, new, shown, edited, SIDES)
        answers = updated(answers, named(new, resolver.entities), many_to_one=settings.many_to_one)
    fits = fit(answers, resolver.entities)
    usable, waiting = named(answers.filter(fits), resolver.entities), answers.filter(~fits)
    # They stay saved: an entity may be missing for one night only.
    resolver.skip(waiting, "saved answers whose ids are gone, or now stand for other things")
    write_answers(usable, waiting, SIDES, work.folder)
    return {"answers": len(usable)} | resolver.account


def with_review_edits(
    saved: pl.DataFrame,
    given: pl.DataFrame,
    published: pl.DataFrame,
    edited: pl.DataFrame,
    pair: Sequence[str],
) -> tuple[pl.DataFrame, pl.DataFrame]:
    """The saved answers but those blanked in the review file, and the given ones that are news.

    What that file already held may have been changed or withdrawn since.
    """
    answer = ["answer", *pair]
    blanked = edited.filter(pl.col("answer").is_null().all().over(pair))
    withdrawn = published.join(blanked, on=pair, how="semi")
    return saved.join(withdrawn, answer, how="anti"), given.join(published, answer, how="anti")


def write_answers(
    usable: pl.DataFrame, waiting: pl.DataFrame, pair: Sequence[str], folder: Path
) -> None:
    for name, table in (("all.csv", pl.concat([usable, waiting])), ("usable.csv", usable)):
        if len(table):
            (folder / name).write_bytes(answers_csv(table.sort(pair)))
