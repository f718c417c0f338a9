"""Scores a result against the test links, under both protocols."""

import json

import numpy as np
import polars as pl

from ea_dgl.cache.artifact import Artifact, Summary, Workspace
from ea_dgl.common.threads import side_by_side
from ea_dgl.data_contracts import Entities, Places, Ranking, TestLinks
from ea_dgl.decode.rank import Ranker
from ea_dgl.decode.settings import DecodeSettings
from ea_dgl.evaluation.analyse import analyse
from ea_dgl.evaluation.links import added_links
from ea_dgl.evaluation.metrics import gold_places, matching_metrics, ranking_metrics
from ea_dgl.evaluation.settings import EvaluateSettings
from ea_dgl.scoring.pairs import ScoredPairs
from ea_dgl.stages.align.stage import open_entities
from ea_dgl.stages.split.known import KnownLinks
from ea_dgl.stages.train.stored import load_scorer

FORMAT_VERSION = 1


def evaluate(
    work: Workspace,
    left: Artifact,
    right: Artifact,
    training: Artifact,
    validation: Artifact,
    test: Artifact,
    model: Artifact,
    alignment: Artifact,
    scorer_type: str,
    decoder: str,
    settings: DecodeSettings,
    judging: EvaluateSettings,
) -> Summary:
    gold = TestLinks.read(test.folder)
    links = gold.drop_nulls()
    pairs = links.to_numpy().astype(np.int64)
    ranking = Ranking.read(alignment.folder)
    known = KnownLinks.read(training, validation)
    scorer = load_scorer(scorer_type, model.folder, settings.distance)

    matches = ranking.filter("matched")
    test_left, test_right = (np.flatnonzero(np.bincount(end)) for end in pairs.T)
    ranker = Ranker(scorer, decoder, settings)
    candidates = ranker.candidates(test_left, test_right, known.rejected)

    def measure() -> Summary:
        everyone = open_entities(
            Entities.read(right.folder), known.seeds[:, 1], even_if_taken=settings.many_to_one
        )
        ranked = ScoredPairs(*(ranking[name].to_numpy() for name in ("left", "right", "score")))
        first, last = gold_places(ranked, scorer, pairs, everyone)
        Places.write(links.with_columns(first=pl.Series(first), last=pl.Series(last)), work.folder)
        among_tested = gold_places(ranker.decode(candidates)[0], scorer, pairs, test_right)
        return {
            "format_version": FORMAT_VERSION,
            "all_candidates": ranking_metrics(first, last),
            "test_candidates": ranking_metrics(*among_tested),
            "matches": matching_metrics(matches, gold, complete=judging.complete_gold),
            "complete_gold": judging.complete_gold,
        }

    def write_analysis() -> Summary:
        added = added_links(model, left, right, gold, complete=judging.complete_gold)
        analyse(candidates, matches, gold, added, settings, decoder).write(work.folder)
        return {}

    metrics, _ = side_by_side(measure, write_analysis)
    (work.folder / "metrics.json").write_text(json.dumps(metrics, indent=1) + "\n", "utf-8")
    return metrics
