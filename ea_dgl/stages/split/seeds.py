"""The links that a model may learn from: the seeds, as corrected by the answers."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import polars as pl

from ea_dgl.common.errors import InputError
from ea_dgl.common.settings import OTHER, SIDES
from ea_dgl.formats.input_files import InputFiles
from ea_dgl.formats.link_files import LinkFiles
from ea_dgl.formats.links import LinkList, read_answers, read_links
from ea_dgl.formats.statements import no_rows
from ea_dgl.stages.split.draw import draw, split_benchmark
from ea_dgl.stages.split.resolve import Resolver
from ea_dgl.stages.split.settings import SplitSettings
from ea_dgl.stages.split.swapped import check_not_swapped


@dataclass(frozen=True)
class Seeds:
    """Pairs of ids. No pair stands in two of them."""

    training: pl.DataFrame
    validation: pl.DataFrame
    confirmed: pl.DataFrame
    rejected: pl.DataFrame

    @property
    def links(self) -> pl.DataFrame:
        return pl.concat([self.training, self.validation, self.confirmed])


def gather_seeds(resolver: Resolver, files: LinkFiles, settings: SplitSettings) -> Seeds:
    training, validation, denied = _given(resolver, files, settings)
    if validation.is_empty():
        validation, training = draw(training, settings.validation_share, salt=0)
    if not files.answers:
        return Seeds(training, validation, no_rows(*SIDES), denied)
    answers = given_answers(resolver, files.answers, settings)
    confirmed, rejected = (answers.filter(answer=said).select(SIDES) for said in (True, False))
    is_answered = pl.struct(SIDES).is_in(answers.select(SIDES).to_struct().implode())
    is_overruled = is_answered | pl.any_horizontal(
        pl.col(side).is_in(confirmed[side].implode())
        for side in (SIDES[:1] if settings.many_to_one else SIDES)
    )
    overruled = pl.concat([training, validation]).filter(is_overruled)
    resolver.skip(overruled.join(confirmed, on=SIDES, how="anti"), "seeds that answers overrule")
    rejected = pl.concat([rejected, denied.remove(is_answered)])
    return Seeds(
        training.remove(is_overruled), validation.remove(is_overruled), confirmed, rejected
    )


def _given(
    resolver: Resolver, files: LinkFiles, settings: SplitSettings
) -> tuple[pl.DataFrame, pl.DataFrame, pl.DataFrame]:
    """Links for training and for validation, and the pairs that are said to be no links."""
    if settings.train_share is not None and (files.seeds or not files.benchmark):
        raise InputError("`train_share` splits a benchmark folder, and cannot go with --seeds.")
    if files.seeds:
        given = _whole(read_links(files.seeds, resolver.ids))
        pairs = [own.with_columns(same=own is given.rows) for own in (given.rows, given.non_links)]
        judged = resolver.existing(replace(given, rows=pl.concat(pairs)), "seeds")
        judged = consistent(judged.rename({"same": "answer"}), given.path, settings, "seed")
        seeds, denied = (judged.filter(answer=said).select(SIDES) for said in (True, False))
        if not given.is_unordered:
            check_not_swapped(seeds, resolver, given.path)
        return seeds, no_rows(*SIDES), denied
    if files.benchmark is None:
        return no_rows(*SIDES), no_rows(*SIDES), no_rows(*SIDES)
    split = split_benchmark(files.benchmark, settings.train_share)
    training, validation = (
        resolver.existing(part, "seeds").select(SIDES)
        for part in (split.training, split.validation)
    )
    return training, validation.join(training, on=SIDES, how="anti"), no_rows(*SIDES)


def given_answers(resolver: Resolver, files: InputFiles, settings: SplitSettings) -> pl.DataFrame:
    given = _whole(read_answers(files, resolver.ids))
    return consistent(resolver.existing(given, "answers"), given.path, settings)


def consistent(
    answers: pl.DataFrame, path: Path | str, settings: SplitSettings, noun: str = "answer"
) -> pl.DataFrame:
    if clash := _first_clash(answers, *SIDES):
        first, second = clash
        pair = f"{first['left']!r} = {first['right']!r}"
        problem = f"{pair} is answered both yes and no, here and on line {first['line']}."
        raise InputError(problem, path, second["line"])
    _check_one_to_one(answers.filter("answer"), noun, path, settings)
    return answers


def _whole(links: LinkList) -> LinkList:
    halves = links.rows.filter(pl.any_horizontal(pl.col(SIDES).is_null()))
    if len(halves):
        problem = "an id is empty. Each row needs a left and a right entity."
        raise InputError(problem, links.path, halves["line"][0])
    return links


def _check_one_to_one(
    links: pl.DataFrame, noun: str, path: Path | str, settings: SplitSettings
) -> None:
    if settings.many_to_one:
        return
    for side, other in OTHER.items():
        if clash := _first_clash(links, side):
            first, second = clash
            where = f" on line {first['line']}" if first["line"] else ""
            raise InputError(
                f"this {noun} contradicts another: the {side} entity {first[side]!r} is linked to "
                f"{second[other]!r}, but also to {first[other]!r}{where}. Remove one, or set "
                "many_to_one=true if a graph holds duplicates.",
                path,
                second["line"],
            )


def _first_clash(links: pl.DataFrame, *columns: str) -> list[dict[str, Any]]:
    """The first two rows that agree in `columns`, if any do."""
    repeated = links.filter(pl.struct(columns).is_duplicated())
    return (
        repeated.filter(pl.col(name) == pl.col(name).first() for name in columns).head(2).to_dicts()
    )
