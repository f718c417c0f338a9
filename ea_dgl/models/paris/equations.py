"""The two equations that PARIS alternates between, as sparse products."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from ea_dgl.common.arrays import Bools, Floats, Ints
from ea_dgl.common.sorted_keys import equal_keys
from ea_dgl.models.paris.ontology import Ontology
from ea_dgl.scoring.pairs import ScoredPairs, pair_keys, places_within

_SUREST = 1 - 1e-6
"""One statement's most, so that two conclusive statements still outrank one."""
_PAIRS_PER_BLOCK = 2_000_000
_CANDIDATES_KEPT = 50


@dataclass(frozen=True)
class Inclusions:
    """For a left relation r and a right relation r'."""

    support: ScoredPairs
    """The expected number of statements that the two share."""
    left_in_right: Floats
    """Pr(r ⊆ r'), for each entry of `support`."""
    right_in_left: Floats
    unseen: float = 0
    """Both, for the pairs outside `support`."""

    def of(self, left: Ints, right: Ints) -> tuple[Floats, Floats]:
        forward, backward = (
            self.support.rescored(shares).lookup(left, right, self.unseen)
            for shares in (self.left_in_right, self.right_in_left)
        )
        return forward, backward


def initial_inclusions(theta: float) -> Inclusions:
    nothing = np.zeros(0, np.int64)
    return Inclusions(ScoredPairs(nothing, nothing, np.zeros(0)), np.zeros(0), np.zeros(0), theta)


def relation_inclusions(left: Ontology, right: Ontology, equal: ScoredPairs) -> Inclusions:
    """Of a relation's statements whose ends both have a counterpart, the share that the other
    relation states too. `equal` is one to one, and holds probabilities."""
    sides = []
    for ontology, nodes in ((left, equal.left), (right, equal.right)):
        link = np.full(ontology.node_count, -1)
        link[nodes] = np.arange(len(nodes))
        x, relation, y = ontology.statements.T
        known = (link[x] >= 0) & (link[y] >= 0)
        x, relation, y = link[x[known]], relation[known], link[y[known]]
        sides.append((pair_keys(x, y), relation, equal.score[x] * equal.score[y]))
    (ends, relation, weight), (other_ends, other_relation, other_weight) = sides
    order = np.argsort(other_ends)
    own, other = equal_keys(other_ends[order], ends)
    shape = left.relation_count, right.relation_count
    shared = csr_array((weight[own], (relation[own], other_relation[order[other]])), shape).tocoo()
    support = ScoredPairs.collect(shared.row, shared.col, shared.data)
    return Inclusions(
        support,
        support.score / np.bincount(relation, weight)[support.left],
        support.score / np.bincount(other_relation, other_weight)[support.right],
    )


def instance_evidence(
    left: Ontology,
    right: Ontology,
    equal: ScoredPairs,
    inclusions: Inclusions,
    open_left: Bools,
    open_right: Bools,
    theta: float,
    widest_fan: int,
) -> ScoredPairs:
    """-log(1 - Pr(x ≡ x')) for the best pairs of open entities with a probability from `theta` up.

    The logarithm makes a sum of the paper's product, and each term depends only on two fans.
    """
    link, fan = equal_keys(left.fan_node, equal.left)
    at, other_fan = equal_keys(right.fan_node, equal.right[link])
    link, fan = link[at], fan[at]
    relation, other_relation = left.fan_relation[fan], right.fan_relation[other_fan]
    left_in_right, right_in_left = inclusions.of(relation, other_relation)
    term = np.zeros(len(fan))
    for inclusion, functionality in (
        (right_in_left, left.inverse_functionality[relation]),
        (left_in_right, right.inverse_functionality[other_relation]),
    ):
        chance = np.where(inclusion >= theta, inclusion, 0) * functionality * equal.score[link]
        term -= np.log1p(-chance.clip(max=_SUREST))
    sizes = np.diff(left.fans.indptr)[fan].astype(np.int64) * np.diff(right.fans.indptr)[other_fan]
    kept = (term > 0) & (sizes <= widest_fan**2)
    shape = len(left.fan_node), len(right.fan_node)
    reached = csr_array((term[kept], (fan[kept], other_fan[kept])), shape) @ right.fans
    reached.data *= open_right[reached.indices]
    reached.eliminate_zeros()

    rows = np.flatnonzero(open_left)
    memberships = csr_array(left.fans.T)[rows]
    block_of = np.cumsum(memberships @ np.diff(reached.indptr)) // _PAIRS_PER_BLOCK
    blocks = []
    for block in np.split(np.arange(len(rows)), np.flatnonzero(np.diff(block_of)) + 1):
        sums = (memberships[block] @ reached).tocoo()
        likely = sums.data >= -np.log1p(-theta)
        # Equal terms summed in another order must still tie.
        score = sums.data[likely].astype(np.float32)
        pairs = ScoredPairs.collect(rows[block][sums.row[likely]], sums.col[likely], score)
        blocks.append(pairs.where(places_within(pairs.left, pairs.score) < _CANDIDATES_KEPT))
    return ScoredPairs.merged(blocks)
