"""What a model declares, is given and hands back."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, ClassVar, Literal

import numpy as np

from ea_dgl.cache.artifact import Progress, Summary
from ea_dgl.common.arrays import Arrays, Ints
from ea_dgl.common.settings import ModelSettings
from ea_dgl.scoring.match_weights import MatchWeights
from ea_dgl.scoring.pairs import ScoredPairs, pair_keys
from ea_dgl.scoring.scorer import Scorer
from ea_dgl.train.earlier import Earlier
from ea_dgl.train.graphs import GraphPair

Need = Literal["seeds", "names", "attributes"]


@dataclass(frozen=True)
class Task:
    """All that a model may learn from. There is no place here for test links.

    Links have shape (links, 2): a left and a right entity, each numbered within its side.
    """

    graphs: GraphPair
    features: Mapping[str, Arrays]
    seeds: Ints
    validation: Ints
    """Only for choosing when to stop and among settings."""
    rejected: Ints
    device: str = "cpu"
    checkpoints: Path | None = None
    """A folder that outlives a crash, to resume from. It may not exist yet."""
    confirmed: Ints = field(default_factory=lambda: np.zeros((0, 2), np.int64))
    """Those of the seeds that the user gave as answers, and that may not be doubted."""
    progress: Progress = field(default=lambda done, total: None)

    def unseeded(self) -> tuple[Ints, Ints]:
        """The left entities that have no seed, and the right ones."""
        left, right = (
            np.arange(side.entity_count) for side in (self.graphs.left, self.graphs.right)
        )
        return np.setdiff1d(left, self.seeds[:, 0]), np.setdiff1d(right, self.seeds[:, 1])

    def undecided(self, pairs: ScoredPairs) -> ScoredPairs:
        """Without the pairs that were rejected, or that have a seed at either end."""
        taken = np.isin(pairs.left, self.seeds[:, 0]) | np.isin(pairs.right, self.seeds[:, 1])
        return pairs.where(~taken & ~np.isin(pairs.keys, pair_keys(*self.rejected.T)))


@dataclass(frozen=True)
class Trained:
    scorer: Scorer
    history: list[dict[str, float]] = field(default_factory=list)
    """One row per epoch or round: its `step`, and the curves' values there."""
    exports: dict[str, Arrays] = field(default_factory=dict)
    """Tables for the output folder, by name. See exports.py for the columns."""
    summary: Summary = field(default_factory=dict)
    match_weights: MatchWeights | None = None
    """The parts of its log-odds. Without them, `explain` weighs the evidence afterwards."""


class Model[OwnSettings: ModelSettings](ABC):
    """An aligner. A module in the models package registers one by naming it `MODEL`."""

    paper: ClassVar[str]
    settings_type: ClassVar[type[ModelSettings]]
    scorer_type: ClassVar[type[Scorer]]
    decoder: ClassVar[str]
    needs: ClassVar[tuple[Need, ...]] = ()
    needs_in_words: ClassVar[str] = "seeds, names or values"
    """Shown in place of empty `needs`, for a model that can start from one input or another."""
    features: ClassVar[tuple[str, ...]] = ()
    """The modules of the features package whose arrays it reads."""
    index_type: ClassVar[type] = np.int64
    """Of the graphs' arrays. PyTorch wants 64 bits, and 32 take half the memory."""
    stage_defaults: ClassVar[Mapping[str, Any]] = {}
    """Its paper's values for settings of the other stages."""

    def __init__(self, settings: OwnSettings) -> None:
        self.settings = settings

    @classmethod
    def features_for(cls, stage_settings: Mapping[str, Any]) -> tuple[str, ...]:
        """`features`, for a model whose choice of them follows the settings."""
        return cls.features

    @abstractmethod
    def fit(self, task: Task) -> Trained: ...

    def update(self, task: Task, earlier: Earlier) -> Trained | None:
        """`fit`, but starting from an earlier result. None if it cannot."""
        return None
