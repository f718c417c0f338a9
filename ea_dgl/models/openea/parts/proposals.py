"""How probable each added link was when it was proposed.

Training then draws its ends together, whether it is right or wrong. So the final scores say nothing
more of it, unless the link can be taken back.
"""

import numpy as np
import torch
from torch import Tensor, nn

from ea_dgl.common.arrays import Arrays, Ints
from ea_dgl.decode.calibration.calibrate import calibrated
from ea_dgl.decode.calibration.contest import RIVALS
from ea_dgl.decode.calibration.neighbours import Neighbours
from ea_dgl.nn.tensors import to_array
from ea_dgl.scoring.pairs import ScoredPairs
from ea_dgl.scoring.similarity import nearest_both_ways
from ea_dgl.train.graphs import GraphPair


class Proposals(nn.Module):
    links: Tensor
    """Each end is numbered within its side."""
    probabilities: Tensor

    def __init__(self, graphs: GraphPair) -> None:
        super().__init__()
        self._graphs = graphs
        self.register_buffer("links", torch.zeros(0, 2, dtype=torch.long))
        self.register_buffer("probabilities", torch.zeros(0))

    def weigh(
        self, new: ScoredPairs, sides: tuple[Tensor, Tensor], free: list[Tensor], known: Ints
    ) -> None:
        """The `new` links were chosen by these vectors, among each side's `free` entities."""
        found = nearest_both_ways(sides[0][free[0]], sides[1][free[1]], RIVALS, "cosine")
        near, (ours, theirs) = found[0].pairs_with(found[1]), map(to_array, free)
        pairs = ScoredPairs(ours[near.left], theirs[near.right], near.score)
        left, right = self._graphs.left, self._graphs.right
        counts = left.entity_count, right.entity_count
        chances = calibrated(pairs, Neighbours.of(left.triples, right.triples, counts, known))
        own = pairs.rescored(chances).lookup(new.left, new.right, 0)
        links = self.links.new_tensor(np.stack([new.left, new.right], axis=1))
        self.links = torch.cat([self.links, links])
        self.probabilities = torch.cat([self.probabilities, self.probabilities.new_tensor(own)])

    def export(self) -> dict[str, Arrays]:
        left, right = to_array(self.links).T
        table = {
            "left_entity:left": left,
            "right_entity:right": right,
            "probability": to_array(self.probabilities),
        }
        return {"proposed_links": table} if len(left) else {}
