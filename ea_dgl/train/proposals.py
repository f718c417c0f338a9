"""How probable each link that a model trains itself on was, when the model first proposed it.

Training then draws its ends together, whether it is right or wrong. So the final scores say nothing
more of it.
"""

import numpy as np
import torch
from torch import Tensor, nn

from ea_dgl.common.arrays import Arrays, Ints
from ea_dgl.decode.calibration.calibrate import calibrated
from ea_dgl.decode.calibration.neighbours import Neighbours
from ea_dgl.nn.tensors import to_array
from ea_dgl.scoring.pairs import ScoredPairs, pair_keys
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
        self, links: Ints, candidates: ScoredPairs, known: Ints, names: Arrays | None = None
    ) -> None:
        """The `links` were chosen from among these candidates. One that was proposed before keeps
        its probability."""
        ends = to_array(self.links)
        earlier = ScoredPairs.collect(ends[:, 0], ends[:, 1], to_array(self.probabilities))
        new = links[~np.isin(pair_keys(*links.T), earlier.keys)]
        if not len(new):
            return
        left, right = self._graphs.left, self._graphs.right
        counts = left.entity_count, right.entity_count
        neighbours = Neighbours.of(left.triples, right.triples, counts, known)
        chances = calibrated(candidates, neighbours, names, limits=earlier)
        own = candidates.rescored(chances).lookup(new[:, 0], new[:, 1], 0)
        self.links = torch.cat([self.links, self.links.new_tensor(new)])
        self.probabilities = torch.cat([self.probabilities, self.probabilities.new_tensor(own)])

    def export(self) -> dict[str, Arrays]:
        left, right = to_array(self.links).T
        table = {
            "left_entity:left": left,
            "right_entity:right": right,
            "probability": to_array(self.probabilities),
        }
        return {"proposed_links": table} if len(left) else {}
