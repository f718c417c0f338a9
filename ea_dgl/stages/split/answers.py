"""Joins new answers with those that the output folder has saved."""

from pathlib import Path

import polars as pl

from ea_dgl.cache.artifact import Artifact, Summary, Workspace
from ea_dgl.common.settings import SIDES
from ea_dgl.formats.input_files import InputFiles
from ea_dgl.formats.links import read_answers
from ea_dgl.results.answers import answers_csv, load_answers, updated
from ea_dgl.stages.split.resolve import Resolver
from ea_dgl.stages.split.seeds import consistent, given_answers
from ea_dgl.stages.split.settings import SplitSettings


def join_answers(
    work: Workspace,
    left: Artifact,
    right: Artifact,
    saved: Path | None,
    given: InputFiles,
    shown: Path | None,
    settings: SplitSettings,
) -> Summary:
    """Writes `all.csv`, and `usable.csv` with the answers whose entities are in the graphs.

    `shown` is the review file as it was before the user made `given` of it. The answers that it
    already held are no news, and may have been changed or withdrawn since.
    """
    resolver = Resolver.of(left, right)
    answers = load_answers(None)
    if saved:
        rows = resolver.respelled(read_answers(saved).rows).drop_nulls(SIDES)
        rows = rows.unique(answers.columns, keep="first", maintain_order=True)
        answers = consistent(rows, saved, settings).select(answers.columns).sort(SIDES)
    if given:
        new = given_answers(resolver, given, settings).select(answers.columns)
        old = load_answers(shown)
        if removed := len(old.join(new, on=SIDES, how="anti").join(answers, on=old.columns)):
            resolver.notices.append(
                f"Taking an answer out of {given[0].name} does not withdraw it ({removed:,}). "
                "Delete its row in saved_answers.csv."
            )
        new = new.join(old, on=old.columns, how="anti")
        answers = updated(answers, new, many_to_one=settings.many_to_one)
    usable = answers.filter(
        pl.col(side).is_in(table["id"].implode()) for side, table in resolver.entities.items()
    )
    # They stay saved: an entity may be missing for one night only.
    if waiting := len(answers) - len(usable):
        resolver.notices.append(f"Skipped saved answers that name a missing entity ({waiting:,}).")
    for name, table in (("all.csv", answers), ("usable.csv", usable)):
        if len(table):
            (work.folder / name).write_bytes(answers_csv(table, resolver.entities))
    return {"answers": len(usable)} | resolver.account
