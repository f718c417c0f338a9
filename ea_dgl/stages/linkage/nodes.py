"""The entities of several units, numbered one after another."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from ea_dgl.common.arrays import Ints
from ea_dgl.common.sorted_keys import equal_keys
from ea_dgl.stages.linkage.members import leaders, members_of
from ea_dgl.stages.linkage.unit import Unit


class Nodes:
    def __init__(self, units: Sequence[Unit]) -> None:
        sizes = [unit.graph.summary["entities"] for unit in units]
        self.count, starts = sum(sizes), np.cumsum([0, *sizes]).tolist()
        self.unit = np.repeat(np.arange(len(units)), sizes)
        self._starts = {unit.sources: start for unit, start in zip(units, starts, strict=False)}
        self.members = pl.concat(
            members_of(unit).with_columns(pl.col("group") + self._starts[unit.sources])
            for unit in units
        )
        """Rows of `Groups`, where `group` is the node."""
        self.leaders = leaders(self.members)

    def behind(self, unit: Unit, entities: Ints) -> tuple[Ints, Ints]:
        """Places in `entities`, each with a node that it stands for. An entity of a unit that was
        pooled from these ones stands for several."""
        if unit.sources in self._starts:
            return np.arange(len(entities)), entities + self._starts[unit.sources]
        nodes = self.leaders.select("source", "entity", node="group")
        pooled = members_of(unit).join(nodes, on=["source", "entity"]).sort("group", "node")
        place, row = equal_keys(pooled["group"].to_numpy(), entities)
        return place, pooled["node"].to_numpy()[row]

    def first_behind(self, unit: Unit, entities: Ints) -> Ints:
        place, nodes = self.behind(unit, entities)
        return nodes[np.diff(place, prepend=-1) > 0]
