"""Step 3: what the shared and the missing neighbours say of each candidate pair."""

from typing import TypeAlias

import numpy as np

from ea_dgl.common.arrays import Floats, Ints
from ea_dgl.common.settings import SIDES
from ea_dgl.common.sparse import row_dots
from ea_dgl.common.threads import side_by_side
from ea_dgl.models.pairgraph.anchors import Anchors, find_meetings
from ea_dgl.models.pairgraph.echoes import own_shares
from ea_dgl.models.pairgraph.expectations import expect
from ea_dgl.models.pairgraph.messages import MESSAGES, SUPPORT, sum_messages, write_messages
from ea_dgl.models.pairgraph.network import Network
from ea_dgl.models.pairgraph.relations import Correspondence

Columns: TypeAlias = dict[str, Floats]
"""Evidence by name, with one entry per pair."""


class Neighbours:
    """The evidence of one round's anchors, in two groups: from entities, and from values."""

    def __init__(
        self, left: Network, right: Network, anchors: Anchors, found: Correspondence
    ) -> None:
        self._left, self._right, self._anchors = left, right, anchors
        self._agreement = found.agreement
        shares = own_shares(left, right, anchors, found.agreement)
        self._expected = side_by_side(
            lambda: expect(left, anchors.left, anchors.belief, shares[0], found.left),
            lambda: expect(right, anchors.right, anchors.belief, shares[1], found.right),
        )
        self._counterparts = (
            found.left.counterpart[left.profile.columns],
            found.right.counterpart[right.profile.columns],
        )
        self._groups = ("neighbours", "values")[: 1 + (left.node_count > left.entity_count)]

    def of(self, left: Ints, right: Ints) -> Columns:
        degrees = np.log1p(self._left.degree[left]), np.log1p(self._right.degree[right])
        columns = {
            "left_degree": degrees[0],
            "right_degree": degrees[1],
            "degree_gap": np.abs(degrees[0] - degrees[1]),
        }
        for group, sums in enumerate(self._pass_messages(left, right)):
            own = {name: np.log1p(sums[name]) for name in SUPPORT}
            own["odds"] /= 4
            own["total"] = np.minimum(sums["surprise"], 40) / 4
            for at, (side, entities) in enumerate(zip(SIDES, (left, right), strict=True)):
                aligned = self._expected[at].aligned[group][entities]
                missing = self._expected[at].absence[group][entities] - sums[f"{side}_present"]
                conflict = self._at_stake(at, group, left, right) - sums[f"{side}_agreed"]
                own[f"{side}_aligned"] = np.log1p(aligned)
                own[f"{side}_share"] = np.minimum(sums["shared"] / (aligned + 0.3), 1.5)
                own[f"{side}_missing"] = np.log1p(missing.clip(0))
                own[f"{side}_conflict"] = np.log1p(conflict.clip(0))
            columns |= {f"{self._groups[group]}.{name}": column for name, column in own.items()}
        return columns

    def _at_stake(self, side: int, group: int, left: Ints, right: Ints) -> Floats:
        """One side's conflict costs, over the relations whose counterpart the other entity has."""
        rows = [self._left.relations_held, self._right.relations_held]
        rows[side] = rows[side]._replace(
            columns=self._counterparts[side],
            values=self._expected[side].conflict[group],
            width=rows[1 - side].width,
        )
        return row_dots(rows[0], rows[1], left, right)

    def _pass_messages(self, left: Ints, right: Ints) -> list[Columns]:
        anchors, groups = self._anchors, len(self._groups)
        graphs = self._left.adjacency, self._right.adjacency
        meetings = find_meetings(*graphs, anchors, left, right)
        messages = np.empty((len(meetings.pair), len(MESSAGES)), np.float32)
        expected = self._expected[0].links, self._expected[1].links
        write_messages(*graphs, anchors, meetings, self._agreement, *expected, messages)
        is_value = anchors.left[meetings.anchor] >= self._left.entity_count
        targets = meetings.pair * groups + is_value
        sums = sum_messages(messages, anchors.belief[meetings.anchor], targets, len(left) * groups)
        by_name = np.ascontiguousarray(sums.reshape(len(left), groups * len(MESSAGES)).T)
        return [dict(zip(MESSAGES, rows, strict=True)) for rows in np.split(by_name, groups)]
