"""The files that hold known links."""

from pathlib import Path

from pydantic import BaseModel

from ea_dgl.formats.input_files import InputFiles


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

    seeds: InputFiles = ()
    gold: InputFiles = ()
    answers: InputFiles = ()
    benchmark: BenchmarkLinks | None = None

    def without_gold(self) -> "LinkFiles":
        """What the training links depend on."""
        return self.model_copy(update={"gold": ()})

    @property
    def has_test_links(self) -> bool:
        return bool(self.gold) or self.benchmark is not None
