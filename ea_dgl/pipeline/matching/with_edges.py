"""New entities whose edges count too. They join a copy of the left graph, for a warm start."""

from dataclasses import replace
from importlib import import_module
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import polars as pl

from ea_dgl.common.errors import InputError
from ea_dgl.common.ids import indexes_of
from ea_dgl.common.settings import SIDES, pick
from ea_dgl.data_contracts import AttributeNames, Attributes, Entities, Relations, Triples
from ea_dgl.features.settings import FeatureSettings
from ea_dgl.formats.terms import BLANK
from ea_dgl.models.pairgraph.model import PairGraph
from ea_dgl.models.pairgraph.tuning import PairGraphSettings
from ea_dgl.pipeline.matching.habits import Habits
from ea_dgl.pipeline.matching.rows import NewEntities
from ea_dgl.pipeline.previous import CARRIED
from ea_dgl.pipeline.record import RunRecord
from ea_dgl.scoring.pairs import ScoredPairs
from ea_dgl.scoring.table import ScoreTable
from ea_dgl.stages.split.known import KnownLinks
from ea_dgl.stages.train.changes import changes_between
from ea_dgl.stages.train.earlier import carried_over
from ea_dgl.train.graphs import GraphPair, KnowledgeGraph
from ea_dgl.train.model import Task


def score_in_graph(
    record: RunRecord, new: NewEntities, habits: Habits
) -> tuple[pl.DataFrame, ScoredPairs]:
    """The `id` and `name` of those that are new or were given values, and their log-odds."""
    kept = {name: record.artifact(name) for name in CARRIED}
    before = [kept[side].folder for side in SIDES]
    known = KnownLinks.read(kept["training"], kept["validation"])
    settings = pick(FeatureSettings, record.plan.stage_settings)
    with TemporaryDirectory(prefix="ea-dgl-") as scratch:
        graphs = [Path(scratch), before[1]]
        asked = _write_joined(before[0], new, habits, graphs[0])
        rows = asked["index"].to_numpy()
        changes = list(map(changes_between, before, graphs))
        changes[0].values[rows] = True
        left, right = map(_graph, graphs)
        task = Task(
            GraphPair(left, right, 0),
            {
                kind: import_module(f"ea_dgl.features.{kind}").build(*graphs, settings)
                for kind in record.plan.features
            },
            known.training[~np.isin(known.training[:, 0], rows)],
            known.validation,
            known.rejected,
        )
        model = PairGraph(pick(PairGraphSettings, record.plan.model_settings))
        trained = model.update(task, carried_over(kept, graphs, changes))
    if not trained:
        raise InputError("These entities have values or edges, of which the run had none.")
    assert isinstance(trained.scorer, ScoreTable)
    scores, linkable = trained.scorer.pairs, Entities.read(before[1])["linkable"].to_numpy()
    scores = scores.where(np.isin(scores.left, rows) & linkable[scores.right])
    places = np.searchsorted(rows, scores.left)
    return asked.select("id", "name"), ScoredPairs(places, scores.right, scores.score)


def _graph(folder: Path) -> KnowledgeGraph:
    count = Entities.scan(folder).select(pl.len()).collect().item()
    triples = Triples.read(folder).to_numpy().astype(np.int64)
    return KnowledgeGraph(count, triples, triples[:0])


def _write_joined(graph: Path, new: NewEntities, habits: Habits, folder: Path) -> pl.DataFrame:
    """Gives the entities that are to be matched. New values replace an entity's old ones."""
    entities, relations, triples = Entities.read(graph), Relations.read(graph), Triples.read(graph)
    edges = _with_table_names(new.triples, entities["id"], relations["id"], triples)
    ends = pl.concat([edges["head"], edges["tail"]]).unique(maintain_order=True)
    ends = ends.filter(~ends.is_in(new.ids.implode()) & ~ends.is_in(entities["id"].implode()))
    ids = pl.concat([new.ids.alias("id"), ends.alias("id")])
    asked = pl.DataFrame({"id": ids, "name": replace(new, ids=ids, labels=None).names(habits)})
    asked = asked.with_columns(linkable=~pl.col("id").str.starts_with(BLANK))
    entities = entities.drop("index").update(asked.drop("linkable"), on="id", maintain_order="left")
    entities = pl.concat(
        [entities, asked.join(entities, on="id", how="anti", maintain_order="left")]
    )
    entities = entities.with_row_index()
    numbers = indexes_of(ids, entities["id"])

    values = new.values.with_columns(entity=numbers.gather(new.values["entity"]))
    others = Attributes.read(graph).remove(pl.col("entity").is_in(values["entity"].implode()))
    added = pl.DataFrame(
        indexes_of(edges[name], (relations if name == "relation" else entities)["id"])
        for name in edges.columns
    )
    Entities.write(entities, folder)
    Relations.write(relations, folder)
    AttributeNames.write(AttributeNames.read(graph), folder)
    Attributes.write(pl.concat([others, values], how="diagonal"), folder)
    Triples.write(pl.concat([triples, added]).unique().sort(pl.all()), folder)
    return entities[numbers.sort()].filter("linkable")


def _with_table_names(
    edges: pl.DataFrame, ids: pl.Series, relations: pl.Series, triples: pl.DataFrame
) -> pl.DataFrame:
    """A foreign key holds 17, where the graph calls that row `cities:17`."""
    examples = triples.unique("relation")
    prefixes = ids.gather(examples["tail"]).str.extract(r"^([^:]+:)")
    prefix = pl.col("relation").replace_strict(
        relations.gather(examples["relation"]), prefixes, default=None, return_dtype=pl.String
    )
    whole = prefix + pl.col("tail")
    return edges.with_columns(
        tail=pl.when(whole.is_in(ids.implode())).then(whole).otherwise("tail")
    )
