"""The `cells` of a few new entities, in the tokens and rarities of an earlier run."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
import polars as pl
from scipy.sparse import csr_array

from ea_dgl.common.arrays import Arrays, Floats, Ints
from ea_dgl.common.sparse import Rows
from ea_dgl.features.cells import read_cells, records_of, split_cells, weighted
from ea_dgl.features.readings import read_values

type Habit = tuple[int, str, bool]
"""An attribute, a text, and whether that is a filler there. If not, it is a date that shows the
attribute to have the day first."""

_DAY_FIRST, _EITHER_WAY = "31/12/2000", "01/02/2000"
_RAREST = np.float32(1)


def habits_in(values: pl.DataFrame) -> list[Habit]:
    """What one row cannot show of its columns, from the graph's rows of `attribute` and `text`."""
    values = values.select("attribute", "text", is_probe=False).drop_nulls()
    values = values.filter(pl.col("text").str.contains(r"\d"))
    probes = values.unique("attribute").with_columns(text=pl.lit(_EITHER_WAY), is_probe=True)
    read = read_values(pl.concat([values, probes]).with_columns(column="attribute"))
    day_first = read.filter("is_probe", pl.col("words").str.ends_with("0201"))
    dropped = values.filter(pl.col("text").str.len_bytes() < len(_DAY_FIRST)).join(
        read, on=["attribute", "text"], how="anti"
    )
    return pl.concat(
        [
            day_first.select("attribute", text=pl.lit(_DAY_FIRST), is_filler=False),
            dropped.select("attribute", "text", is_filler=True).unique(),
        ]
    ).rows()


@dataclass(frozen=True)
class Tokens:
    """The words and trigrams of both graphs, and their rarities."""

    words: pl.Series
    """Sorted, and numbered in that order."""
    word_rarity: Floats
    trigram_codes: Ints
    trigram_rarity: Floats

    @classmethod
    def of(cls, cells: Arrays, words: pl.Series | None = None) -> Self:
        if words is None:
            text = pl.Series([cells["word_texts"].tobytes()]).cast(pl.String)
            words = text.str.split("\n").explode()
        codes = _codes(cells["trigram_letters"])
        return cls(words, cells["word_rarity"], codes, cells["trigram_rarity"])

    def word_numbers(self, words: pl.Series) -> Ints:
        """-1 for an unknown word."""
        places = self.words.search_sorted(words).to_numpy().clip(max=len(self.words) - 1)
        is_known = self.words[places].to_numpy() == words.to_numpy()
        return np.where(is_known, places.astype(np.int32), -1)

    def trigram_numbers(self, letters: Ints) -> Ints:
        """Of rows of three letters. -1 for an unknown one."""
        codes = _codes(letters)
        places = np.searchsorted(self.trigram_codes, codes).clip(max=len(self.trigram_codes) - 1)
        return np.where(self.trigram_codes[places] == codes, places, -1).astype(np.int32)


def new_cells(stated: pl.DataFrame, count: int, tokens: Tokens, habits: Sequence[Habit]) -> Arrays:
    """From rows of `entity`, `attribute` and `text`. Empty if none of them says anything.

    The words keep numbers of their own, and `known_word` has those of the graphs, or -1. The
    trigrams are numbered as in the graphs, with the unknown ones after them.
    """
    values = _read(stated, habits)
    if values.is_empty():
        return {}
    split = split_cells(values, count)
    word = tokens.word_numbers(split.vocabulary)
    trigram = tokens.trigram_numbers(split.arrays["trigram_letters"])
    word_rarity = np.where(word < 0, _RAREST, tokens.word_rarity[word])
    rarity = np.where(trigram < 0, _RAREST, tokens.trigram_rarity[trigram])
    spelt = weighted(split.by_trigrams(), rarity)
    own = records_of(spelt, weighted(split.by_words(), word_rarity))

    # Unknown tokens have lengthened the rows, and now go, as nothing else holds them.
    trigrams = len(tokens.trigram_rarity)
    columns = np.append(trigram[: spelt.shape[1]], np.where(word < 0, -1, word + trigrams))
    columns = columns[own.columns]
    starts = np.append(0, np.cumsum(columns >= 0))[own.starts]
    known = own.values[columns >= 0], columns[columns >= 0], starts
    records = Rows.of(csr_array(known, (count, trigrams + len(tokens.words))))
    unknown = np.flatnonzero(trigram < 0)
    trigram[unknown] = trigrams + np.arange(len(unknown))
    return {
        **split.arrays,
        "known_word": word,
        "word_rarity": word_rarity,
        "trigram": trigram[split.arrays["trigram"]],
        "trigram_rarity": np.append(tokens.trigram_rarity, rarity[unknown]),
        **records.arrays("records"),
    }


def _read(stated: pl.DataFrame, habits: Sequence[Habit]) -> pl.DataFrame:
    fillers = [(attribute, text) for attribute, text, is_filler in habits if is_filler]
    if fillers and not {text for _, text in fillers}.isdisjoint(stated["text"]):
        dropped = pl.DataFrame(fillers, stated.drop("entity").schema, orient="row")
        stated = stated.join(dropped, on=dropped.columns, how="anti")
    examples = [(-1, attribute, text) for attribute, text, is_filler in habits if not is_filler]
    if not examples:
        return read_cells(stated.with_columns(side=0), 0)
    stated = pl.concat([stated, pl.DataFrame(examples, stated.schema, orient="row")])
    return read_cells(stated.with_columns(side=0), 0).filter(pl.col("entity") >= 0)


def _codes(letters: Ints) -> Ints:
    return letters.astype(np.int32) @ np.array([1 << 16, 1 << 8, 1], np.int32)
