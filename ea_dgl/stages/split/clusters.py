"""The `split` stage of `resolve`: seeds and answers to known pairs, and the gold apart."""

from collections.abc import Mapping
from pathlib import Path

import polars as pl

from ea_dgl.cache.artifact import Artifact, Summary, Workspace
from ea_dgl.common.settings import SIDES
from ea_dgl.data_contracts.clusters import GoldClusters
from ea_dgl.data_contracts.linkage import KnownPairs
from ea_dgl.formats.input_files import InputFiles
from ea_dgl.results import cluster_answers
from ea_dgl.results.cluster_answers import ANSWER, PAIR, SCHEMA, fit, named, ordered, updated
from ea_dgl.stages.ingest.both_sides import check_wanted_names
from ea_dgl.stages.split.answers import with_review_edits, write_answers
from ea_dgl.stages.split.cluster_links import (
    NO_LINKS,
    read_known_links,
    read_truth,
    shown,
    without_clashes,
)
from ea_dgl.stages.split.contradictions import overruled
from ea_dgl.stages.split.source_ids import SourceIds


def known_pairs(
    work: Workspace, sources: Mapping[str, Artifact], seeds: InputFiles, answers: InputFiles
) -> Summary:
    """An answer overrules a seed, and a no overrules every chain of links."""
    _check_wanted_names([source.summary for source in sources.values()])
    ids = SourceIds(sources)
    answered = read_known_links(answers, ids, "answers") if answers else NO_LINKS
    given = read_known_links(seeds, ids, "seeds") if seeds else NO_LINKS
    given = (
        given.filter(pl.col("answer"))
        .join(answered.filter("answer"), PAIR, "anti")
        .vstack(given.remove("answer").join(answered, PAIR, "anti"))
    )
    denied = pl.concat([answered, given]).remove("answer").with_columns(kind=pl.lit("no"))
    links = pl.concat(
        part.filter("answer").sort(PAIR).with_columns(kind=pl.lit(kind))
        for kind, part in (("yes", answered), ("seed", given))
    )
    must_go = overruled(links, denied)
    ids.said.skip(shown(links.filter(must_go)), "known links that a no overrules")
    known = pl.concat([links.filter(~must_go), denied]).sort(PAIR)
    KnownPairs.write(known.drop("answer"), work.folder)
    kinds = {"seeds": "seed", "confirmed": "yes", "rejected": "no"}
    return {name: (known["kind"] == kind).sum() for name, kind in kinds.items()} | ids.said.account


def gold_clusters(work: Workspace, sources: Mapping[str, Artifact], files: InputFiles) -> Summary:
    ids = SourceIds(sources)
    gold = read_truth(files, ids)
    if gold.is_empty():
        raise files[0].fault("it names no entity that can be matched.")
    GoldClusters.write(gold, work.folder)
    return {"entities": len(gold), "links": len(gold) - gold["truth"].n_unique()} | ids.said.account


def join_answers(
    work: Workspace,
    sources: Mapping[str, Artifact],
    saved: Path | None,
    given: InputFiles,
    review: tuple[Path, Path] | None,
) -> Summary:
    """As that of `align`, for pairs of any two entities."""
    ids = SourceIds(sources)
    answers = pl.DataFrame(schema=SCHEMA)
    if saved:
        rows = _rows_of(saved, ids).drop_nulls("answer").with_columns(path=pl.lit(str(saved)))
        answers = without_clashes(rows).select(SCHEMA.names())
    if given:
        new = read_known_links(given, ids, "answers")
        if review:
            published, edited = (_rows_of(path, ids) for path in review)
            answers, new = with_review_edits(answers, new, published, edited, PAIR)
        answers = updated(answers, named(new.select(ANSWER), ids.entities))
    fits = fit(answers, ids.entities)
    usable, waiting = named(answers.filter(fits), ids.entities), answers.filter(~fits)
    ids.said.skip(shown(waiting), "saved answers whose ids are gone, or now stand for other things")
    write_answers(usable, waiting, PAIR, work.folder)
    return {"answers": len(usable)} | ids.said.account


def _rows_of(path: Path, ids: SourceIds) -> pl.DataFrame:
    """One of our own files, with the ids that a spreadsheet changed put right."""
    rows = cluster_answers.read_rows(path)
    for side in SIDES:
        end = rows.select("line", source=f"{side}_source", id=side)
        rows = rows.with_columns(ids.located(end, path, from_review=True)["id"].alias(side))
    return ordered(rows)


def _check_wanted_names(summaries: list[Summary]) -> None:
    """A class or an attribute is missing if every source lacks it."""
    together = {"classes": {name for own in summaries for name in own["classes"]}} | {
        key: set.intersection(*({*own[key]} for own in summaries))
        for key in ("missing_types", "missing_name_attributes")
    }
    check_wanted_names(together, together)
