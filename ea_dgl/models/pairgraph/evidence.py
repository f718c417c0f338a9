"""What the shared and the missing neighbours say of each candidate pair."""

import numpy as np

from ea_dgl.common.arrays import Floats, Ints
from ea_dgl.common.settings import SIDES
from ea_dgl.common.sparse import row_dots
from ea_dgl.common.workers import spread
from ea_dgl.models.pairgraph.anchors import Anchors, find_pair_edges
from ea_dgl.models.pairgraph.cavity import cavity_shares
from ea_dgl.models.pairgraph.expectations import expect
from ea_dgl.models.pairgraph.indexed_graph import IndexedGraph
from ea_dgl.models.pairgraph.messages import MESSAGES, SUPPORT, sum_messages, write_messages
from ea_dgl.models.pairgraph.relations import Correspondence
from ea_dgl.models.pairgraph.tuning import PairGraphSettings

type Columns = dict[str, Floats]
"""Evidence by name, with one entry per pair."""

NEIGHBOUR_COLUMNS = (
    *SUPPORT,
    "total",
    "any",
    *(f"{side}_{name}" for side in SIDES for name in ("share", "aligned", "missing", "conflict")),
)


class Neighbours:
    """The evidence of one round's anchors."""

    def __init__(
        self,
        left: IndexedGraph,
        right: IndexedGraph,
        anchors: Anchors,
        found: Correspondence,
        settings: PairGraphSettings,
    ) -> None:
        self._left, self._right, self._anchors = left, right, anchors
        self._agreement, prior = found.agreement, settings.prior_links
        shares = cavity_shares(left, right, anchors, found.agreement, settings.cavity_slope)
        self._expected = spread(
            lambda: expect(left, anchors.left, anchors.belief, shares[0], found.left, prior),
            lambda: expect(right, anchors.right, anchors.belief, shares[1], found.right, prior),
        )

    def of(self, left: Ints, right: Ints) -> Columns:
        sums = self._pass_messages(left, right)
        columns = {name: np.log1p(sums[name]) for name in SUPPORT}
        columns["odds"] /= 4
        columns["any"] = np.minimum(sums["shared"], 1)
        columns["total"] = np.minimum(sums["surprise"], 40) / 4
        for at, (side, entities) in enumerate(zip(SIDES, (left, right), strict=True)):
            aligned = self._expected[at].aligned[entities]
            missing = self._expected[at].absence[entities] - sums[f"{side}_present"]
            conflict = self._at_stake(at, left, right) - sums[f"{side}_agreed"]
            columns[f"{side}_aligned"] = np.log1p(aligned)
            columns[f"{side}_share"] = np.minimum(sums["shared"] / (aligned + 0.3), 1.5)
            columns[f"{side}_missing"] = np.log1p(missing.clip(0))
            columns[f"{side}_conflict"] = np.log1p(conflict.clip(0))
        return columns

    def _at_stake(self, side: int, left: Ints, right: Ints) -> Floats:
        """One side's conflict costs, over the relations whose counterpart the other entity has."""
        rows = [self._left.relations_held, self._right.relations_held]
        rows[side] = rows[side]._replace(
            columns=self._expected[side].counterpart,
            values=self._expected[side].conflict,
            width=rows[1 - side].width,
        )
        return row_dots(rows[0], rows[1], left, right)

    def _pass_messages(self, left: Ints, right: Ints) -> Columns:
        anchors, graphs = self._anchors, (self._left.adjacency, self._right.adjacency)
        edges = find_pair_edges(*graphs, anchors, left, right)
        messages = np.empty((len(edges.pair), len(MESSAGES)), np.float32)
        expected = self._expected[0].links, self._expected[1].links
        write_messages(*graphs, anchors, edges, self._agreement, *expected, messages)
        sums = sum_messages(messages, anchors.belief[edges.anchor], edges.pair, len(left))
        return dict(zip(MESSAGES, np.ascontiguousarray(sums.T), strict=True))
