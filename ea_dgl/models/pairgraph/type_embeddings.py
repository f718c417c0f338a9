"""Type embeddings: what kind of thing an entity is, learned from its relations and its degree.

A person with a birthplace in one graph may have only a team in the other. The two relations never
join the same ends, but the links so far show that they go together.
"""

from copy import copy, deepcopy
from functools import partial
from typing import NamedTuple, Self

import numpy as np
from scipy.sparse import csr_array, hstack

from ea_dgl.common.arrays import Floats, Ints
from ea_dgl.common.compiled import compiled, kernel
from ea_dgl.common.sparse import Rows, unit_rows
from ea_dgl.common.workers import spread
from ea_dgl.models.pairgraph.indexed_graph import IndexedGraph
from ea_dgl.models.pairgraph.tuning import PairGraphSettings

_DIMENSIONS = 32
_BATCH = 32
_MOST_EXAMPLES = 20_000
_LIMIT = np.float32(20)


class TypeVectors(NamedTuple):
    """A dot product is a log-likelihood ratio for a link."""

    left: Floats
    """Shape (types, dimensions)."""
    right: Floats
    left_type: Ints
    """Per entity. Those with the same relations and a like degree are of one type."""
    right_type: Ints


class _Side(NamedTuple):
    tokens: Rows
    """Of each type."""
    vectors: Floats
    """Of the tokens. A type's is their weighted sum."""
    gradients: Floats
    squares: Floats
    """Each token's squared gradients so far, for Adagrad."""


class TypeEmbeddings:
    def __init__(
        self, left: IndexedGraph, right: IndexedGraph, settings: PairGraphSettings
    ) -> None:
        self._rng, self._settings = np.random.default_rng(settings.seed), settings
        tokens, self._types = zip(
            *spread(partial(_typed, left), partial(_typed, right)), strict=True
        )
        self._sides = [self._side(own) for own in tokens]
        one, other = (np.zeros((len(own.starts) - 1, _DIMENSIONS), np.float32) for own in tokens)
        self.vectors = TypeVectors(one, other, *self._types)

    def _side(self, tokens: Rows) -> _Side:
        vectors = 0.05 * self._rng.standard_normal((tokens.width, _DIMENSIONS), np.float32)
        return _Side(
            tokens, vectors, np.zeros_like(vectors), np.full(tokens.width, 0.1, np.float32)
        )

    def taught_by(self, links: Ints) -> Self:
        """A copy that has gone on learning to tell each link's ends from those of other links."""
        batches = min(len(links), _MOST_EXAMPLES) // _BATCH
        if not batches:
            return self
        other = copy(self)
        other._rng = deepcopy(self._rng)
        other._sides = [_Side(side.tokens, *map(np.copy, side[1:])) for side in self._sides]
        drawn = links[other._rng.integers(len(links), size=(batches, _BATCH))]
        drawn = np.stack([types[drawn[..., at]] for at, types in enumerate(self._types)], axis=2)
        left, right = other._sides
        _descend(left, right, drawn, self._settings.type_rate, self._settings.type_decay)
        return other.with_token_vectors(other.token_vectors())

    def with_token_vectors(self, vectors: list[Floats]) -> Self:
        other = copy(self)
        other._sides = [
            side._replace(vectors=own) for side, own in zip(self._sides, vectors, strict=True)
        ]
        other.vectors = TypeVectors(
            *(side.tokens.matrix() @ side.vectors for side in other._sides), *self._types
        )
        return other

    def token_vectors(self) -> list[Floats]:
        """For each side: a row per relation label, and then one per degree band."""
        return [side.vectors for side in self._sides]


def _typed(graph: IndexedGraph) -> tuple[Rows, Ints]:
    """Each type's tokens, and each entity's type."""
    count = graph.entity_count
    degree = csr_array(
        (np.full(count, 0.5, np.float32), graph.degree_bands(), np.arange(count + 1))
    )
    tokens = hstack([unit_rows(graph.relations_held.matrix()).matrix(), degree], format="csr")
    codes = np.random.default_rng(0).integers(2**63, size=tokens.shape[1], dtype=np.uint64)
    hashes = np.add.reduceat(codes[tokens.indices], tokens.indptr[:-1])
    _, first, types = np.unique(hashes, return_index=True, return_inverse=True)
    return Rows.of(tokens[first]), types.astype(np.int32)


