"""Scores new left entities against the right graph by their values, with nothing to train.

The right graph's cells are indexed once, as plain arrays that can be memory-mapped. A query takes
out its few candidates and compares them as a run does, so its cost hardly grows with the graph.
"""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array, hstack

from ea_dgl.common.arrays import Arrays, Bools, Floats, Ints
from ea_dgl.common.sorted_keys import spans
from ea_dgl.common.sparse import Index, Rows, listed_pairs, row_dots, unit_rows
from ea_dgl.decode.propagation import matching_marginals
from ea_dgl.models.pairgraph.comparison import Cells, Layout
from ea_dgl.models.pairgraph.duplicates import copy_weights, runners_up
from ea_dgl.models.pairgraph.fields import find_fields, lay_out, ranks_among
from ea_dgl.models.pairgraph.names import Names, name_words
from ea_dgl.models.pairgraph.patterns import Agreements
from ea_dgl.models.pairgraph.restored import Saved, TaughtValues, places_of
from ea_dgl.models.pairgraph.tuning import PairGraphSettings
from ea_dgl.models.pairgraph.value_prior import ValuePrior
from ea_dgl.models.pairgraph.value_scorer import ValueScorer, unlike_share
from ea_dgl.models.pairgraph.values import ValueComparer, Values
from ea_dgl.scoring.pairs import ScoredPairs, pair_keys

_FOUND, _KEPT, _TRANSLATED = 40, 14, 5
_POSTINGS_PER_ROW = 30_000
_BY_CELL = ("attribute", "low", "high", "field", "first_rank", "last_rank")
_BY_WORD = ("word", "is_spelt")
_AS_THEY_ARE = ("word_rarity", "has_digit", "trigram_starts", "trigram", "trigram_rarity")


def index_arrays(
    cells: Arrays,
    wanted: Bools,
    saved: Saved,
    dictionaries: Mapping[str, Rows],
    settings: PairGraphSettings,
) -> Arrays:
    """From both graphs' `cells`. Only the `wanted` right entities are ever found."""
    taught = TaughtValues.of(saved)
    assert taught
    left_count = len(cells["crowding"]) - len(wanted)
    values = ValueComparer(cells, left_count, numbers="numbers" not in settings.without)
    counts = [part.sum() for part in np.split(values.described, [left_count])]
    log_count = float(np.log(np.add(counts, 8)).mean())
    layout = lay_out(values.cells, left_count, taught.fields(), log_count)
    numeric = np.flatnonzero(layout.first_rank >= 0)
    field = layout.field[numeric]
    right = _from(values.cells._asdict() | layout._asdict(), left_count)
    records = Rows.of(Rows.stored(cells, "records").matrix()[left_count:])
    scripts = [part[part > 0] for part in np.split(cells["script"], [left_count])]
    arrays = {
        **right,
        **{name: cells[name] for name in (*_AS_THEY_ARE, "trigram_letters")},
        **records.arrays("records"),
        **Index(records, wanted).postings.arrays("postings"),
        **{f"taught.{name}": array for name, array in taught._asdict().items()},
        "crowding": cells["crowding"][left_count:],
        "selectivity": layout.selectivity,
        "number_starts": np.searchsorted(np.sort(field), np.arange(len(layout.selectivity) + 1)),
        "log_count": np.array(log_count),
        "scripts": np.array([np.bincount(part, minlength=1).argmax() for part in scripts]),
        "match_prior": np.array(saved.number("log_odds")),
        "copies": np.array(saved.number("right_duplicates") / max(saved.number("links"), 1)),
        "pattern_slots": saved.slots("pattern", 1),
        "pattern_shares": saved.part("pattern")["value"],
    }
    for end in ("low", "high"):
        numbers = cells[end][numeric]
        arrays[f"sorted_{end}"] = numbers[np.lexsort([numbers, field])]
    for kind, dictionary in dictionaries.items():
        arrays |= dictionary.arrays(f"dictionary_{kind}")
    return arrays


def _from(cells: Arrays, entity: int) -> Arrays:
    """The cells of this entity and all after it."""
    cell = cells["cell_starts"][entity]
    word = cells["word_starts"][cell]
    return {
        "cell_starts": cells["cell_starts"][entity:] - cell,
        "word_starts": cells["word_starts"][cell:] - word,
        **{name: cells[name][cell:] for name in _BY_CELL},
        **{name: cells[name][word:] for name in _BY_WORD},
    }


class _Candidates(Values):
    """New entities on the left, and some entities of the right graph."""

    def __init__(
        self, arrays: Arrays, left_count: int, index: Arrays, taught: TaughtValues
    ) -> None:
        ValueComparer.__init__(self, arrays, left_count)
        self.fields, self.log_count = taught.fields(), float(index["log_count"])
        by_cell = arrays["field"], arrays["first_rank"], arrays["last_rank"]
        self.layout = Layout(*by_cell, index["selectivity"], self.log_count)


class _Query(NamedTuple):
    """The pairs have the right entities by their places in `rights`."""

    left: Ints
    right: Ints
    rights: Ints
    cosine: Floats
    arrays: Arrays
    words: Ints
    """For each word of `arrays`, its number in the graphs, or -1."""


