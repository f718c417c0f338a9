"""The heterograph's layout, and the plain view of it that models read."""

import errno
import os
from dataclasses import dataclass
from pathlib import Path

import dgl
import numpy as np
import torch

from ea_dgl.common.arrays import Ints
from ea_dgl.common.settings import SIDES, Side

GRAPH_FILE = "graph.dgl"


@dataclass(frozen=True)
class KnowledgeGraph:
    """One side. Entities, relations and attributes are each numbered from 0."""

    entity_count: int
    triples: Ints
    """Shape (triples, 3): head, relation, tail."""
    attributes: Ints
    """Shape (values, 3): entity, attribute, literal. Both sides share the literals."""

    @property
    def relation_count(self) -> int:
        return int(self.triples[:, 1].max(initial=-1)) + 1

    @property
    def attribute_count(self) -> int:
        return int(self.attributes[:, 1].max(initial=-1)) + 1


@dataclass(frozen=True)
class GraphPair:
    left: KnowledgeGraph
    right: KnowledgeGraph
    literal_count: int

    def to_heterograph(self) -> dgl.DGLGraph:
        """Four edge types, with the relation as edge data: one type per relation is too slow."""
        edges: dict[tuple[str, str, str], torch.Tensor] = {}
        for side, graph in zip(SIDES, (self.left, self.right), strict=True):
            edges[side, f"{side}_triple", side] = _columns(graph.triples)
            edges[side, f"{side}_attribute", "literal"] = _columns(graph.attributes)
        heterograph = dgl.heterograph(
            {kind: (rows[0], rows[2]) for kind, rows in edges.items()},
            {
                "left": self.left.entity_count,
                "right": self.right.entity_count,
                "literal": self.literal_count,
            },
        )
        for kind, rows in edges.items():
            heterograph.edges[kind].data["relation"] = rows[1]
        return heterograph

    @classmethod
    def from_heterograph(
        cls, heterograph: dgl.DGLGraph, index_type: type = np.int64
    ) -> "GraphPair":
        def rows(kind: str) -> Ints:
            sources, targets = heterograph.edges(etype=kind)
            relations = heterograph.edges[kind].data.get("relation", sources)
            return np.stack(
                [sources.numpy(), relations.numpy(), targets.numpy()], axis=1, dtype=index_type
            )

        def view(side: Side) -> KnowledgeGraph:
            count = heterograph.num_nodes(side)
            return KnowledgeGraph(count, rows(f"{side}_triple"), rows(f"{side}_attribute"))

        return cls(view("left"), view("right"), heterograph.num_nodes("literal"))


def _columns(rows: Ints) -> torch.Tensor:
    return torch.from_numpy(np.array(rows.T, np.int64, order="C"))


def save_heterograph(heterograph: dgl.DGLGraph, folder: Path) -> None:
    path = folder / GRAPH_FILE
    dgl.save_graphs(str(path), [heterograph])
    # DGL pads its 32-byte header to 4 kB with uninitialised memory, so equal graphs would differ.
    with path.open("r+b") as file:
        file.seek(32)
        file.write(bytes(4096 - 32))
    # DGL ignores a failed last write.
    try:
        load_heterograph(folder)
    except dgl.DGLError as error:
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC), str(path)) from error


def load_heterograph(folder: Path) -> dgl.DGLGraph:
    return dgl.load_graphs(str(folder / GRAPH_FILE))[0][0]