@compiled(inline="always")
def type_score(types: TypeVectors, left: int, right: int) -> np.float32:
    return _dot(types.left[types.left_type[left]], types.right[types.right_type[right]])


@compiled(fastmath=True, inline="always")
def _dot(left: Floats, right: Floats) -> np.float32:
    total = np.float32(0)
    for axis in range(_DIMENSIONS):
        total += left[axis] * right[axis]
    return min(max(total, -_LIMIT), _LIMIT)


@compiled(fastmath=True)
def type_scores(types: TypeVectors, left: Ints, right: Ints) -> Floats:
    found = np.empty(len(left), np.float32)
    for at in range(len(left)):
        found[at] = type_score(types, left[at], right[at])
    return found


@compiled(fastmath=True, error_model="numpy")
def _descend(left: _Side, right: _Side, batches: Ints, rate: float, decay: float) -> None:
    """A softmax over each batch, by rows and by columns, with the links on the diagonal."""
    ends = np.zeros((2, _BATCH, _DIMENSIONS), np.float32)
    errors = np.zeros((2, _BATCH, _DIMENSIONS), np.float32)
    odds, totals = np.zeros((_BATCH, _BATCH), np.float32), np.zeros((2, _BATCH), np.float32)
    for batch in range(len(batches)):
        ends.fill(0)
        errors.fill(0)
        totals.fill(0)
        for at, side in enumerate((left, right)):
            for i in range(_BATCH):
                entity = batches[batch, i, at]
                for cell in range(side.tokens.starts[entity], side.tokens.starts[entity + 1]):
                    token, weight = side.tokens.columns[cell], side.tokens.values[cell]
                    for axis in range(_DIMENSIONS):
                        ends[at, i, axis] += weight * side.vectors[token, axis]
        for i in range(_BATCH):
            for j in range(_BATCH):
                odds[i, j] = np.exp(_dot(ends[0, i], ends[1, j]))
                totals[0, i] += odds[i, j]
                totals[1, j] += odds[i, j]
        for i in range(_BATCH):
            for j in range(_BATCH):
                error = (
                    odds[i, j] / totals[0, i] + odds[i, j] / totals[1, j] - np.float32(2 * (i == j))
                )
                for axis in range(_DIMENSIONS):
                    errors[0, i, axis] += error * ends[1, j, axis]
                    errors[1, j, axis] += error * ends[0, i, axis]
        for at, side in enumerate((left, right)):
            _update(side, batches[batch, :, at], errors[at], rate, decay)


@kernel
def _update(side: _Side, entities: Ints, errors: Floats, rate: float, decay: float) -> None:
    """Adagrad, with one step per token however many of the entities have it. In torch, so many
    small steps would take longer than the rest of a round."""
    tokens, gradients = side.tokens, side.gradients
    for i, entity in enumerate(entities):
        for cell in range(tokens.starts[entity], tokens.starts[entity + 1]):
            token, weight = tokens.columns[cell], tokens.values[cell]
            for axis in range(_DIMENSIONS):
                pull = np.float32(decay) * side.vectors[token, axis]
                gradients[token, axis] += weight * (errors[i, axis] + pull)
    for entity in entities:
        for cell in range(tokens.starts[entity], tokens.starts[entity + 1]):
            token, square = tokens.columns[cell], np.float32(0)
            if gradients[token, 0] == 0:
                continue
            for axis in range(_DIMENSIONS):
                square += gradients[token, axis] ** 2
            side.squares[token] += square / _DIMENSIONS
            step = np.float32(rate / np.sqrt(side.squares[token]))
            for axis in range(_DIMENSIONS):
                side.vectors[token, axis] -= step * gradients[token, axis]
                gradients[token, axis] = 0
