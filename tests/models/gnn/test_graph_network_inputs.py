"""Graphs that leave a part of a graph network with nothing to work on."""

import numpy as np
import pytest

from ea_dgl.models.registry import load_model

from ...train.by_hand import graph_of, rows, task_of

CHAIN, BARE = graph_of(3, [(0, 0, 1), (1, 0, 2)], [(0, 0, 0)]), graph_of(3)
FEATURES = {
    "name_vectors": dict.fromkeys(["left", "right"], np.eye(3, 8, dtype=np.float32)),
    "name_strings": dict.fromkeys(["left", "right"], np.frombuffer(b"ada\nbob\n", np.uint8)),
    "shared_terms": dict.fromkeys(["relations", "attributes"], rows(width=2)),
}
TASKS = {
    "no triples": task_of(BARE, BARE, FEATURES, seeds=[(0, 0)]),
    "triples on one side": task_of(CHAIN, BARE, FEATURES, seeds=[(0, 0)]),
    "all are seeds": task_of(CHAIN, CHAIN, FEATURES, seeds=[(0, 0), (1, 1), (2, 2)]),
    "many to one": task_of(CHAIN, CHAIN, FEATURES, seeds=[(0, 0), (1, 0)], validation=[(2, 2)]),
    "seeds hold every right entity": task_of(
        CHAIN, CHAIN, FEATURES, seeds=[(0, 0), (1, 1), (1, 2)], validation=[(2, 1)]
    ),
}
NAMES = "agea alinet cea dcea gcn-align gmnn hgcn mugnn namn nmn rdgcn"


@pytest.mark.parametrize("name", NAMES.split())
@pytest.mark.parametrize("case", TASKS)
def test_every_pair_gets_a_score(name, case):
    model = load_model(name)
    scorer = model(model.settings_type(epochs=2)).fit(TASKS[case]).scorer
    pairs = scorer.best(np.arange(3), np.arange(3), 10)
    assert len(pairs) == 9
    assert np.isfinite(pairs.score).all()
