"""Matches new entities, again and again, against one result."""

import math
import warnings
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import polars as pl

from ea_dgl.cache.layout import remove
from ea_dgl.common.code_version import code_version
from ea_dgl.common.digests import digest_json
from ea_dgl.common.errors import InputError
from ea_dgl.common.settings import pick
from ea_dgl.data_contracts.updates import NewMatches
from ea_dgl.decode.propagation import matching_marginals
from ea_dgl.models.pairgraph.tuning import PairGraphSettings
from ea_dgl.pipeline.frames import Input
from ea_dgl.pipeline.kept import KEPT
from ea_dgl.pipeline.matching.by_values import ValueMatcher, left_out_notice
from ea_dgl.pipeline.matching.index import MatchIndex
from ea_dgl.pipeline.matching.links import check_can_match, index_of_links
from ea_dgl.pipeline.matching.rows import NewEntities, read_new
from ea_dgl.pipeline.record import RunRecord
from ea_dgl.scoring.best import sole_best
from ea_dgl.scoring.pairs import ScoredPairs

_COLUMNS = NewMatches.create_empty().schema
_INDEX = "index-"
_SURE = 0.95
"""A link that is this likely cannot be outbid."""


@dataclass(frozen=True)
class Matched:
    table: pl.DataFrame
    count: int
    """Of the new entities."""
    notices: list[str]

    def with_warnings(self) -> pl.DataFrame:
        """For callers in Python, who would not see the notices."""
        for notice in self.notices:
            warnings.warn(notice, stacklevel=3)
        return self.table


class Matcher:
    def __init__(self, record: RunRecord, on_indexing: Callable[[], None] = lambda: None) -> None:
        check_can_match(record)
        self._record = record
        self._settings = pick(PairGraphSettings, record.plan.model_settings)
        self._index = _kept_index(record, on_indexing)
        self.habits = self._index.habits
        self._values = ValueMatcher(self._index, self._settings) if self._index.arrays else None

    def match(
        self,
        given: Input,
        attributes: Input | None,
        read: Mapping[str, Any] | None,
        threshold: float | None,
    ) -> Matched:
        threshold = self._threshold(threshold)
        new = read_new(given, attributes, read or {}, self.habits)
        notices = list(new.notices)
        if new.unknown:
            if self._values and len(new.ids):
                new, said = self._values.with_known_attributes(new)
            else:
                said = left_out_notice(new, [*new.unknown], [*self.habits.attributes])
            notices += said
            new = replace(new, values=new.values.filter(pl.col("attribute") >= 0))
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
        links = self._decide(scores, entities["id"], new.has_ids, threshold)
        order = np.argsort(-links.score, kind="stable")
        left, right = entities[links.left[order]], self._index.targets[links.right[order]]
        rivals = [
            None if new.has_ids and rival == own else rival
            for own, rival in zip(left["id"], right["linked_to"], strict=True)
        ]
        columns = left["id"], right["id"], links.score[order], left["name"], right["name"], rivals
        table = pl.DataFrame(dict(zip(_COLUMNS, columns, strict=True)), _COLUMNS)
        return Matched(table, len(entities), notices)

    def _needs_the_graph(self, new: NewEntities) -> bool:
        """The index has no edges, no name vectors, and no IRI that only the right graph had."""
        if len(new.triples) or "name_vectors" in self._record.plan.features:
            return True
        return self.habits.has_iris and self._index.targets["id"].is_in(new.ids.implode()).any()

    def _threshold(self, given: float | None) -> float:
        if given is not None and not 0 <= given <= 1:
            raise InputError(f"The threshold is a probability from 0 to 1, not {given}.")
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
        is_taken = linked_to.astype(bool) & (log_free < math.log(1 - _SURE))
        log_odds = scores.score + log_free
        rights, right = np.unique(scores.right, return_inverse=True)
        exclusive = not self._settings.many_to_one
        open_pairs = ScoredPairs(scores.left, right, np.where(is_taken, -np.inf, log_odds))
        found = matching_marginals(open_pairs, len(rights), exclusive=exclusive).probability
        is_match = sole_best(scores.left, found) & (found >= threshold) & ~is_taken
        if exclusive:
            is_match &= sole_best(right, found)
        return scores.rescored(found).where(is_match)


def _kept_index(record: RunRecord, on_indexing: Callable[[], None]) -> MatchIndex:
    """It lies among the result's artifacts, and so goes when a run replaces the result."""
    keys = {name: key for stage in record.stages.values() for name, key in stage.artifacts.items()}
    kept = record.folder and record.folder / KEPT
    name = _INDEX + digest_json([keys, code_version(__name__)])[:32]
    if kept and (index := MatchIndex.open(kept / name)):
        return index
    on_indexing()
    index = index_of_links(record)
    # A folder that cannot be written to is indexed anew each time.
    if kept:
        with suppress(OSError):
            for other in kept.glob(f"{_INDEX}*"):
                remove(other)
            index.save(kept / name, like=kept / keys["model"])
    return index
