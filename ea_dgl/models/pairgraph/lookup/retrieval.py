"""Finds new entities' candidates, and takes their cells out of the index."""

from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array, hstack

from ea_dgl.common.arrays import Arrays, Floats, Ints
from ea_dgl.common.sorted_keys import spans
from ea_dgl.common.sparse import Index, Rows, listed_pairs, row_dots, unit_rows
from ea_dgl.models.pairgraph.comparison import Cells, Layout
from ea_dgl.models.pairgraph.fields import ranks_among
from ea_dgl.models.pairgraph.lookup.indexing import BY_CELL
from ea_dgl.models.pairgraph.names import name_words
from ea_dgl.models.pairgraph.restored import unmeasured_fields
from ea_dgl.models.pairgraph.tuning import PairGraphSettings
from ea_dgl.models.pairgraph.values import ValueComparer, Values
from ea_dgl.scoring.pairs import pair_keys, places_within

_FOUND, _KEPT, _TRANSLATED = 40, 14, 5
_OF_ONE_CLUSTER = 3
_POSTINGS_PER_ROW = 30_000


class _Candidates(Values):
    """New entities on the left, and some entities of the indexed graph."""

    def __init__(self, arrays: Arrays, left_count: int, index: Arrays) -> None:
        ValueComparer.__init__(self, arrays, left_count)
        self.fields, self.log_count = unmeasured_fields(index["fields"]), float(index["log_count"])
        by_cell = arrays["field"], arrays["first_rank"], arrays["last_rank"]
        self.layout = Layout(*by_cell, index["selectivity"], self.log_count)
        self.slot_count = len(self.slot_attributes())


class Query(NamedTuple):
    """Sorted pairs, whose right entities are given by their places in `rights`."""

    left: Ints
    right: Ints
    rights: Ints
    values: Values
    arrays: Arrays
    """The `cells` behind `values`."""
    words: Ints
    """For each word of `arrays`, its number in the index, or -1."""


