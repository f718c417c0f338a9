"""What an earlier run learned, applied to the graphs as they are now."""

from dataclasses import replace

import numpy as np
import torch
from torch import Tensor

from ea_dgl.common.arrays import Arrays
from ea_dgl.common.settings import SIDES
from ea_dgl.decode.overlap import Overlap
from ea_dgl.models.pairgraph.fields import Fields
from ea_dgl.models.pairgraph.learned import Learned
from ea_dgl.models.pairgraph.problem import Problem
from ea_dgl.models.pairgraph.restored import FIELD_FIGURES, Saved, TaughtValues, places_of
from ea_dgl.models.pairgraph.structure import STRUCTURE_COLUMNS, Structure
from ea_dgl.models.pairgraph.structure_scorer import StructureScorer
from ea_dgl.models.pairgraph.type_embeddings import TypeEmbeddings


class _FixedStructureScorer(StructureScorer):
    def __init__(self, saved: Saved) -> None:
        self.columns = STRUCTURE_COLUMNS
        linear = saved.matrix("structure", [*self.columns, "bias"])[0]
        hidden = saved.part("structure_hidden")["value"].reshape(len(self.columns) + 2, -1)
        self._layers = linear[:-1], linear[-1:], hidden[:-2], hidden[-2], hidden[-1]

    def layers(self) -> tuple[Tensor, Tensor, Tensor, Tensor, Tensor]:
        linear, bias, into, hidden_bias, out = map(torch.from_numpy, self._layers)
        return linear, bias, into, hidden_bias, out


def fits(saved: Saved, problem: Problem) -> bool:
    """Whether it had triples and values where there are some now, and none where there are none."""
    had = (bool(len(saved.part(part)["value"])) for part in ("structure", "record_weight"))
    return [*had] == [bool(problem.structure), bool(problem.values)]


def restore(untaught: Learned, saved: Saved, problem: Problem) -> Learned:
    """All but the relations' correspondence and the dictionary, which the links give anew."""
    overlap = _with_prior(untaught.overlap, saved.number("log_odds"))
    learned = replace(untaught, overlap=overlap, discount=saved.number("structure_scale"))
    if problem.structure and untaught.types:
        types = _with_vectors(untaught.types, saved, problem.structure)
        learned = replace(learned, structure=_FixedStructureScorer(saved), types=types)
    if problem.values and untaught.values and (taught := TaughtValues.of(saved)):
        learned = replace(learned, values=taught.teach(problem.values, untaught.values))
    return learned


def _with_prior(overlap: Overlap, match_prior: float) -> Overlap:
    """The earlier scores rest on this prior, so the number of links is made to fit it."""
    fewest, most = -0.5 + 1e-12, float(overlap.left * overlap.right)
    for _ in range(100):
        overlap = overlap._replace(links=(fewest + most) / 2)
        is_low = overlap.match_prior < match_prior
        fewest, most = (overlap.links, most) if is_low else (fewest, overlap.links)
    return overlap


def _with_vectors(types: TypeEmbeddings, saved: Saved, structure: Structure) -> TypeEmbeddings:
    """A relation or a degree that is new gets a vector of zeros."""
    by_relation, tokens = saved.part("type_relation"), types.token_vectors()
    for side, graph, vectors in zip(SIDES, (structure.left, structure.right), tokens, strict=True):
        width = vectors.shape[1]
        vectors[:] = 0
        relation = by_relation[f"{side}_relation"][::width]
        label = relation + graph.first_inverse * (by_relation["name"][::width] == "inverse")
        vectors[label[relation >= 0]] = by_relation["value"].reshape(-1, width)[relation >= 0]
        bands = saved.part(f"type_{side}_degree")["value"].reshape(-1, width)
        bands = bands[: len(vectors) - graph.label_count]
        vectors[graph.label_count : graph.label_count + len(bands)] = bands
    return types.with_token_vectors(tokens)


def earlier_fields(saved: Saved, cells: Arrays) -> Fields | None:
    """Those whose attributes still have values."""
    if not (cells and (taught := TaughtValues.of(saved))):
        return None
    ends = np.stack(taught.fields()[:2], axis=1)
    ends = ends[ends.max(axis=1) <= cells["attribute"].max()]
    figures = np.vstack([saved.matrix("field", FIELD_FIGURES), np.zeros((1, 2), np.float32)])
    figures = figures[places_of(ends, saved.slots("field", len(FIELD_FIGURES)))]
    return Fields(ends[:, 0], ends[:, 1], figures[:, 0], figures[:, 1])
