"""The model's own match weights as evidence, which adds up to the log-odds of the score."""

import math
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import polars as pl

from ea_dgl.common.settings import SIDES, Side
from ea_dgl.results.explain.graph import GraphTables
from ea_dgl.results.explain.parts import Entity
from ea_dgl.results.explain.tables import RunTables
from ea_dgl.scoring.match_weights import TERMS, MatchWeights
from ea_dgl.scoring.pairs import pair_keys

Row = dict[str, Any]

# Each term's `finding` and `kind`.
_WORDS = {
    "prior": ("match", "prior"),
    "shared": ("shared", "neighbours"),
    "missing": ("missing", "neighbours"),
    "two_hop": ("two-hop", "neighbours"),
    "types": ("entity", "types"),
    "records": ("whole", "records"),
    "bound": ("limit on", "conflicts"),
    "names": ("translated", "names"),
    "duplicate": ("duplicate", "record"),
    "scarcity": ("too few", "links"),
    "pattern": ("doubtful", "pattern"),
}
_SIMILAR = 0.5
_NAME = -1
_ALL_BUT_SURE = 1 - 1e-6


def own_evidence(
    run: RunTables, pair: tuple[int, int], score: float | None, afterwards: pl.DataFrame
) -> pl.DataFrame | None:
    """None if the model kept no weights for this pair. The evidence that was weighed `afterwards`
    names the neighbours, which share the model's weight for them."""
    weights = run.match_weights
    if weights is None:
        return None
    found = np.flatnonzero(weights.keys == pair_keys(*np.array([pair]).T))
    if not len(found):
        return None
    terms = dict(zip(TERMS, weights.terms[found[0]].tolist(), strict=True))
    ends = {side: _End.of(run.graphs[side], index) for side, index in zip(SIDES, pair, strict=True)}
    cells = np.flatnonzero(weights.cell_pair == found[0]).tolist()
    rows = [_cell(weights, cell, ends) for cell in cells]
    log_odds = sum(terms.values()) + sum(row["weight"] for row in rows)
    neighbours = afterwards.filter(kind="neighbour")
    for term, is_shared in (("shared", True), ("missing", False)):
        named = neighbours.filter((pl.col("finding") == "shared") == is_shared)
        if (total := named["weight"].sum()) * terms[term] > 0:
            rows += named.with_columns(pl.col("weight") * terms.pop(term) / total).to_dicts()
    rows += [term_row(term, weight) for term, weight in terms.items() if weight]
    if score is not None and run.scores_are_probabilities:
        rows.append({"finding": "rival", "kind": "candidates", "weight": rest_of(score, log_odds)})
    table = pl.DataFrame(rows, schema=afterwards.schema)
    return table.sort("weight", descending=True, maintain_order=True)


def term_row(term: str, weight: float) -> Row:
    finding, kind = _WORDS[term]
    return {"finding": finding, "kind": kind, "weight": weight}


def cell_row(similarity: float, weight: float | None, is_one_sided: bool) -> Row:
    finding = "shared" if similarity == 1 else "similar" if similarity >= _SIMILAR else "different"
    if is_one_sided:
        finding = "misplaced" if similarity >= _SIMILAR else "missing"
    return {"kind": "value", "finding": finding, "weight": weight}


def rest_of(score: float, log_odds: float) -> float:
    """What must be added to the log-odds to give the score."""
    # So near to 1, a score no longer tells its log-odds.
    return math.log(score / (1 - score)) - log_odds if 0 < score < _ALL_BUT_SURE else 0


@dataclass(frozen=True)
class _End:
    """An entity of the pair, with its values looked up once for all of its cells."""

    entity: Entity
    values: list[tuple[int, str]]
    """Each with the index of its attribute."""
    attribute_ids: pl.Series

    @classmethod
    def of(cls, graph: GraphTables, index: int) -> Self:
        own = graph.attributes.filter(entity=index)
        rows = zip(own["attribute"], own["value"], strict=True)
        values = [(attribute, value) for attribute, value in rows if value is not None]
        return cls(graph.entity(index), values, graph.attribute_names["id"])

    def stated(self, attribute: int) -> tuple[str, str]:
        """The attribute's id, and its values."""
        if attribute == _NAME and (name := self.entity.name):
            sources = (self.attribute_ids[at] for at, value in self.values if value.strip() == name)
            return next(sources, "name"), name
        if attribute < 0:
            return "IRI", self.entity.id
        values = sorted(value for at, value in self.values if at == attribute)
        return self.attribute_ids[attribute], "; ".join(values)


def _cell(weights: MatchWeights, cell: int, ends: dict[Side, _End]) -> Row:
    attributes, similarity = weights.cell_attributes[cell].tolist(), weights.cell_similarity[cell]
    row = cell_row(similarity, float(weights.cell_weight[cell]), MatchWeights.ABSENT in attributes)
    for side, attribute in zip(SIDES, attributes, strict=True):
        if attribute != MatchWeights.ABSENT:
            row[f"{side}_property"], row[f"{side}_value"] = ends[side].stated(attribute)
    return row
