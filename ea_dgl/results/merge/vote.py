"""Chooses one value for each cell of the records. docs/clusters.md gives the rules."""

import numpy as np
import polars as pl

from ea_dgl.common.arrays import Bools, Ints, membership
from ea_dgl.features.readings import PLACEHOLDER
from ea_dgl.features.text import normalised

# Unlike NA, Nan or 9999, these are nobody's name, code or number.
_SURELY_NOTHING = (
    r"^[\s\-–—?._]*$|^\s*(NaN|nan|NaT|<NA>|\\N|NULL|null"
    r"|[(\[]?(?i:#?n/a|n\.a\.|none|unknown|undefined|unspecified|no (data|name|value)"
    r"|not (applicable|available|given|known|provided|set|specified))[)\]]?)\s*$"
)
_COUNTED_VALUES = 500_000


def is_placeholder(values: pl.Series) -> Bools:
    return values.str.contains(_SURELY_NOTHING).to_numpy()


def choose(values: pl.DataFrame, cell: Ints, cells: int, ranks: pl.Series) -> tuple[Ints, Ints]:
    """The row of `Statements.values` that fills each cell, or -1, and the rows that lost.

    `cell` is negative for a row that takes no part. `ranks` has the rank of each entity's source.
    Of rows with equal text, the first is chosen.
    """
    text, rows = values["value"], np.arange(len(values), dtype=np.uint32)
    # One more cell takes those that have none.
    cell = np.where(cell < 0, cells, cell)
    chosen = np.full(cells + 1, len(values), np.uint32)
    np.minimum.at(chosen, cell, rows)

    def disagreeing(among: Ints) -> Ints:
        differs = text.gather(among) != text.gather(chosen[cell[among]])
        return np.extract(differs.to_numpy(), among)

    # Most cells have one value, or equal ones, and need no vote.
    is_contested = membership(cell[disagreeing(rows[chosen[cell] != rows])], cells + 1)
    is_contested[cells] = False
    contested = rows[is_contested[cell]]
    # Entities are numbered by a hash, so every nth is a fair sample.
    sample = values.filter(pl.col("entity") % (len(values) // _COUNTED_VALUES + 1) == 0)
    voters = values[contested].with_columns(
        cell=np.cumsum(is_contested, dtype=np.int32)[cell[contested]],
        row=contested,
        rank=pl.lit(ranks).gather("entity"),
    )
    winners = _winners(voters, sample)
    chosen[cell[winners]] = winners
    filled = chosen[:cells].astype(np.int64)
    return np.where(filled < len(values), filled, -1), disagreeing(contested)


def _winners(contested: pl.DataFrame, sample: pl.DataFrame) -> Ints:
    value = pl.col("value")
    lower = value.str.to_lowercase()
    word = pl.struct("property", lower).hash()
    frequencies = sample.group_by(word=word).len()
    # The first of these in which two values differ decides, for the higher one.
    merits = [
        ~value.str.contains(f"(?i){PLACEHOLDER}"),
        -pl.col("rank"),
        ~pl.col("foreign"),
        pl.col("votes"),
        pl.col("exact_votes"),
        ~value.str.contains(r"^\p{L}\.?$"),
        word.replace_strict(frequencies["word"], frequencies["len"], default=1),
        value.str.len_bytes() - value.str.count_matches(" ", literal=True),
        (value != lower) & value.str.contains(r"\p{Ll}") & ~value.str.contains(r"^\s|\s(\s|$)"),
        -value.rank("dense").cast(pl.Int32),
    ]
    rivals, winners = _with_votes(_with_foreign(contested, sample)), []
    for merit in merits:
        score = rivals.select(merit.cast(pl.Int32)).to_series().to_numpy()
        cell = rivals["cell"].to_numpy()
        highest = np.full(cell.max(initial=0) + 1, score.min(initial=0))
        np.maximum.at(highest, cell, score)
        is_best = score == highest[cell]
        is_tied = np.bincount(cell, is_best)[cell] > 1
        winners.append(rivals["row"].to_numpy()[is_best & ~is_tied])
        rivals = rivals.filter(is_best & is_tied)
    return np.concatenate(winners)


def _with_foreign(values: pl.DataFrame, sample: pl.DataFrame) -> pl.DataFrame:
    """`foreign` marks a value whose language is not the commonest of its property."""
    counts = sample.drop_nulls("language").group_by("property", usual="language").len()
    counts = counts.sort("len", pl.col("usual") == "en", "usual").unique("property", keep="last")
    if counts.is_empty():
        return values.with_columns(foreign=False)
    values = values.join(counts, on="property", how="left")
    values = values.with_columns(foreign=(pl.col("language") != pl.col("usual")).fill_null(False))
    # An entity that gives one text in many languages has one vote.
    return values.sort("foreign").unique(["cell", "entity", "value"], keep="first")


def _with_votes(values: pl.DataFrame) -> pl.DataFrame:
    """Each spelling once, with how many give it as `exact_votes`, and how many give the same value
    in any spelling as `votes`."""
    groups = values.with_row_index("at").group_by(spelling=pl.struct("cell", "value").hash())
    spellings = groups.agg(pl.col("at", "row", "rank", "foreign").min(), exact_votes=pl.len())
    spellings = spellings.hstack(values["cell", "property", "value"][spellings["at"]])
    # Between two spellings, voting together changes nothing, and normalising is slow.
    cell, value = spellings["cell"].to_numpy(), pl.col("value")
    is_crowded = np.bincount(cell)[cell] > 2
    others = spellings.filter(~is_crowded).with_columns(votes="exact_votes")
    if not is_crowded.any():
        return others
    # A+ and A-, or C and C#, differ in more than their spelling.
    meaning = normalised(value) + value.str.extract(r"([+#-]+)\s*$").fill_null("")
    crowded = spellings.filter(is_crowded).lazy().with_columns(meaning=meaning)
    crowded = crowded.with_columns(votes=pl.col("exact_votes").sum().over("cell", "meaning"))
    return pl.concat([crowded.drop("meaning").collect(), others])
