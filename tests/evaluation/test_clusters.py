import random
from itertools import combinations

import polars as pl
import pytest

from ea_dgl.evaluation.clusters import calibration_error, cluster_metrics, pair_metrics


def figures(found, true):
    right = len(found & true)
    return {
        "precision": right / len(found),
        "recall": right / len(true),
        "f1": 2 * right / (len(found) + len(true)),
        "found": len(found),
        "true": len(true),
    }


@pytest.mark.parametrize("seed", range(3))
def test_the_figures_equal_those_from_listing_every_pair_and_cluster(seed):
    draw = random.Random(seed)
    truth = [draw.randrange(30) for _ in range(80)]
    cluster = [own if draw.random() < 0.8 else draw.randrange(40) for own in truth]
    given = [own if draw.random() < 0.4 else 100 + row for row, own in enumerate(truth)]
    judged = pl.DataFrame({"truth": truth, "cluster": cluster, "given": given})

    def pairs(labels):
        return {(a, b) for a, b in combinations(range(80), 2) if labels[a] == labels[b]}

    def groups(labels):
        every = {frozenset(n for n in range(80) if labels[n] == own) for own in labels}
        return {group for group in every if len(group) > 1}

    assert pair_metrics(judged) == figures(pairs(cluster), pairs(truth))
    seeds = pairs(given)
    assert pair_metrics(judged, "given") == figures(pairs(cluster) - seeds, pairs(truth) - seeds)
    assert cluster_metrics(judged) == figures(groups(cluster), groups(truth))


def test_the_calibration_error_of_a_worked_example():
    rows = [
        (1, 1, 0.95, False),  # Right: one of the two others is a true partner.
        (1, 1, 0.95, False),
        (1, 2, 0.55, False),  # Wrong.
        (2, 3, 1.0, True),  # Rightly alone.
        (3, 2, 0.25, True),  # Wrongly alone.
        (4, 4, 0.1, False),  # The gold lists none of its partners.
    ]
    judged = pl.DataFrame(rows, ["cluster", "truth", "score", "alone"], orient="row")
    assert calibration_error(judged) == pytest.approx((0.1 + 0.55 + 0.25) / 5)
