"""The arrays that a lookup reads."""

from collections.abc import Mapping

import numpy as np

from ea_dgl.common.arrays import Arrays, Bools
from ea_dgl.common.sparse import Index, Rows
from ea_dgl.models.pairgraph.fields import Fields
from ea_dgl.models.pairgraph.restored import Saved
from ea_dgl.models.pairgraph.tuning import PairGraphSettings
from ea_dgl.models.pairgraph.values import ValueComparer

BY_CELL = ("attribute", "low", "high", "field", "first_rank", "last_rank")
_BY_WORD = ("word", "is_spelt")
_BY_TOKEN = ("word_rarity", "has_digit", "trigram_starts", "trigram", "trigram_rarity")


def graph_arrays(
    cells: Arrays, wanted: Bools, fields: Fields, settings: PairGraphSettings
) -> Arrays:
    """The graph is the last `len(wanted)` entities of `cells`. Only those wanted are ever found."""
    first = len(cells["crowding"]) - len(wanted)
    values = ValueComparer(cells, first, numbers="numbers" not in settings.without)
    counts = [part.sum() for part in np.split(values.described, [first]) if len(part)]
    values.pair_attributes(fields, float(np.log(np.add(counts, 8)).mean()))
    layout = values.layout
    numeric = np.flatnonzero(layout.first_rank >= 0)
    field = layout.field[numeric]
    records = Rows.of(Rows.stored(cells, "records").matrix()[first:])
    scripts = [part[part > 0] for part in np.split(cells["script"], [first])]
    arrays = {
        **_from(values.cells._asdict() | layout._asdict(), first),
        **{name: cells[name] for name in (*_BY_TOKEN, "trigram_letters")},
        **records.arrays("records"),
        **Index(records, wanted).postings.arrays("postings"),
        "crowding": cells["crowding"][first:],
        "fields": np.stack([fields.left, fields.right], axis=1),
        "selectivity": layout.selectivity,
        "number_starts": np.searchsorted(np.sort(field), np.arange(len(fields.left) + 1)),
        "log_count": np.array(values.log_count),
        "scripts": np.array([np.bincount(part, minlength=1).argmax() for part in scripts]),
    }
    for end in ("low", "high"):
        numbers = cells[end][numeric]
        arrays[f"sorted_{end}"] = numbers[np.lexsort([numbers, field])]
    return arrays


def run_arrays(saved: Saved, dictionaries: Mapping[str, Rows]) -> Arrays:
    """What a run of two graphs has learned, besides the weights of values."""
    arrays = {
        "match_prior": np.array(saved.number("log_odds")),
        "copies": np.array(saved.number("right_duplicates") / max(saved.number("links"), 1)),
        "pattern_slots": saved.slots("pattern", 1),
        "pattern_shares": saved.part("pattern")["value"],
    }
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
        **{name: cells[name][cell:] for name in BY_CELL},
        **{name: cells[name][word:] for name in _BY_WORD},
    }