class Lookup:
    def __init__(self, index: Arrays, settings: PairGraphSettings) -> None:
        self._index, self._settings = index, settings
        self.taught = TaughtValues(*(index[f"taught.{name}"] for name in TaughtValues._fields))
        self._records = Rows.stored(index, "records")
        self._search = Index.stored(Rows.stored(index, "postings"))
        self._dictionaries = {
            kind: Rows.stored(index, f"dictionary_{kind}")
            for kind in ("words", "trigrams")
            if f"dictionary_{kind}.starts" in index
        }
        scripts = index["scripts"]
        unlike = unlike_share(settings, bool(scripts.all() and scripts[0] != scripts[1]))
        none = np.zeros(0, np.float32)
        self._scorer = ValueScorer(ValuePrior.trained(), none.astype(int), none, unlike, settings)

    def score(self, new: Arrays) -> ScoredPairs:
        """The log-odds of each new entity's candidates. `new` is from features/new_cells.py."""
        query, count = self._query(new), len(new["cell_starts"]) - 1
        values = _Candidates(query.arrays, count, self._index, self.taught)
        scorer = self.taught.teach(values, self._scorer)
        evidence = values.of(query.left, query.right)
        log_odds = scorer.bounded(scorer.total(scorer.terms(values, evidence)))
        log_odds += self._index["match_prior"] + self._name_weight(query, count)
        scores = ScoredPairs(query.left, query.right, log_odds)
        if copies := float(self._index["copies"]):
            # These entities do not compete here, so no right one counts as taken.
            others = runners_up(scores, np.zeros(len(scores)), values, "right")
            log_odds += copy_weights(scores, others, copies)
        if len(shares := self._index["pattern_shares"]):
            found = Agreements.of(evidence)
            slots = values.slot_attributes()[found.field[found.conflicts]]
            most = np.append(np.log(shares / (1 - shares + 1e-9)), np.inf)
            pairs, patterns = found.pair[found.conflicts], self._index["pattern_slots"]
            # The limit is on the probability, so the rivals go down as far as the likeliest.
            likely = matching_marginals(scores, len(query.rights), exclusive=False).probability
            excess = np.zeros(count)
            over = (log_odds[pairs] - most[places_of(slots, patterns)]).clip(0)
            np.maximum.at(excess, query.left[pairs], over * (likely[pairs] > 0.5))
            log_odds -= excess[query.left]
        return ScoredPairs(query.left, query.rights[query.right], log_odds)

    def counterparts(self, new: Arrays) -> Ints:
        """Shape (fields, 2): each attribute of `new` that agrees with one of the right graph, and
        the left attribute that the run compared with that one."""
        query, count = self._query(new), len(new["cell_starts"]) - 1
        order = np.lexsort([-query.cosine, query.left])
        best = order[np.diff(query.left[order], prepend=-1) > 0]
        links = np.stack([query.left[best], count + query.right[best]], axis=1)
        found = find_fields(Cells.of(query.arrays), count, links, np.zeros((0, 2), np.int64))
        fields = self.taught.fields()
        own, field = np.nonzero(found.right[:, None] == fields.right)
        return np.stack([found.left[own], fields.left[field]], axis=1)

    def _query(self, new: Arrays) -> _Query:
        records = Rows.stored(new, "records")
        rows = np.arange(len(records.starts) - 1, dtype=np.int32)
        found = self._search.nearest(records, _FOUND, _POSTINGS_PER_ROW)
        dots = row_dots(records, self._records, rows.repeat(_FOUND), found.ravel().clip(0))
        dots = np.where(found < 0, np.float32(-1), dots.reshape(found.shape))
        order = np.argsort(-dots, axis=1, kind="stable")[:, :_KEPT]
        crowding = np.take_along_axis(dots, order[:, 2:5], 1).clip(0).mean(axis=1)
        found = np.take_along_axis(found, order, 1)
        further_words: Ints = np.zeros(0, np.int32)
        if self._dictionaries:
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
        arrays["crowding"] = np.append(crowding, self._index["crowding"][rights])
        cosine = row_dots(both, both, left, (right + len(rows)).astype(np.int32))
        return _Query(left, right.astype(np.int32), rights, cosine, arrays, words)

    def _laid_out(self, new: Arrays) -> Arrays:
        index, lefts = self._index, self.taught.fields().left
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
            **{name: index[name][cell] for name in _BY_CELL},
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
        for kind, dictionary in self._dictionaries.items():
            parts[kind] = words @ _entries(dictionary, new["known_word"]).matrix()
        return unit_rows(hstack(list(parts.values()), "csr")), parts["words"].indices

    def _name_weight(self, query: _Query, count: int) -> Floats:
        if not self._dictionaries:
            return np.zeros(len(query.left), np.float32)
        scripts = self._index["scripts"].repeat([count, len(query.rights)])
        order, tables = np.argsort(query.words), {}
        for kind, dictionary in self._dictionaries.items():
            table = _entries(dictionary, query.words)
            if kind == "words":
                # What the candidates' own words translate to is never read, and may be absent.
                places = np.searchsorted(query.words, table.columns, sorter=order)
                table = table._replace(columns=order[places % len(order)], width=len(order))
            else:
                table = table._replace(width=len(query.arrays["trigram_rarity"]))
            tables[kind] = [table.matrix()]
        names = Names(query.arrays | {"script": scripts}, None, count).with_dictionaries(tables)
        return self._settings.weight_dictionary * names.gain(query.left, query.right, query.cosine)


def _gathered(starts: Ints, rows: Ints) -> tuple[Ints, Ints]:
    """The starts of these rows alone, and where their entries stand now. A row of -1 is empty."""
    counts = (starts[rows + 1] - starts[rows]) * (rows >= 0)
    return np.append(0, np.cumsum(counts)).astype(np.int32), spans(starts[rows], counts)[1]


def _entries(dictionary: Rows, words: Ints) -> Rows:
    starts, at = _gathered(dictionary.starts, words)
    return Rows(starts, dictionary.columns[at], dictionary.values[at], dictionary.width)
