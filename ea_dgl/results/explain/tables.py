"""The tables of a finished run, each read when it is first needed."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import polars as pl

from ea_dgl.cache.artifact import Artifact, Summary
from ea_dgl.common.settings import SIDES
from ea_dgl.data_contracts import (
    AttributeNames,
    Attributes,
    Entities,
    Links,
    Ranking,
    Rejected,
    Relations,
    Triples,
)
from ea_dgl.results.explain.parts import Entity
from ea_dgl.train.exports import read_export


@dataclass(frozen=True)
class GraphTables:
    entities: pl.DataFrame
    relations: pl.DataFrame
    triples: pl.DataFrame
    attribute_names: pl.DataFrame
    attributes: pl.DataFrame

    @classmethod
    def read(cls, folder: Path) -> "GraphTables":
        contracts = (Entities, Relations, Triples, AttributeNames, Attributes)
        return cls(*(contract.read(folder) for contract in contracts))

    def entity(self, index: int) -> Entity:
        return Entity(self.entities["id"][index], self.entities["name"][index])


class RunTables:
    def __init__(self, artifact: Callable[[str], Artifact]) -> None:
        """`artifact` finds one of the run's artifacts by name."""
        self._seeds = [artifact("training"), artifact("validation")]
        self._model, self._alignment = artifact("model"), artifact("alignment")
        self.graphs = {side: GraphTables.read(artifact(side).folder) for side in SIDES}

    @property
    def decoding(self) -> Summary:
        return self._alignment.summary

    @property
    def scores_are_probabilities(self) -> bool:
        return bool(self.decoding["probabilities"])

    @cached_property
    def ranking(self) -> pl.DataFrame:
        return Ranking.read(self._alignment.folder)

    @cached_property
    def rejected(self) -> pl.DataFrame:
        return Rejected.read(self._seeds[0].folder)

    @cached_property
    def links(self) -> pl.DataFrame:
        """Every link: `left`, `right`, `source` (seed, answer or match) and a match's `score`."""
        given = [Links.read(part.folder) for part in self._seeds]
        found = self.ranking.filter("matched").select(*SIDES, "score", source=pl.lit("match"))
        return pl.concat([*given, found], how="diagonal").sort(SIDES)

    def export(self, name: str, *columns: str) -> pl.DataFrame | None:
        """One of the model's own tables, if it wrote one with these columns."""
        return read_export(self._model.folder, name, *columns)
