"""The graph that the message-passing primitives run on."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import dgl
import torch
from torch import Tensor

from ea_dgl.common.arrays import Ints


@dataclass(frozen=True, eq=False)
class Edges:
    """Edges from `source_count` sources to `target_count` targets. Parallel edges count twice.

    Values per edge always follow the order of `sources` and `targets`. Any order works, and
    edges that come sorted by target are not sorted again.
    """

    sources: Tensor
    targets: Tensor
    source_count: int
    target_count: int

    @classmethod
    def of(
        cls,
        sources: Ints | Tensor,
        targets: Ints | Tensor,
        source_count: int,
        target_count: int,
        device: str | torch.device | None = None,
    ) -> Self:
        ends = (torch.as_tensor(end, device=device).long() for end in (sources, targets))
        start, end = (end.contiguous() for end in ends)
        return cls(start, end, int(source_count), int(target_count))

    @classmethod
    def from_table(cls, sources: Tensor, source_count: int) -> Self:
        """Target i has the sources in row i of a table of shape (targets, width)."""
        rows = torch.arange(len(sources), device=sources.device)
        targets = rows.repeat_interleave(sources.shape[1])
        return cls.of(sources.flatten(), targets, source_count, len(sources))

    def __len__(self) -> int:
        return len(self.sources)

    def joined(self, other: "Edges") -> "Edges":
        """These edges and then the other's, between the same nodes."""
        ends = torch.cat([self.sources, other.sources]), torch.cat([self.targets, other.targets])
        return Edges(*ends, self.source_count, self.target_count)

    def into(self, targets: Tensor) -> tuple["Edges", Tensor]:
        """The edges into these targets, which are renumbered in their order, and the position of
        each such edge here. A loss on few rows need not compute the others."""
        counts = self.in_degrees[targets]
        rows = torch.repeat_interleave(counts)
        shifts = self.starts[targets] - counts.cumsum(0) + counts
        positions = torch.arange(len(rows), device=rows.device) + shifts[rows]
        positions = positions if self._order is None else self._order[positions]
        return Edges(self.sources[positions], rows, self.source_count, len(targets)), positions

    @cached_property
    def reversed(self) -> "Edges":
        return Edges(self.targets, self.sources, self.target_count, self.source_count)

    @cached_property
    def in_degrees(self) -> Tensor:
        return torch.bincount(self.targets, minlength=self.target_count)

    @cached_property
    def starts(self) -> Tensor:
        """Where each target's edges start once sorted, and where the last one's end."""
        return torch.nn.functional.pad(self.in_degrees.cumsum(0), (1, 0))

    @cached_property
    def sorted_sources(self) -> Tensor:
        return self.sort(self.sources)

    @cached_property
    def graph(self) -> dgl.DGLGraph:
        """For DGL's kernels, with the edges sorted by target."""
        ids = torch.arange(len(self), device=self.sources.device)
        layout = ("csc", (self.starts, self.sorted_sources, ids))
        return dgl.create_block(layout, self.source_count, self.target_count)

    def sort(self, values: Tensor) -> Tensor:
        """Values per edge, sorted by target."""
        return values if self._order is None else values.index_select(0, self._order)

    def unsort(self, values: Tensor) -> Tensor:
        if self._order is None:
            return values
        return torch.empty_like(values).index_copy(0, self._order, values)

    @cached_property
    def _order(self) -> Tensor | None:
        is_sorted = bool((self.targets[1:] >= self.targets[:-1]).all())
        return None if is_sorted else torch.argsort(self.targets, stable=True)
