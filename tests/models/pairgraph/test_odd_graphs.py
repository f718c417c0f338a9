import numpy as np
import polars as pl
import pytest

import ea_dgl
from ea_dgl.datasets.synthetic.pair import generate_pair


@pytest.mark.parametrize("seed", range(12))
def test_tiny_random_graphs_give_probabilities_that_respect_the_seeds(seed):
    rng = np.random.default_rng(seed)

    def graph(side):
        entities, relations, triples = rng.integers([2, 1, 1], [40, 5, 80])
        rows = rng.integers([entities, relations, entities], size=(triples, 3))
        rows = [(0, 0, 0), (1, 0, 1), *rows]
        named = [(f"{side}{h}", f"{side}p{r}", f"{side}{t}") for h, r, t in rows]
        return pl.DataFrame(named, schema=["head", "relation", "tail"], orient="row")

    shared = bool(seed % 3 == 0)
    result = ea_dgl.align(
        graph("a"),
        graph("b"),
        seeds=pl.DataFrame({"left": ["a0"], "right": ["b0"]}),
        settings={"many_to_one": shared, "rounds": 1 + seed % 5, "candidates": 1 + seed**2},
    )
    candidates = result.candidates
    assert "a1" in candidates["left"]
    assert "a0" not in candidates["left"]
    assert candidates["score"].is_between(0, 1).all()
    assert candidates.group_by("left").agg(pl.sum("score"))["score"].max() <= 1 + 1e-6
    assert shared or result.matches["right"].is_unique().all()


def test_links_spread_from_a_handful_of_seeds():
    pair = generate_pair(3000, seed_share=0.005)
    result = ea_dgl.align(pair.left, pair.right, seeds=pair.seeds, gold=pair.gold)
    assert result.metrics["matches"]["f1"] > 0.9
    expected = result.matches["score"].mean()
    assert result.metrics["matches"]["precision"] == pytest.approx(expected, abs=0.03)