class Retrieval:
    def __init__(self, index: Arrays, settings: PairGraphSettings) -> None:
        self._index, self._settings = index, settings
        self._records = Rows.stored(index, "records")
        self._search = Index.stored(Rows.stored(index, "postings"))
        self.dictionaries = {
            kind: Rows.stored(index, f"dictionary_{kind}")
            for kind in ("words", "trigrams")
            if f"dictionary_{kind}.starts" in index
        }

    def query(self, new: Arrays, own: Ints | None = None) -> Query:
        """`new` is from features/new_cells.py. Each passes over its `own` entity, if given."""
        records = Rows.stored(new, "records")
        rows = np.arange(len(records.starts) - 1, dtype=np.int32)
        found, crowding = self._nearest(records, rows, own)
        further_words: Ints = np.zeros(0, np.int32)
        if self.dictionaries:
            translated, further_words = self._translated(new)
            others = self._search.nearest(translated, _TRANSLATED, _POSTINGS_PER_ROW)
            found = np.hstack([found, others])
        keys = np.unique(pair_keys(*listed_pairs(rows, found)))
        left = (keys >> 32).astype(np.int32)
        rights, right = np.unique(keys.astype(np.int32), return_inverse=True)
        arrays, words = self._joined(new | self._laid_out(new), rights, further_words)
        starts, at = _gathered(self._records.starts, rights)
        both = Rows(
            np.append(records.starts, starts[1:] + records.starts[-1]),
            np.append(records.columns, self._records.columns[at]),
            np.append(records.values, self._records.values[at]),
            records.width,
        )
        # Only the tokens in use, or each product would clear a row as wide as the vocabulary.
        tokens, columns = np.unique(both.columns, return_inverse=True)
        both = both._replace(columns=columns.astype(np.int32), width=len(tokens))
        arrays |= both.arrays("records")
        # Among members of clusters, an entity's own copies would count as its crowd.
        is_clustered = "cluster" in self._index
        around = (
            np.zeros(len(rights), np.float32) if is_clustered else self._index["crowding"][rights]
        )
        if is_clustered:
            np.maximum.at(around, right, crowding[left])
        arrays["crowding"] = np.append(crowding, around)
        values = _Candidates(arrays, len(rows), self._index)
        return Query(left, right.astype(np.int32), rights, values, arrays, words)

    def _nearest(self, records: Rows, rows: Ints, own: Ints | None) -> tuple[Ints, Floats]:
        """Shape (rows, kept), padded with -1, and each row's crowding."""
        found = self._search.nearest(records, _FOUND, _POSTINGS_PER_ROW)
        if own is not None:
            found[found == own[:, None]] = -1
        dots = row_dots(records, self._records, rows.repeat(_FOUND), found.ravel().clip(0))
        dots = rivals = np.where(found < 0, np.float32(-1), dots.reshape(found.shape))
        if "cluster" in self._index:
            groups = pair_keys(rows.repeat(_FOUND), self._index["cluster"][found].ravel())
            places = places_within(np.unique(groups, return_inverse=True)[1], dots.ravel())
            places = places.reshape(found.shape)
            found[places >= _OF_ONE_CLUSTER] = -1
            dots, rivals = np.where(found < 0, -1, dots), np.where(places > 0, -1, dots)
        crowding = np.sort(rivals, axis=1)[:, -5:-2].clip(0).mean(axis=1)
        order = np.argsort(-dots, axis=1, kind="stable")[:, :_KEPT]
        return np.take_along_axis(found, order, 1), crowding

    def _laid_out(self, new: Arrays) -> Arrays:
        index, lefts = self._index, self._index["fields"][:, 0]
        field_of = np.full(max(new["attribute"].max(), lefts.max(initial=0)) + 1, -1, np.int32)
        field_of[lefts] = np.arange(len(lefts))
        field = field_of[new["attribute"]]
        low = new["low"] * (np.nan if "numbers" in self._settings.without else 1)
        first, last = np.full((2, len(field)), np.nan, np.float32)
        for number in np.unique(field[np.isfinite(low) & (field >= 0)]):
            own = np.flatnonzero(np.isfinite(low) & (field == number))
            known = slice(*index["number_starts"][number : number + 2])
            lows, highs = index["sorted_low"][known], index["sorted_high"][known]
            ranks = ranks_among(lows, highs, low[own], new["high"][own])
            # The new number counts too, so its own range is never empty.
            first[own], last[own] = ranks[0], ranks[1] + 1 / max(len(lows), 1)
        return {"low": low, "field": field, "first_rank": first, "last_rank": last}

    def _joined(self, new: Arrays, rights: Ints, further_words: Ints) -> tuple[Arrays, Ints]:
        """The new cells, and after them those of these right entities, with only their words."""
        index, known = self._index, new["known_word"]
        cell_starts, cell = _gathered(index["cell_starts"], rights)
        word_starts, at = _gathered(index["word_starts"], cell)
        others = np.setdiff1d(np.append(index["word"][at], further_words), known)
        words = np.append(known, others)
        order = np.argsort(words)
        trigram_starts, place = _gathered(index["trigram_starts"], others)
        added = {
            "cell_starts": cell_starts[1:] + new["cell_starts"][-1],
            "word_starts": word_starts[1:] + new["word_starts"][-1],
            "trigram_starts": trigram_starts[1:] + new["trigram_starts"][-1],
            **{name: index[name][cell] for name in BY_CELL},
            "word": order[np.searchsorted(words, index["word"][at], sorter=order)].astype(np.int32),
            "is_spelt": index["is_spelt"][at],
            "has_digit": index["has_digit"][others],
            "word_rarity": index["word_rarity"][others],
            "trigram": index["trigram"][place],
        }
        arrays = {name: np.append(new[name], more) for name, more in added.items()}
        return arrays | {"trigram_rarity": new["trigram_rarity"]}, words

    def _translated(self, new: Arrays) -> tuple[Rows, Ints]:
        """The new names in the right graph's tokens, as queries. And the words among those."""
        words, trigrams = name_words(Cells.of(new)), len(self._index["trigram_rarity"])
        parts = {"trigrams": csr_array((words.shape[0], trigrams), dtype=np.float32)}
        parts["words"] = csr_array((words.shape[0], self._records.width - trigrams))
        for kind, dictionary in self.dictionaries.items():
            parts[kind] = words @ entries(dictionary, new["known_word"]).matrix()
        return unit_rows(hstack(list(parts.values()), "csr")), parts["words"].indices


def _gathered(starts: Ints, rows: Ints) -> tuple[Ints, Ints]:
    """The starts of these rows alone, and where their entries stand now. A row of -1 is empty."""
    counts = (starts[rows + 1] - starts[rows]) * (rows >= 0)
    return np.append(0, np.cumsum(counts)).astype(np.int32), spans(starts[rows], counts)[1]


def entries(dictionary: Rows, words: Ints) -> Rows:
    starts, at = _gathered(dictionary.starts, words)
    return Rows(starts, dictionary.columns[at], dictionary.values[at], dictionary.width)
