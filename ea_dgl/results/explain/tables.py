"""The tables of a finished run, each read when it is first needed."""

from collections.abc import Callable
from functools import cached_property

import polars as pl

from ea_dgl.cache.artifact import Artifact, Summary
from ea_dgl.common.settings import SIDES
from ea_dgl.data_contracts import (
    Links,
    Ranking,
    Rejected,
)
from ea_dgl.results.explain.graph import GraphTables
from ea_dgl.scoring.match_weights import MatchWeights
from ea_dgl.train.exports import read_export


class RunTables:
    def __init__(self, artifact: Callable[[str], Artifact]) -> None:
        """`artifact` finds one of the run's artifacts by name."""
        self._artifact = artifact
        self.graphs = {side: GraphTables(artifact(side).folder) for side in SIDES}

    # Finding an artifact checks all its bytes, and these two are the largest.
    @cached_property
    def _model(self) -> Artifact:
        return self._artifact("model")

    @cached_property
    def _alignment(self) -> Artifact:
        return self._artifact("alignment")

    @cached_property
    def _seeds(self) -> list[Artifact]:
        return [self._artifact("training"), self._artifact("validation")]

    @property
    def decoding(self) -> Summary:
        return self._alignment.summary

    @property
    def scores_are_probabilities(self) -> bool:
        return bool(self.decoding["probabilities"])

    @property
    def min_probability(self) -> float | None:
        """Where the links were cut, if not by their scores."""
        return self.decoding.get("min_probability")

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

    @cached_property
    def match_weights(self) -> MatchWeights | None:
        return MatchWeights.load(self._model.folder)

    def export(self, name: str, *columns: str) -> pl.DataFrame | None:
        """One of the model's own tables, if it wrote one with these columns."""
        return read_export(self._model.folder, name, *columns)
