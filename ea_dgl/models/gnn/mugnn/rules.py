"""Horn rules over paths of one or two triples: mining, transfer and grounding.

Mining follows AMIE+ (Galárraga et al., 2015). Of a graph with R relations, R + r is the inverse of
r, and 2R stands for no step, so that a body of one atom is a path of two steps as well.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ea_dgl.common.arrays import Bools, Ints, offsets
from ea_dgl.common.sorted_keys import equal_keys, is_among
from ea_dgl.scoring.pairs import pair_keys
from ea_dgl.train.graphs import KnowledgeGraph

_LEAST_HEAD_COVERAGE = 0.01
_PATHS_AT_ONCE = 2**21


@dataclass(frozen=True, eq=False)
class RuleGraph:
    """A rule is a row (first, second, head): first(x, z) and second(z, y) imply head(x, y)."""

    graph: KnowledgeGraph

    @cached_property
    def no_step(self) -> int:
        return 2 * self.graph.relation_count

    def inverse(self, relations: Ints) -> Ints:
        return (relations + self.no_step // 2) % max(self.no_step, 1)

    def mine(self, confidence: float, support: int) -> Ints:
        """The rules that at least `support` triples bear out, with at least this confidence
        under the partial completeness assumption: only an x with some head(x, .) can refute."""
        rules, supports = self._supported()
        sizes = np.diff(self._starts)[rules[:, 2]]
        common = (supports >= support) & (supports >= _LEAST_HEAD_COVERAGE * sizes)
        rules, supports = rules[common], supports[common]
        allowed = supports / confidence + 1e-9
        sure: Ints = rules[np.fromiter(map(self._predicts_at_most, rules, allowed), bool)]
        return sure

    def ground(self, rules: Ints) -> Ints:
        """Each way in which a rule implies a triple that the graph lacks, as triples of shape
        (groundings, 3, 3): two premises, which may be the same, and the conclusion.

        A rule with more paths than the graph has triples is left out: it only joins all the
        neighbours of some hub.
        """
        found = [np.empty((0, 3, 3), np.int64)]
        for first, second, head in rules:
            starts, middles = self._pairs(first)
            if self._fan_out(second, middles).sum() > len(self.graph.triples):
                continue
            x, z, y = self._extend(starts, middles, second)
            new = (x != y) & ~is_among(pair_keys(*self._pairs(head)), pair_keys(x, y))
            x, z, y = x[new], z[new], y[new]
            premise = self._triples(x, first, z)
            other = premise if second == self.no_step else self._triples(z, second, y)
            found.append(np.stack([premise, other, self._triples(x, head, y)], axis=1))
        return np.concatenate(found)

    @cached_property
    def _steps(self) -> Ints:
        """Rows of start, relation and end, inverses included, sorted by relation, start, end."""
        forward = self.graph.triples[self.graph.triples[:, 0] != self.graph.triples[:, 2]]
        steps = np.concatenate([forward, forward[:, ::-1] + [0, self.no_step // 2, 0]])
        return steps[np.lexsort(steps.T[[2, 0, 1]])].astype(np.int64)

    @cached_property
    def _starts(self) -> Ints:
        return offsets(self._steps[:, 1], self.no_step)

    def _pairs(self, relation: int) -> tuple[Ints, Ints]:
        steps = self._steps[self._starts[relation] : self._starts[relation + 1]]
        return steps[:, 0], steps[:, 2]

    def _triples(self, starts: Ints, relation: int, ends: Ints) -> Ints:
        is_inverse, plain = divmod(relation, self.no_step // 2)
        heads, tails = (ends, starts) if is_inverse else (starts, ends)
        return np.stack([heads, np.full_like(heads, plain), tails], axis=1)

    def _fan_out(self, relation: int, entities: Ints) -> Ints:
        if relation == self.no_step:
            return np.ones_like(entities)
        starts = self._pairs(relation)[0]
        return np.searchsorted(starts, entities, side="right") - np.searchsorted(starts, entities)

    def _extend(self, starts: Ints, middles: Ints, relation: int) -> tuple[Ints, Ints, Ints]:
        if relation == self.no_step:
            return starts, middles, middles
        sources, ends = self._pairs(relation)
        path, step = equal_keys(sources, middles)
        return starts[path], middles[path], ends[step]

    def _predicts_at_most(self, rule: Ints, allowed: float) -> bool:
        """Whether the body joins so few distinct pairs whose x has the head relation."""
        first, second, head = rule
        starts, middles = self._pairs(first)
        known = is_among(self._pairs(head)[0], starts)
        starts, middles = starts[known], middles[known]
        # One middle per start gives a lower bound, which spares listing the paths through hubs.
        firsts = np.flatnonzero(np.diff(starts, prepend=-1))
        if (np.maximum.reduceat(self._fan_out(second, middles), firsts) - 1).sum() > allowed:
            return False
        x, _, y = self._extend(starts, middles, second)
        return len(np.unique(pair_keys(x, y)[x != y])) <= allowed

    def _supported(self) -> tuple[Ints, Ints]:
        """Every rule that some triple bears out, and how many do."""
        steps = self._steps[np.lexsort(self._steps.T[[2, 0]])]
        keys, degrees = pair_keys(steps[:, 0], steps[:, 2]), np.bincount(steps[:, 0])
        heads = steps[self._is_head[steps[:, 1]]]
        work = np.minimum(degrees[heads[:, 0]], degrees[heads[:, 2]]).cumsum()
        cuts = np.flatnonzero(np.diff(work // _PATHS_AT_ONCE)) + 1
        width, found = self.no_step + 1, []
        for part in np.split(heads, cuts):
            x, head, y = part.T
            # Triangles are sought from the end with fewer neighbours.
            turned = degrees[y] < degrees[x]
            triple, near = equal_keys(steps[:, 0], np.where(turned, y, x))
            path, far = equal_keys(keys, pair_keys(steps[near, 2], np.where(turned, x, y)[triple]))
            triple, one, two = triple[path], steps[near[path], 1], steps[far, 1]
            first = np.where(turned[triple], self.inverse(two), one)
            second = np.where(turned[triple], self.inverse(one), two)
            twin, parallel = equal_keys(keys, pair_keys(x, y))
            alone = steps[parallel, 1]
            bodies = [first * width + second, (alone * width + self.no_step)[alone != head[twin]]]
            triple = np.concatenate([triple, twin[alone != head[twin]]])
            triple, body = np.divmod(
                np.unique(triple * width**2 + np.concatenate(bodies)), width**2
            )
            found.append(body * width + head[triple])
        codes, supports = np.unique(np.concatenate(found), return_counts=True)
        return np.stack(np.unravel_index(codes, (width,) * 3), axis=1), supports

    @cached_property
    def _is_head(self) -> Bools:
        """A rule concludes a relation in the direction in which it is the more functional."""
        distinct = np.unique(pair_keys(self._steps[:, 1], self._steps[:, 0])) >> 32
        forward, backward = np.bincount(distinct, minlength=self.no_step).reshape(2, -1)
        return np.concatenate([forward >= backward, forward < backward])


def transfer(rules: Ints, source: RuleGraph, target: RuleGraph, pairs: Ints) -> Ints:
    """The rules whose relations all have a partner, in the other graph's relations.

    `pairs` has rows of a relation of `source` and one of `target`; either may be an inverse.
    """
    inverted = np.stack([source.inverse(pairs[:, 0]), target.inverse(pairs[:, 1])], axis=1)
    pairs = np.unique(np.concatenate([pairs, inverted, [[source.no_step, target.no_step]]]), axis=0)
    for atom in range(3):
        rule, pair = equal_keys(pairs[:, 0], rules[:, atom])
        rules = rules[rule]
        rules[:, atom] = pairs[pair, 1]
    return rules
