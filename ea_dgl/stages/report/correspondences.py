"""Which relations and attributes of the two graphs mean the same."""

from dataclasses import dataclass
from typing import Any

import polars as pl

from ea_dgl.common.settings import SIDES
from ea_dgl.results.explain.facts import LEAST_AGREEMENT, Facts
from ea_dgl.results.explain.neighbours import Neighbours

_CORRESPONDENCES_SHOWN = 15


@dataclass(frozen=True)
class Correspondences:
    noun: str
    from_model: bool
    stride: int
    total: int
    rows: list[dict[str, Any]]


def describe(facts: Facts) -> Correspondences:
    words = {side: facts.described(side) for side in SIDES}
    table = facts.correspondences.filter(pl.col("score") >= LEAST_AGREEMENT).select(
        "support",
        "score",
        left=words["left"]["property"],
        right=words["right"]["property"],
        backwards=words["left"]["inverse"].fill_null(False),
        inverse=words["right"]["inverse"].fill_null(False),
    )
    # Each pair of relations also stands read backwards, which says the same.
    table = table.filter(~pl.col("backwards"))
    return Correspondences(
        noun="relation" if isinstance(facts, Neighbours) else "attribute",
        from_model=facts.learned is not None,
        stride=facts.stride,
        total=len(table),
        rows=table.head(_CORRESPONDENCES_SHOWN).to_dicts(),
    )
