"""New entities' candidates and log-odds, from their values alone."""

import numpy as np
import polars as pl

from ea_dgl.common.arrays import Arrays
from ea_dgl.common.errors import InputError
from ea_dgl.features.new_cells import Tokens, new_cells
from ea_dgl.features.statements import NAME
from ea_dgl.formats.tables.table import some
from ea_dgl.models.pairgraph.comparison import FIRST_ATTRIBUTE
from ea_dgl.models.pairgraph.lookup.scoring import Lookup
from ea_dgl.models.pairgraph.tuning import PairGraphSettings
from ea_dgl.pipeline.matching.index import MatchIndex
from ea_dgl.pipeline.matching.rows import NewEntities, unknown_number
from ea_dgl.scoring.pairs import ScoredPairs

_ROWS_AT_ONCE = 2000
_ROWS_TO_GUESS_FROM = 500


class ValueMatcher:
    def __init__(self, index: MatchIndex, settings: PairGraphSettings) -> None:
        self._habits, self._lookup = index.habits, Lookup(index.arrays, settings)
        self._tokens = Tokens.of(index.arrays, index.words)

    def score(self, stated: pl.DataFrame, count: int) -> ScoredPairs:
        """From rows of `entity`, `attribute` and `text`."""
        nobody = np.zeros(0, np.int32)
        parts = [ScoredPairs(nobody, nobody, np.zeros(0, np.float32))]
        entity = pl.col("entity")
        for first in range(0, count, _ROWS_AT_ONCE):
            rows, size = stated, min(count - first, _ROWS_AT_ONCE)
            if size < count:
                rows = stated.with_columns(entity - first).filter(entity.is_between(0, size - 1))
            if cells := self._cells(rows, size):
                pairs = self._lookup.score(cells)
                parts.append(ScoredPairs(pairs.left + first, pairs.right, pairs.score))
        return ScoredPairs.merged(parts)

    def with_known_attributes(self, new: NewEntities) -> tuple[NewEntities, list[str]]:
        """An attribute that the run never saw is recognised by its values, or else left out.
        Also gives notices that say so."""
        ids = self._habits.labels
        first = max(ids, default=0) + 1
        numbers = {unknown_number(place): first + place for place in range(len(new.unknown))}
        stated = new.renamed(numbers).stated(new.names(self._habits))
        count = min(len(new.ids), _ROWS_TO_GUESS_FROM)
        cells = self._cells(stated.filter(pl.col("entity") < count), count)
        found = (self._lookup.counterparts(cells) - FIRST_ATTRIBUTE).tolist() if cells else []
        used, meant = {*new.values["attribute"]}, {}
        for own, other in found:
            other = next(iter(self._habits.naming), NAME) if other == NAME else other
            if own >= first and other in ids and other not in used:
                meant[own - first] = other
        new = new.renamed({unknown_number(place): other for place, other in meant.items()})
        pairs = [f"{new.unknown[place]} as {ids[other]}" for place, other in sorted(meant.items())]
        left_out = [name for place, name in enumerate(new.unknown) if place not in meant]
        notices = [f"By their values, these columns were read: {some(pairs)}."] * bool(pairs)
        return new, notices + left_out_notice(new, left_out, [*ids.values()])

    def _cells(self, stated: pl.DataFrame, count: int) -> Arrays:
        return new_cells(stated, count, self._tokens, self._habits.readings)


def left_out_notice(new: NewEntities, left_out: list[str], known: list[str]) -> list[str]:
    """Refuses entities of which nothing else is known."""
    if new.triples.is_empty() and not (new.values["attribute"] >= 0).any():
        raise InputError(
            f"The run knows none of these columns: {some(left_out)}. "
            f"It learned from: {some(known, 30) or 'triples alone'}."
        )
    return [f"Left out, as the run has not seen them: {some(left_out)}."] * bool(left_out)
