"""How a stage comes by its artifacts."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Protocol

from ea_dgl.cache.artifact import Artifact, Progress
from ea_dgl.cache.recipe import Recipe
from ea_dgl.cache.store import Store
from ea_dgl.common.threads import side_by_side

type Outcome = tuple[Artifact, bool]
"""An artifact, and whether it was cached."""


class Obtain(Protocol):
    def __call__(self, recipe: Recipe, *, rebuild: bool) -> Outcome: ...


class RunStep(Protocol):
    def __call__[Value](self, name: str, work: Callable[[], tuple[Value, bool]], /) -> Value:
        """Runs `work`, which gives its value and whether that was cached."""


def directly[Value](_name: str, work: Callable[[], tuple[Value, bool]], /) -> Value:
    return work()[0]


@dataclass(frozen=True)
class Maker:
    store: Store
    rebuild: bool
    progress: Progress
    one_by_one: Obtain | None
    run_step: RunStep

    def obtain(self, recipe: Recipe) -> Outcome:
        if self.one_by_one:
            return self.one_by_one(recipe, rebuild=self.rebuild)
        return self.store.obtain(recipe, rebuild=self.rebuild, progress=self.progress)

    def obtain_all(self, recipes: Mapping[str, Recipe]) -> dict[str, Outcome]:
        calls = [partial(self.obtain, recipe) for recipe in recipes.values()]
        obtained = [call() for call in calls] if self.one_by_one else side_by_side(*calls)
        return dict(zip(recipes, obtained, strict=True))
