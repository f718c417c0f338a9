"""The links that training adds to the seeds, and the record of them."""

import numpy as np
import torch
from torch import Tensor, nn

from ea_dgl.common.arrays import Arrays
from ea_dgl.decode.calibration.contest import RIVALS
from ea_dgl.decode.decoders import assignment
from ea_dgl.decode.settings import DecodeSettings
from ea_dgl.nn.tensors import to_array
from ea_dgl.scoring.pairs import ScoredPairs
from ea_dgl.scoring.similarity import nearest, nearest_both_ways, paired_similarity
from ea_dgl.train.joint import JointGraph
from ea_dgl.train.model import Task
from ea_dgl.train.proposals import Proposals

_CANDIDATES = 5


class AddedLinks(nn.Module):
    links: Tensor
    """In the joint numbering. No entity is in two of them, or in one and a seed."""
    scores: Tensor
    record: Tensor
    """Rows of an epoch and a link that was in force from then on."""

    def __init__(self, task: Task, graph: JointGraph) -> None:
        super().__init__()
        self.task, self.graph = task, graph
        self.proposals = Proposals(task.graphs)
        self.register_buffer("links", torch.zeros(0, 2, dtype=torch.long))
        self.register_buffer("scores", torch.zeros(0))
        self.register_buffer("record", torch.zeros(0, 3, dtype=torch.long))

    def propose(self, vectors: Tensor, threshold: float, *, editing: bool) -> None:
        """Adds the best matching of these unit vectors, of which zeros take no part.

        Without editing, entities that have a link keep it. With editing all are matched anew, and
        an earlier link stays only if no new one claims either of its ends.
        """
        graph = self.graph
        free = vectors.any(dim=1)
        free[graph.links(self.task.seeds).flatten()] = False
        if not editing:
            free[self.links.flatten()] = False
        left, right = open_ends = [side.nonzero()[:, 0] for side in graph.split(free)]
        sides = graph.split(vectors)
        found = nearest(sides[0][left], sides[1][right], _CANDIDATES, "cosine")
        rows, columns = (found.scores >= threshold - 1e-4).nonzero().T
        left, right = left[rows], right[found.partners[rows, columns]]
        # Scored again pair by pair: in a block, rounding depends on position and breaks ties.
        scores = paired_similarity(sides[0][left], sides[1][right], "cosine")
        pairs = ScoredPairs.collect(*map(to_array, (left, right, scores)))
        new = self.matching(pairs, threshold)
        if len(new) and not editing:
            known = np.concatenate([self.task.seeds, to_array(self.links) - [0, graph.left_count]])
            links = np.stack([new.left, new.right], axis=1)
            self.proposals.weigh(links, _near_pairs(sides, open_ends), known)
        self.add(new)

    def matching(self, pairs: ScoredPairs, threshold: float) -> ScoredPairs:
        """The one-to-one pairs of the greatest total score, among those that reach the threshold
        and go against no seed or rejection. A pair that ties with another is left out."""
        pairs = self.task.undecided(pairs.where(pairs.score >= threshold))
        return pairs.where(assignment.decode(pairs, DecodeSettings()).chosen)

    def add(self, pairs: ScoredPairs) -> None:
        links = self.graph.links(np.stack([pairs.left, pairs.right], axis=1)).long()
        kept = ~torch.isin(self.links, links).any(dim=1)
        self.links = torch.cat([self.links[kept], links])
        self.scores = torch.cat([self.scores[kept], self.scores.new_tensor(pairs.score)])

    def note(self, epoch: int) -> None:
        self.record = torch.cat([self.record, nn.functional.pad(self.links, (1, 0), value=epoch)])

    def drawn(self) -> Tensor:
        """Each link with its score as the chance, which on average weights its loss by it."""
        return self.links[torch.rand_like(self.scores) < self.scores]

    def export(self) -> dict[str, Arrays]:
        steps, left, right = to_array(self.record).T
        table = {
            "step": steps,
            "left_entity:left": left,
            "right_entity:right": right - self.graph.left_count,
        }
        return {"added_links": table} | self.proposals.export() if len(steps) else {}


def _near_pairs(sides: tuple[Tensor, Tensor], free: list[Tensor]) -> ScoredPairs:
    """Among each side's `free` entities."""
    forward, reverse = nearest_both_ways(sides[0][free[0]], sides[1][free[1]], RIVALS, "cosine")
    near, (left, right) = forward.pairs_with(reverse), map(to_array, free)
    return ScoredPairs(left[near.left], right[near.right], near.score)
