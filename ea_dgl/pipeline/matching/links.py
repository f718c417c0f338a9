"""New left entities against a result of `align`."""

import math
from collections.abc import Callable

import numpy as np
import polars as pl

from ea_dgl.common.errors import InputError
from ea_dgl.data_contracts.updates import NewMatches
from ea_dgl.decode.propagation import matching_marginals
from ea_dgl.pipeline.matching.link_index import index_of_links
from ea_dgl.pipeline.matching.matcher import Matched, Matcher
from ea_dgl.pipeline.matching.rows import NewEntities
from ea_dgl.pipeline.record import RunRecord
from ea_dgl.scoring.best import sole_best
from ea_dgl.scoring.pairs import ScoredPairs

_COLUMNS = NewMatches.create_empty().schema
_SURE = 0.95
"""A link that is this likely cannot be outbid."""


class LinkMatcher(Matcher[RunRecord]):
    contract = NewMatches

    def __init__(self, record: RunRecord, on_indexing: Callable[[], None] | None = None) -> None:
        if record.plan.model != "pairgraph":
            raise InputError(
                f"Only pairgraph can match new entities, and this result is from "
                f"{record.plan.model}. Run `ea-dgl align` again without --model."
            )
        super().__init__(record, index_of_links, on_indexing)

    def _match(self, new: NewEntities, threshold: float | None) -> Matched:
        if self._needs_the_graph(new):
            from ea_dgl.pipeline.matching.with_edges import score_in_graph

            entities, scores = score_in_graph(self._record, new, self.habits)
        elif self._values:
            entities = pl.DataFrame({"id": new.ids, "name": (names := new.names(self.habits))})
            scores = self._values.score(new.stated(names), len(names))
        else:
            raise InputError(
                "This run learned from triples alone, so give the new entities' edges."
            )
        links = self._decide(scores, entities["id"], new.has_ids, self._threshold(threshold))
        order = np.argsort(-links.score, kind="stable")
        left, right = entities[links.left[order]], self._index.targets[links.right[order]]
        rivals = [
            None if new.has_ids and rival == own else rival
            for own, rival in zip(left["id"], right["linked_to"], strict=True)
        ]
        columns = left["id"], right["id"], links.score[order], left["name"], right["name"], rivals
        table = pl.DataFrame(dict(zip(_COLUMNS, columns, strict=True)), _COLUMNS)
        outcome = f"Linked {len(table):,} of {len(entities):,} new entities."
        if outbid := sum(map(bool, rivals)):
            outcome += f" Of those, {outbid:,} outbid a doubtful link of the run: see `replaces`."
        return Matched(table, outcome)

    def _needs_the_graph(self, new: NewEntities) -> bool:
        """The index has no edges, no name vectors, and no IRI that only the right graph had."""
        if len(new.triples) or "name_vectors" in self._record.plan.features:
            return True
        return self.habits.has_iris and self._index.targets["id"].is_in(new.ids.implode()).any()

    def _threshold(self, given: float | None) -> float:
        said = self._record.summaries["alignment"]
        usual = said["threshold"] if said["probabilities"] else None
        return next(own for own in (given, usual, 0.5) if own is not None)

    def _decide(
        self, scores: ScoredPairs, ids: pl.Series, has_ids: bool, threshold: float
    ) -> ScoredPairs:
        """The new entities compete with each other, and with the claims of the earlier ones."""
        targets = self._index.targets[scores.right]
        linked_to, log_free = targets["linked_to"].to_numpy(), targets["free"].to_numpy()
        if has_ids:
            # An entity that is asked about again does not stand in its own way.
            log_free = log_free * (linked_to != ids.to_numpy()[scores.left])
        is_barred = linked_to.astype(bool) & (log_free < math.log(1 - _SURE))
        if has_ids and targets["refused_for"].count():
            is_refused = targets["refused_for"].list.contains(ids.gather(scores.left))
            is_barred |= is_refused.fill_null(False).to_numpy()
        log_odds = scores.score + log_free
        rights, right = np.unique(scores.right, return_inverse=True)
        exclusive = not self._settings.many_to_one
        open_pairs = ScoredPairs(scores.left, right, np.where(is_barred, -np.inf, log_odds))
        found = matching_marginals(open_pairs, len(rights), exclusive=exclusive).probability
        is_match = sole_best(scores.left, found) & (found >= threshold) & ~is_barred
        if exclusive:
            is_match &= sole_best(right, found)
        return scores.rescored(found).where(is_match)
