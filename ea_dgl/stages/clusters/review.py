"""`review.csv` of `resolve`: the pairs whose answers would help most, to be marked yes or no."""

from collections.abc import Mapping

import polars as pl

from ea_dgl.cache.artifact import Artifact, Summary, Workspace
from ea_dgl.common.ids import rows_with_ids
from ea_dgl.common.settings import SIDES
from ea_dgl.data_contracts.linkage import KnownPairs, Members, ScoredLinks
from ea_dgl.formats.spreadsheet import write_csv
from ea_dgl.results.cluster_answers import PAIR, ordered
from ea_dgl.results.explain.graph import GraphTables
from ea_dgl.stages.split.cluster_links import components, ends_of

_QUESTIONS = 200
_VALUES_SHOWN = 20
_LEAST_DOUBT = 1e-3
_SCORE = pl.col("probability").cast(pl.Float64)
_QUESTION = pl.Schema(dict.fromkeys(PAIR, pl.String) | {"score": pl.Float64, "reason": pl.String})


def write_review(
    work: Workspace, sources: Mapping[str, Artifact], known: Artifact, linkage: Artifact
) -> Summary:
    """Earlier answers stay at the end, so that the newest file always holds them all."""
    given = KnownPairs.read(known.folder)
    links, members = ScoredLinks.scan(linkage.folder), Members.read(linkage.folder)
    asked = pl.concat([_doubted_seeds(links, given), _uncertain(links, members, given)])
    asked = asked.unique(PAIR, keep="first", maintain_order=True)
    answered = given.remove(kind="seed").rename({"kind": "answer"})
    parts = [
        asked.with_columns(answer=pl.lit(None, pl.String)),
        answered.with_columns(reason=pl.lit("answered")),
    ]
    rows = pl.concat(parts, how="diagonal")
    graphs = {name: GraphTables(own.folder) for name, own in sources.items()}
    for side in SIDES:
        rows = _described(rows, side, graphs)
    columns = ["answer", *PAIR, "left_name", "right_name", "score", "reason"]
    table = rows.select(*columns, "left_values", "right_values")
    write_csv(table, work.folder / "review.csv", for_editing=True)
    return {"questions": len(asked)}


def _doubted_seeds(links: pl.LazyFrame, known: pl.DataFrame) -> pl.DataFrame:
    """Links within a known cluster that the data speaks against, the worst first."""
    entities = ends_of(seeds := known.filter(kind="seed"))
    if entities.is_empty():
        return pl.DataFrame(schema=_QUESTION)
    members = entities.with_columns(group=components(entities, seeds))
    unlikely = links.filter(pl.col("probability") < 0.5).select(*PAIR, score=_SCORE).collect()
    pairs = _with_groups(ordered(unlikely), members).filter(low=pl.col("high"))
    pairs = pairs.join(known.remove(kind="seed"), on=PAIR, how="anti").sort("score", *PAIR)
    pairs = pairs.unique("low", keep="first", maintain_order=True).head(_QUESTIONS // 4)
    return pairs.select(*PAIR, pl.col("score").round(3), reason=pl.lit("doubtful seed"))


def _uncertain(links: pl.LazyFrame, members: pl.DataFrame, known: pl.DataFrame) -> pl.DataFrame:
    """The most doubtful pairs. One stands for all between two clusters, or within one."""
    doubtful = links.select(*PAIR, score=_SCORE, doubt=_SCORE * (1 - _SCORE))
    pairs = ordered(doubtful.filter(pl.col("doubt") > _LEAST_DOUBT).collect())
    pairs = _with_groups(pairs.join(known, on=PAIR, how="anti"), members)
    kept_apart = _with_groups(known.filter(kind="no"), members)
    pairs = pairs.join(kept_apart, on=["low", "high"], how="anti")
    pairs = pairs.sort(-pl.col("doubt"), *PAIR)
    asked = pairs.unique(["low", "high"], keep="first", maintain_order=True).head(_QUESTIONS)
    return asked.select(*PAIR, pl.col("score").round(3), reason=pl.lit("uncertain"))


def _with_groups(pairs: pl.DataFrame, members: pl.DataFrame) -> pl.DataFrame:
    for side in SIDES:
        names = {"source": f"{side}_source", "id": side, "group": f"{side}_group"}
        pairs = pairs.join(members.select(*names).rename(names), on=[f"{side}_source", side])
    groups = ("left_group", "right_group")
    return pairs.with_columns(low=pl.min_horizontal(groups), high=pl.max_horizontal(groups))


def _described(rows: pl.DataFrame, side: str, graphs: Mapping[str, GraphTables]) -> pl.DataFrame:
    names, values = (pl.repeat(None, len(rows), dtype=pl.String, eager=True) for _ in range(2))
    for source in rows[f"{side}_source"].unique():
        places, graph = (rows[f"{side}_source"] == source).arg_true(), graphs[source]
        entities = rows_with_ids(graph.entities, rows[side].gather(places))
        names.scatter(places, entities["name"])
        values.scatter(places, graph.in_words(entities["index"], _VALUES_SHOWN))
    return rows.with_columns(names.alias(f"{side}_name"), values.alias(f"{side}_values"))
