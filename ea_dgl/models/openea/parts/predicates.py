"""Which relations, or which attributes, of the two graphs are taken to mean the same."""

import torch
from torch import Tensor, nn

from ea_dgl.common.arrays import Arrays
from ea_dgl.models.openea.parts.joins import swapped
from ea_dgl.models.openea.parts.settings import Composition
from ea_dgl.models.openea.parts.table import Table


class PredicatePairs(nn.Module):
    pairs: Tensor
    spelling: Tensor

    def __init__(self, features: Arrays, kind: str, settings: Composition) -> None:
        super().__init__()
        self.settings = settings
        self.register_buffer("pairs", torch.tensor(features[f"{kind}_pairs"]), persistent=False)
        self.register_buffer("spelling", torch.tensor(features[f"{kind}_similarity"]), False)

    def by_name(self) -> Tensor:
        return self.pairs[self.spelling >= self.settings.predicate_threshold]

    def swapped(self, rows: Tensor, table: Table, epoch: int) -> Tensor:
        """The rows with the other graph's predicate in their middle column. Under soft alignment
        the predicates' vectors count too, once they have been trained for a round."""
        settings, pairs = self.settings, self.by_name()
        if settings.predicate_alignment == "soft" and epoch >= settings.propose_every:
            cosine = torch.cosine_similarity(*table.values()[self.pairs.T])
            similarity = 0.6 * self.spelling + 0.4 * cosine
            drawn = torch.rand_like(similarity) < similarity
            pairs = self.pairs[drawn & (similarity >= settings.predicate_threshold)]
        return swapped(rows, pairs, len(table.weight), columns=(1,))
