"""The files that hold known links."""

from pathlib import Path

from pydantic import BaseModel


class BenchmarkLinks(BaseModel, frozen=True):
    """A benchmark folder's links. `training` is set where the folder has a split of its own."""

    test: Path
    training: Path | None = None
    validation: Path | None = None
    fold: int = 1
    has_folds: bool = False
    """The files are those of `fold`. Otherwise they are fold 1, and the others are drawn."""


class LinkFiles(BaseModel, frozen=True):
    """`seeds` and `gold` each replace that part of a benchmark."""

    seeds: Path | None = None
    gold: Path | None = None
    answers: Path | None = None
    benchmark: BenchmarkLinks | None = None

    def without_gold(self) -> "LinkFiles":
        """What the training links depend on."""
        return self.model_copy(update={"gold": None})

    @property
    def has_test_links(self) -> bool:
        return self.gold is not None or self.benchmark is not None
