"""Each entity's listed candidates, scored afresh and with their match weights."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ea_dgl.common.arrays import Floats, Ints
from ea_dgl.common.sorted_keys import is_among
from ea_dgl.models.pairgraph.itemised import itemised
from ea_dgl.models.pairgraph.shortlists import LISTED, Shortlists, places_in_rows
from ea_dgl.models.pairgraph.snapshot import Snapshot
from ea_dgl.scoring.match_weights import MatchWeights
from ea_dgl.scoring.pairs import ScoredPairs

_MOST_ITEMISED, _PLACES_IF_LARGE = 2_000_000, 3
_CHANCE_LEVEL = 1.0
_HOPELESS = -6.0


class Scored(NamedTuple):
    scores: ScoredPairs
    structure_weight: Floats
    weights: MatchWeights

    @classmethod
    def joined(cls, parts: list["Scored"]) -> "Scored":
        """Of parts that have no left entity in common."""
        tables, structure, weights = zip(*parts, strict=True)
        order = np.argsort(np.concatenate([table.left for table in tables]), kind="stable")
        columns = zip(*((t.left, t.right, t.score) for t in tables), strict=True)
        scores = ScoredPairs(*(np.concatenate(column)[order] for column in columns))
        return cls(scores, np.concatenate(structure)[order], MatchWeights.joined(weights))


@dataclass(frozen=True)
class LastScoring:
    snapshot: Snapshot
    shortlists: Shortlists
    by_chance: bool
    """So few links were found that chance could give as many."""

    def __call__(self, rows: Ints) -> Scored:
        snapshot, problem = self.snapshot, self.snapshot.problem
        places = LISTED
        if problem.is_large:
            places = int(np.clip(_MOST_ITEMISED // problem.shape[0], 1, _PLACES_IF_LARGE))
        keys, kept = self._due_and_kept(rows, places)
        pairs = snapshot.examine(keys)
        scores, items = pairs.scores(), itemised(pairs, snapshot)
        if self.by_chance:
            # Neighbours alone then make no link. A soft limit keeps the order of the pairs.
            most = (pairs.value_weight + pairs.name_weight).clip(0) - _CHANCE_LEVEL
            lowered = -np.logaddexp(0, scores.score - most)
            scores = scores.rescored(scores.score + lowered)
            items.add("scarcity", scores.keys, lowered)
        if problem.is_large:
            strength = scores.score + snapshot.beliefs.log_free(scores.left, scores.right)
            items = items.only(places_in_rows(scores.left, strength.astype(np.float32))[0] < places)

        keys = np.append(keys, kept.keys)
        order = np.argsort(keys, kind="stable")
        ends = (keys[order] >> 32).astype(np.int32), keys[order].astype(np.int32)
        scores = ScoredPairs(*ends, np.append(scores.score, kept.score)[order])
        return Scored(scores, np.pad(pairs.structure_weight, (0, len(kept)))[order], items)

    def _due_and_kept(self, rows: Ints, places: int) -> tuple[Ints, ScoredPairs]:
        """Hopeless pairs past the first `places` of a row keep the weight that they last had."""
        snapshot, carried = self.snapshot, self.snapshot.carried(rows)
        listed, place = self.shortlists.listed(rows)
        listed = listed.rescored(listed.score + np.float32(snapshot.learned.overlap.match_prior))
        is_due = (
            (place < places)
            | (listed.score > _HOPELESS)
            | is_among(carried, listed.keys)
            | self.by_chance
        )
        is_open = snapshot.open_right[listed.right]
        return np.union1d(listed.keys[is_open & is_due], carried), listed.where(is_open & ~is_due)
