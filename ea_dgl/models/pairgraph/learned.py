"""What `pairgraph` has learned, apart from its beliefs about single pairs."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import partial
from typing import Self

from ea_dgl.common.arrays import Arrays
from ea_dgl.common.workers import on_worker
from ea_dgl.decode.overlap import Overlap
from ea_dgl.models.pairgraph.names import Names
from ea_dgl.models.pairgraph.problem import Problem
from ea_dgl.models.pairgraph.relations import Correspondence
from ea_dgl.models.pairgraph.structure import STRUCTURE_COLUMNS
from ea_dgl.models.pairgraph.structure_scorer import StructureScorer
from ea_dgl.models.pairgraph.type_embeddings import TypeEmbeddings
from ea_dgl.models.pairgraph.value_scorer import ValueScorer


@dataclass(frozen=True)
class Learned:
    """A part is None where the graphs lack what it needs: triples, or values."""

    overlap: Overlap
    discount: float = 1
    """Multiplies the structure's weight."""
    structure: StructureScorer | None = None
    relations: Correspondence | None = None
    types: TypeEmbeddings | None = None
    values: ValueScorer | None = None
    names: Names | None = None

    @classmethod
    def untaught(cls, problem: Problem, features: Mapping[str, Arrays]) -> Self:
        settings = problem.settings
        learned = cls(Overlap(min(problem.shape) / 2, *problem.shape, problem.exclusive))
        if graphs := problem.structure:
            types = TypeEmbeddings(graphs.left, graphs.right, settings)
            learned = replace(
                learned, structure=StructureScorer(STRUCTURE_COLUMNS, settings), types=types
            )
        if problem.values:
            names = on_worker(
                partial(Names, features["cells"], features.get("name_vectors"), problem.shape[0])
            )
            learned = replace(
                learned,
                names=names,
                values=ValueScorer.untaught(problem.values, settings, names.cross_scripts),
            )
        return learned
