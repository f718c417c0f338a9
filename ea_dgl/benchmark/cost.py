"""What an artifact took to build. It is kept in the cache, so a cached cell reports the same."""

import re
import sys
import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from typing import Self

from pydantic import BaseModel

from ea_dgl.cache.artifact import Artifact, Summary, Workspace
from ea_dgl.cache.recipe import Recipe
from ea_dgl.cache.store import Store
from ea_dgl.common.digests import digest_json

FORMAT_VERSION = 1


class Cost(BaseModel):
    seconds: float
    cpu_seconds: float
    peak_memory: int
    """The most bytes that the process had resident, libraries included."""
    threads: int

    @classmethod
    def of_steps(cls, steps: Iterable[Self]) -> Self:
        steps = list(steps)
        return cls(
            seconds=round(sum(step.seconds for step in steps), 3),
            cpu_seconds=round(sum(step.cpu_seconds for step in steps), 3),
            peak_memory=max(step.peak_memory for step in steps),
            threads=max(step.threads for step in steps),
        )


@dataclass(frozen=True, kw_only=True)
class _Measurement(Recipe):
    take: Callable[[], Cost]

    def key(self, inputs_digest: str | None = None) -> str:
        # The measured keys hold the version of the measured code. No other should retrain a model.
        return digest_json([FORMAT_VERSION, self.arguments])[:32]

    def run(self, work: Workspace) -> Summary:
        return self.take().model_dump()


class Meter:
    """Obtains artifacts with their costs. Its process must do nothing else of any size."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._keys: list[str] = []
        self.costs: list[Cost] = []

    def obtain(self, recipe: Recipe, rebuild: bool) -> tuple[Artifact, bool]:
        """An artifact whose cost is not on record is built again, cached or not."""
        # A process's peak covers all that it did before, so that is part of the key.
        self._keys.append(recipe.key())
        measurement = _Measurement(
            "cost", "", {"of": [*self._keys]}, take=lambda: self._measure(recipe)
        )
        record, on_record = self._store.obtain(measurement, rebuild=rebuild)
        self.costs.append(Cost.model_validate(record.summary))
        artifact, cached = self._store.obtain(recipe)
        return artifact, cached and on_record

    def _measure(self, recipe: Recipe) -> Cost:
        from ea_dgl.benchmark.compile_clock import compile_clock

        for module in (recipe.function.partition(":")[0], *recipe.other_code):
            import_module(module)
        start = time.process_time()
        with compile_clock() as compiling:
            # A resumed training would be timed from its checkpoint.
            artifact, _ = self._store.obtain(recipe, rebuild=True, resume=False)
        # Training always loads torch. The other steps are spared the wait.
        torch = sys.modules.get("torch")
        return Cost(
            seconds=max(artifact.manifest.seconds - compiling.seconds, 0),
            cpu_seconds=time.process_time() - start - compiling.cpu_seconds,
            peak_memory=peak_memory(),
            threads=torch.get_num_threads() if torch else 1,
        )


def peak_memory() -> int:
    if sys.platform == "linux":
        # Linux's getrusage would count the parent's peak too.
        status = Path("/proc/self/status").read_text()
        return 1024 * int(re.findall(r"VmHWM:\s*(\d+)", status)[0])
    import resource

    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
