"""What a benchmark is asked for: the same fields on the command line, in Python and in the
Prefect UI."""

from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, model_validator

from ea_dgl.common.cluster import Address
from ea_dgl.pipeline.job import StageName

Metric = Literal[
    "all_hits_1",
    "all_hits_5",
    "all_hits_10",
    "all_mrr",
    "test_hits_1",
    "test_hits_5",
    "test_hits_10",
    "test_mrr",
    "precision",
    "recall",
    "f1",
]


class Sweep(BaseModel):
    """One benchmark."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)

    datasets: list[Path] = Field(
        min_length=1, description="Benchmark folders, or run files that name gold links."
    )
    models: list[str] = Field([], description="Names, or `all`. By default, a run file's own.")
    folds: list[Annotated[int, Field(ge=1)]] = Field(
        [], description="Which splits of each benchmark folder."
    )
    random_seeds: list[Annotated[int, Field(ge=0)]] = Field(
        [], description="Each split is run once with each."
    )
    grid: dict[str, list[Any]] = Field(
        {}, description="Values to try, by setting. `decoder` and `threshold` count as settings."
    )
    settings: dict[str, Any] = Field({}, description="Settings that stay fixed.")
    alignments: dict[Annotated[str, Field(min_length=1)], Path] = Field(
        {}, description="Other tools' link files, by name. A path may hold {dataset} and {fold}."
    )
    metric: Metric = Field("all_hits_1", description="Orders the leaderboard, and is plotted.")
    device: Literal["auto", "cpu", "cuda"] | None = Field(None, description="Where to train.")
    rerun: StageName | None = Field(None, description="Redo this stage and those after it.")
    timeout: float | None = Field(None, gt=0, le=1e6, description="Seconds allowed for each cell.")
    scheduler: Address | None = Field(None, description="The address of a Dask scheduler.")
    cache: Path | None = Field(None, description="The cache folder, which all workers share.")
    out: Path | None = Field(None, description="The output folder.")

    def with_paths(self, change: Callable[[Path, str], Path]) -> Self:
        """A copy in which `change`, told a path and its option's name, has replaced each path."""
        update: dict[str, object] = {
            name: change(path.expanduser(), name) for name, path in self if isinstance(path, Path)
        }
        update["datasets"] = [change(path.expanduser(), "datasets") for path in self.datasets]
        update["alignments"] = {
            name: change(path.expanduser(), "alignments") for name, path in self.alignments.items()
        }
        return self.model_copy(update=update)

    @model_validator(mode="after")
    def _each_setting_has_one_source(self) -> Self:
        for key, values in self.grid.items():
            if not values:
                raise ValueError(f"The grid has no values for '{key}'.")
            if key in self.settings:
                raise ValueError(f"'{key}' is both fixed and in the grid.")
        if self.random_seeds and "seed" in self.grid | self.settings:
            raise ValueError("Give either random seeds or the setting 'seed'.")
        return self
