"""The second learner of co-training, which reads what an entity's values say about it."""

from collections.abc import Iterator

import torch
from torch import Tensor, nn

from ea_dgl.common.arrays import Arrays
from ea_dgl.models.openea.parts.part import Epoch, Part, shuffled
from ea_dgl.nn.norm import unit
from ea_dgl.train.losses import in_batch_loss

_HIDDEN, _LINKS_PER_EPOCH, _TEMPERATURE, _READ_AT_ONCE = 32, 256, 0.1, 256


class Descriptions(Part):
    """An attentive GRU over fixed word vectors. It starts as their plain sum, and learns from the
    links how to weight and shift each word in its context."""

    words: Tensor
    """Each entity's words, padded with 0."""
    vectors: Tensor

    def __init__(self, words: Arrays) -> None:
        super().__init__()
        self.register_buffer("words", torch.tensor(words["descriptions"]), persistent=False)
        self.register_buffer("vectors", torch.tensor(words["vectors"]), persistent=False)
        dim = self.vectors.shape[1]
        self.gru = nn.GRU(dim, _HIDDEN, batch_first=True)
        self.attention = nn.Parameter(torch.zeros(_HIDDEN))
        self.shift = nn.Parameter(torch.zeros(_HIDDEN, dim))

    def encode(self, entities: Tensor) -> Tensor:
        """Unit vectors, and zeros for entities without words."""
        words = self.words[entities]
        # Texts of like length go together, so that little padding is read.
        order = (words > 0).sum(1).argsort(stable=True)
        return torch.cat(list(map(self._read, words[order].split(_READ_AT_ONCE))))[order.argsort()]

    def losses(self, epoch: Epoch) -> Iterator[Tensor]:
        described = (self.words[:, 0] > 0)[epoch.links].all(dim=1)
        links = shuffled(epoch.links[described])[:_LINKS_PER_EPOCH]
        for step in range(epoch.steps):
            if step or not len(links):
                yield self.shift.new_zeros(())
            else:
                left, right = self.encode(links.T.flatten()).chunk(2)
                yield len(links) * in_batch_loss(left, right, _TEMPERATURE, len(links))

    def _read(self, words: Tensor) -> Tensor:
        words = words[:, : max(int((words > 0).sum(1).max()), 1)]
        vectors = self.vectors[words]
        states, _ = self.gru(vectors)
        weights = ((states @ self.attention).softmax(dim=1) * (words > 0))[:, None]
        return unit((weights @ vectors + weights @ states @ self.shift)[:, 0])
