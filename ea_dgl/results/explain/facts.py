"""Neighbours and values in one shape, so that the same code compares both.

A fact is a row of `entity`, `property`, `object` and `key`. Two facts say the same thing when
their keys are equal.
"""

from abc import ABC, abstractmethod
from functools import cached_property
from typing import ClassVar

import polars as pl

from ea_dgl.common.settings import SIDES, Side
from ea_dgl.results.explain.tables import RunTables

PROPERTIES = ["left_property", "right_property"]
LEAST_AGREEMENT = 0.1
"""Under this, two properties are not taken to mean the same."""


def sided(facts: pl.DataFrame, side: Side) -> pl.DataFrame:
    """Under column names that can stand beside those of the other side."""
    own = {"property", "object", "reach", "absence"} & set(facts.columns)
    return facts.rename({"entity": side} | {name: f"{side}_{name}" for name in own})


def _best_first(pairs: pl.DataFrame) -> pl.DataFrame:
    order = ["support", "score", *PROPERTIES]
    ordered = pairs.drop_nulls().sort(order, descending=[True, True, False, False])
    return ordered.unique(PROPERTIES, keep="first", maintain_order=True)


class Facts(ABC):
    """One kind of fact in both graphs, and how their properties correspond."""

    kind: ClassVar[str]
    _most_counted: ClassVar[int]

    def __init__(self, run: RunTables) -> None:
        self.run = run

    @cached_property
    def stride(self) -> int:
        """Agreement is counted over one link in this many."""
        facts = sum(
            owners.is_in(self.run.links[side].implode()).sum()
            for side in SIDES
            for owners in self._owners(side)
        )
        return int(facts // self._most_counted) + 1

    @abstractmethod
    def _owners(self, side: Side) -> list[pl.Series]:
        """The entity of each fact."""

    @abstractmethod
    def of(self, side: Side, entities: pl.Series) -> pl.DataFrame:
        """The facts of these entities."""

    @abstractmethod
    def with_reach(self, side: Side, facts: pl.DataFrame) -> pl.DataFrame:
        """Adds `reach`: how many entities of that graph state the same."""

    @abstractmethod
    def _exported(self) -> pl.DataFrame | None:
        """The model's own correspondences, in the shape of `correspondences`."""

    @abstractmethod
    def property_ids(self, side: Side) -> pl.Series:
        """The user's ids of a graph's attributes, or of its relations."""

    @abstractmethod
    def described(self, side: Side) -> dict[str, pl.Expr]:
        """A side's `property`, `inverse`, `value` and `name`, in the user's own words."""

    @cached_property
    def learned(self) -> pl.DataFrame | None:
        return self._exported()

    @cached_property
    def correspondences(self) -> pl.DataFrame:
        """Both properties, their `support` and their agreement as `score`, best supported first."""
        return _best_first(self._counted(self._common) if self.learned is None else self.learned)

    def beyond_chance(self) -> pl.DataFrame:
        """As `correspondences`, with those that the model does not list, such as the names', and
        without those on which unlinked entities agree about as often, such as two yes-no columns.
        """
        listed = self.correspondences.select(*PROPERTIES, "support", "score")
        table = _best_first(
            pl.concat([listed, self._counted(self._common)], how="vertical_relaxed")
        )
        unlinked = self._links.with_columns(pl.col("right").shift()).drop_nulls()
        by_chance = self._counted(self._stated_by_both(unlinked)).select(
            *PROPERTIES, chance="score"
        )
        table = table.join(by_chance, on=PROPERTIES, how="left", maintain_order="left")
        score, chance = pl.col("score"), pl.col("chance").fill_null(0)
        is_telling = (score > 3 * chance) | (score > (1 + chance) / 2)
        return table.filter(is_telling, score >= LEAST_AGREEMENT)

    @cached_property
    def absence(self) -> dict[Side, pl.DataFrame]:
        """By property, the log of the chance that a linked entity's fact is not found at its
        partner. Properties that are never found there say nothing, and are left out."""
        tables = {}
        for side in SIDES:
            fact = self._common.select(side, "key", property=f"{side}_property").unique()
            found = fact.group_by("property").agg(found=pl.len())
            # One imagined fact of each sort keeps a rare property from looking certain.
            chance = (pl.col("facts") - pl.col("found") + 1) / (pl.col("facts") + 2)
            tables[side] = found.join(self._totals[side], on="property").select(
                "property", absence=chance.log()
            )
        return tables

    @cached_property
    def _links(self) -> pl.DataFrame:
        # Indexes follow a hash, so every nth link is a fair sample.
        return self.run.links.select(SIDES).gather_every(self.stride)

    @cached_property
    def _of_linked(self) -> dict[Side, pl.DataFrame]:
        return {side: self.of(side, self._links[side]) for side in SIDES}

    @cached_property
    def _common(self) -> pl.DataFrame:
        """The facts that both ends of a link state."""
        return self._stated_by_both(self._links)

    def _stated_by_both(self, pairs: pl.DataFrame) -> pl.DataFrame:
        left, right = (sided(self._of_linked[side], side) for side in SIDES)
        return pairs.join(left, on="left").join(right, on=["right", "key"])

    @cached_property
    def _totals(self) -> dict[Side, pl.DataFrame]:
        return {s: self._of_linked[s].group_by("property").agg(facts=pl.len()) for s in SIDES}

    def _counted(self, common: pl.DataFrame) -> pl.DataFrame:
        table = common.group_by(PROPERTIES).agg(support=pl.len().cast(pl.Float64))
        for side, totals in self._totals.items():
            sizes = totals.rename({"property": f"{side}_property", "facts": side})
            table = table.join(sizes, on=f"{side}_property")
        # The geometric mean of P(right | left) and P(left | right).
        score = pl.col("support") / (pl.col("left").sqrt() * pl.col("right").sqrt())
        return table.select(*PROPERTIES, "support", score=score.clip(0, 1))
