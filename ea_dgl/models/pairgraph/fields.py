"""Which attributes of the two graphs mean the same. Two that do are called a field."""

from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from ea_dgl.common.arrays import Floats, Ints
from ea_dgl.common.sorted_keys import spans
from ea_dgl.common.sparse import Rows, row_dots, unit_rows
from ea_dgl.models.pairgraph.comparison import Cells, Layout

_MOST_LINKS, _MOST_CELL_PAIRS, _MOST_CELLS = 2000, 200_000, 50_000
_LEAST_SCORE = 0.25
_PRIOR_LINKS = 2


class Fields(NamedTuple):
    left: Ints
    """Attributes, numbered as in `Cells`."""
    right: Ints
    support: Floats
    """In how many of the links they agree."""
    agreement: Floats


def find_fields(cells: Cells, left_count: int, links: Ints, same_ids: Ints) -> Fields:
    """Attributes are paired one to one: by how well they agree on the `links`, which are in the
    joint numbering, by how alike their values look overall, and by having the same id."""
    cut = cells.cell_starts[left_count]
    width = int(cells.attribute.max()) + 1
    left, right = _cell_pairs(cells, links[:_MOST_LINKS])
    similarity = _similarity(cells, left, right)
    keys = cells.attribute[left].astype(np.int64) * width + cells.attribute[right]
    named = same_ids[(same_ids < width).all(axis=1)] @ [width, 1]
    pairs, pair = np.unique(np.concatenate([keys, named]), return_inverse=True)
    pair = pair[: len(keys)]
    # The same attributes in unrelated links tell how much of that is chance.
    order = np.argsort(pair, kind="stable")
    following = np.roll(order, 1)
    chance = _similarity(cells, left[order], right[following]) * (pair[order] == pair[following])
    seen = np.bincount(pair, minlength=len(pairs))
    support = np.bincount(pair, similarity, len(pairs)).astype(np.float32)
    lift = (support - np.bincount(pair[order], chance, len(pairs))) / (seen + _PRIOR_LINKS)
    at_left, at_right = (part.astype(np.int32) for part in np.divmod(pairs, width))
    looks = [_looks(cells, side, width) for side in (range(cut), range(cut, len(cells.attribute)))]
    alike = row_dots(looks[0], looks[1], at_left, at_right)
    score = lift + 0.3 * alike**2 + 0.3 * np.isin(pairs, named)

    chosen: list[int] = []
    taken = np.zeros((2, width), bool)
    for at in np.argsort(-score, kind="stable")[: np.count_nonzero(score > _LEAST_SCORE)]:
        if not taken[0, at_left[at]] and not taken[1, at_right[at]]:
            taken[0, at_left[at]] = taken[1, at_right[at]] = True
            chosen.append(at)
    agreement = support / seen.clip(1)
    return Fields(at_left[chosen], at_right[chosen], support[chosen], agreement[chosen])


def lay_out(cells: Cells, left_count: int, fields: Fields, log_count: float) -> Layout:
    is_right = np.arange(len(cells.attribute)) >= cells.cell_starts[left_count]
    field_of = np.full((2, int(cells.attribute.max()) + 1), -1, np.int32)
    field_of[0, fields.left] = field_of[1, fields.right] = np.arange(len(fields.left))
    field = field_of[is_right.astype(int), cells.attribute]
    first, last = np.full((2, len(field)), np.nan, np.float32)
    selectivity = np.zeros(len(fields.left), np.float32)
    sums = np.append(0, np.cumsum(cells.word.astype(np.int64) ** 2 + 1))
    fingerprint = np.diff(sums[cells.word_starts])
    order = np.argsort(field, kind="stable")
    groups = np.split(order, np.searchsorted(field[order], np.arange(len(fields.left))))[1:]
    for number, members in enumerate(groups):
        counts = np.unique(fingerprint[members], return_counts=True)[1]
        selectivity[number] = -np.log(np.sum((counts / max(len(members), 1)) ** 2) + 1e-9)
        numeric = members[np.isfinite(cells.low[members])]
        low, high = cells.low[numeric], cells.high[numeric]
        first[numeric], last[numeric] = ranks_among(np.sort(low), np.sort(high), low, high)
    return Layout(field, first, last, (selectivity / log_count).clip(max=1), log_count)


def ranks_among(lows: Floats, highs: Floats, low: Floats, high: Floats) -> tuple[Floats, Floats]:
    """Each range's first and last rank, as shares of a field's sorted `lows` and `highs`."""
    # A year and a date within it must both count as lying in that year.
    slack, count = (high - low) / 4, max(len(lows), 1)
    first, last = np.searchsorted(highs, low + slack), np.searchsorted(lows, high - slack, "right")
    return first / count, last / count


def _cell_pairs(cells: Cells, links: Ints) -> tuple[Ints, Ints]:
    """Each cell of a link's left end with each cell of its right end."""
    starts, counts = cells.cell_starts[links], np.diff(cells.cell_starts)[links].astype(np.int64)
    kept = np.cumsum(counts.prod(axis=1)) <= _MOST_CELL_PAIRS
    link, left = spans(starts[kept, 0], counts[kept, 0])
    row, right = spans(starts[link, 1], counts[link, 1])
    return left[row], right


def _spelling(cells: Cells, chosen: Ints) -> csr_array:
    row, at = spans(cells.word_starts[chosen], np.diff(cells.word_starts)[chosen])
    row, word = row[cells.is_spelt[at]], cells.word[at[cells.is_spelt[at]]]
    owner, place = spans(cells.trigram_starts[word], np.diff(cells.trigram_starts)[word])
    trigram = cells.trigram[place]
    shape = len(chosen), len(cells.trigram_rarity)
    return csr_array((cells.trigram_rarity[trigram] + 0.02, (row[owner], trigram)), shape)


def _similarity(cells: Cells, left: Ints, right: Ints) -> Floats:
    used, place = np.unique(np.concatenate([left, right]), return_inverse=True)
    rows = unit_rows(_spelling(cells, used))
    cosine = row_dots(rows, rows, *np.split(place.astype(np.int32), 2))
    overlap = (cells.low[left] < cells.high[right]) & (cells.low[right] < cells.high[left])
    return np.maximum(cosine, overlap)


def _looks(cells: Cells, side: range, width: int) -> Rows:
    """Per attribute, which trigrams its values use."""
    sample = np.array(side[:_MOST_CELLS], np.int64)
    ones = np.ones(len(sample), np.float32)
    owners = csr_array(
        (ones, (cells.attribute[sample], np.arange(len(sample)))), (width, len(ones))
    )
    return unit_rows((owners @ _spelling(cells, sample).sign()).sqrt())
