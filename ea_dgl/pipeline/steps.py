"""The independent steps of a stage, such as one for each pair of sources."""

from collections.abc import Callable, Mapping
from contextvars import ContextVar
from dataclasses import replace
from functools import partial
from itertools import count

from ea_dgl.cache.artifact import Artifact
from ea_dgl.cache.recipe import Recipe
from ea_dgl.common.threads import side_by_side
from ea_dgl.pipeline.maker import Maker, Outcome

_step: ContextVar[str] = ContextVar("step", default="all")


class Steps:
    """Runs them, and notes what each obtains for the run's record."""

    def __init__(self, stage: str, maker: Maker, *, in_threads: bool) -> None:
        self._stage, self._maker, self._in_threads = stage, maker, in_threads
        self._obtained: dict[str, list[Outcome]] = {}
        self._is_alone = True

    @property
    def outcomes(self) -> dict[str, Outcome]:
        return {
            f"{self._stage} {step} {number}": outcome
            for step, obtained in sorted(self._obtained.items())
            for number, outcome in enumerate(obtained, 1)
        }

    def obtain(self, recipe: Recipe) -> Artifact:
        # Among several steps, progress counts those that are done.
        maker = self._maker if self._is_alone else replace(self._maker, progress=lambda *_: None)
        # The record, and so pruning, finds an artifact by the stage that obtained it.
        outcome = maker.obtain(replace(recipe, stage=self._stage))
        self._obtained.setdefault(_step.get(), []).append(outcome)
        return outcome[0]

    def each[Value](self, steps: Mapping[str, Callable[[], Value]]) -> dict[str, Value]:
        self._is_alone, done = len(steps) < 2, count(1)

        def run(name: str) -> Value:
            value = self._maker.run_step(name, partial(self._noted, name, steps[name]))
            self._maker.progress(next(done), len(steps))
            return value

        calls = [partial(run, name) for name in steps]
        values = side_by_side(*calls) if self._in_threads else [call() for call in calls]
        return dict(zip(steps, values, strict=True))

    def _noted[Value](self, name: str, step: Callable[[], Value]) -> tuple[Value, bool]:
        token = _step.set(name)
        try:
            value = step()
        finally:
            _step.reset(token)
        return value, all(cached for _, cached in self._obtained.get(name, ()))
