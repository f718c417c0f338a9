"""Which steps lead from several sources to their clusters.

Each source's duplicates are pooled first, so that the pairs can be matched one to one, by the same
stages as `align`. Every step is a recipe, so a changed source redoes only the steps that read it.
"""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from itertools import combinations
from typing import Protocol

from ea_dgl.cache.artifact import Artifact
from ea_dgl.cache.recipe import Recipe
from ea_dgl.common.errors import InputError
from ea_dgl.common.settings import pick
from ea_dgl.features.settings import FeatureSettings
from ea_dgl.pipeline.chain import feature_recipe, graph_recipe, train_recipe
from ea_dgl.pipeline.plan import Plan
from ea_dgl.stages.linkage.unit import Compared, Unit

type Obtain = Callable[[Recipe], Artifact]

MOST_FOR_ALL_PAIRS = 5
"""More sources are joined two at a time, so that the work follows the number of entities."""
_OWN_PAIR = 0.2
"""Beside the two runs against all the other sources, the share of a pair's own run."""


class Each(Protocol):
    def __call__[Value](self, steps: Mapping[str, Callable[[], Value]]) -> dict[str, Value]:
        """Run these steps, none of which needs another."""


class Linkage:
    """Call `duplicates`, `pairs` and `cluster`, in that order."""

    def __init__(
        self,
        sources: Mapping[str, Artifact],
        known: Artifact,
        duplicates: Mapping[str, bool],
        plan: Plan,
    ) -> None:
        # By name, so that the order in which they were given changes nothing.
        self._sources = dict(sorted(sources.items()))
        self._known, self._stated, self._plan = known, dict(duplicates), plan
        self._units: list[Unit] = []
        self._compared: list[Compared] = []
        self._groupings: dict[tuple[str, ...], Artifact] = {}
        self._skipped: list[str] = []

    def duplicates(self, obtain: Obtain, each: Each) -> None:
        steps = {name: partial(self._without_duplicates, obtain, name) for name in self._sources}
        self._units = self._noted(each(steps))

    def pairs(self, obtain: Obtain, each: Each) -> None:
        units, compared = self._units, 0
        while len(self._sources) > MOST_FOR_ALL_PAIRS and len(units) > 2:
            twos = list(zip(units[::2], units[1::2], strict=False))
            found = self._compare_all(obtain, each, twos)
            steps = {
                _name(*two): partial(self._joined, obtain, two, [s for s in found if s.left in two])
                for two in twos
            }
            units = units[2 * len(twos) :] + self._noted(each(steps))
            compared += len(found)
        self._units = units
        self._compared = self._compare_all(obtain, each, list(combinations(units, 2)))
        if len(units) > 1 and not compared + len(self._compared):
            raise InputError(
                "There is nothing to start from: no seeds, and no two sources with names or "
                "values. Give known clusters with --seeds."
            )
        graphs = sum(source.summary["triples"] > 0 for source in self._sources.values())
        if len(units) > 2 and graphs > 2:
            self._compare_with_the_rest(obtain, each)

    def cluster(self, obtain: Obtain, each: Each) -> Artifact:
        groupings = list(self._groupings.values())
        if len(self._units) > 1:
            groupings.append(self._group(obtain, "cluster", self._units, self._compared))
        arguments = {"groupings": groupings, "stated": self._stated, "unmatched": self._skipped}
        return obtain(Recipe("cluster", "ea_dgl.stages.linkage.finish:finish", arguments))

    def _without_duplicates(self, obtain: Obtain, name: str) -> Unit:
        source, stated = self._sources[name], self._stated.get(name)
        unit, compared = Unit((name,), source), []
        if stated is not False and _has_values(source):
            function = "ea_dgl.stages.linkage.duplicates:score_duplicates"
            scores = obtain(
                Recipe("duplicates", function, {"source": source, "stated": bool(stated)})
            )
            compared = [Compared(unit, unit, scores)] if scores.summary["pairs"] else []
        grouping = self._group(obtain, "duplicates", [unit], compared)
        if grouping.summary["joined"] and len(self._sources) > 1:
            return self._pooled(obtain, "duplicates", unit.sources, grouping)
        return unit._replace(grouping=grouping)

    def _joined(self, obtain: Obtain, units: Sequence[Unit], compared: list[Compared]) -> Unit:
        grouping = self._group(obtain, "pairs", units, compared)
        return self._pooled(obtain, "pairs", _sources_of(units), grouping)

    def _compare_with_the_rest(self, obtain: Obtain, each: Each) -> None:
        """Two graphs may share few neighbours of an entity that the others know well. So each is
        matched again, against all the others pooled."""
        units = self._units
        draft = self._group(obtain, "pairs", units, self._compared, draft=True)

        def against_the_rest(unit: Unit) -> Compared | None:
            others = _sources_of([other for other in units if other is not unit])
            return self._compare(obtain, unit, self._pooled(obtain, "pairs", others, draft))

        found = each({f"{unit.name} + the rest": partial(against_the_rest, unit) for unit in units})
        self._compared = [
            *(step._replace(weight=_OWN_PAIR) for step in self._compared),
            *(step._replace(weight=(1 - _OWN_PAIR) / 2) for step in found.values() if step),
        ]

    def _compare_all(
        self, obtain: Obtain, each: Each, pairs: Sequence[tuple[Unit, Unit]]
    ) -> list[Compared]:
        steps = {_name(*pair): partial(self._compare, obtain, *pair) for pair in pairs}
        found = each(steps) if steps else {}
        self._skipped += [name for name in steps if not found[name]]
        return [step for name in steps if (step := found[name])]

    def _compare(self, obtain: Obtain, left: Unit, right: Unit) -> Compared | None:
        plan, graphs = self._plan, (left.graph, right.graph)
        known = {"left": left, "right": right, "known": self._known}
        settings = pick(FeatureSettings, plan.stage_settings)
        recipes = {
            "training": Recipe("pairs", "ea_dgl.stages.linkage.known:links_between", known),
            "validation": Recipe("pairs", "ea_dgl.stages.linkage.known:no_links", {}),
            "graph": graph_recipe(*graphs),
            **{kind: feature_recipe(kind, *graphs, settings) for kind in plan.features},
        }
        made = {name: obtain(recipe) for name, recipe in recipes.items()}
        if not made["training"].summary["links"] and not made["cells"].summary["shapes"]:
            return None
        made |= {"left": left.graph, "right": right.graph}
        return Compared(left, right, obtain(train_recipe(plan, made, "cpu")))

    def _group(
        self,
        obtain: Obtain,
        stage: str,
        units: Sequence[Unit],
        compared: list[Compared],
        *,
        draft: bool = False,
    ) -> Artifact:
        arguments = {"units": units, "compared": compared, "known": self._known, "draft": draft}
        return obtain(Recipe(stage, "ea_dgl.stages.linkage.group:group", arguments))

    def _pooled(
        self, obtain: Obtain, stage: str, names: tuple[str, ...], grouping: Artifact
    ) -> Unit:
        arguments = {"sources": {name: self._sources[name] for name in names}, "grouping": grouping}
        graph = obtain(Recipe(stage, "ea_dgl.stages.linkage.finish:pool", arguments))
        return Unit(names, graph, grouping)

    def _noted(self, units: Mapping[str, Unit]) -> list[Unit]:
        ordered = sorted(units.values(), key=lambda unit: unit.sources)
        self._groupings |= {unit.sources: unit.grouping for unit in ordered if unit.grouping}
        return ordered


def _name(left: Unit, right: Unit) -> str:
    return f"{left.name} + {right.name}"


def _sources_of(units: Sequence[Unit]) -> tuple[str, ...]:
    return tuple(sorted(name for unit in units for name in unit.sources))


def _has_values(source: Artifact) -> bool:
    return bool(source.summary["named_entities"] or source.summary["attribute_values"])
