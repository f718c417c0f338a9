"""Each entity's values as cells of words, and the entities that read most alike.

A cell holds all that one entity has under one attribute. The name, and an IRI that both graphs
use, count as attributes too. Empty unless both graphs have values.
"""

from pathlib import Path
from typing import NamedTuple

import numpy as np
import polars as pl
from scipy.sparse import csr_array

from ea_dgl.common.arrays import Arrays, Floats, Ints, membership, offsets
from ea_dgl.common.heap import trim_heap
from ea_dgl.common.ids import indexes_of
from ea_dgl.common.sparse import Rows, beside, holders, unit_rows
from ea_dgl.common.threads import side_by_side
from ea_dgl.data_contracts import AttributeNames
from ea_dgl.features.nearest_records import nearest_records
from ea_dgl.features.readings import read_values
from ea_dgl.features.settings import FeatureSettings
from ea_dgl.features.statements import IRI, NAME, stated_values
from ea_dgl.features.text import NOT_ASCII
from ea_dgl.features.tokens import (
    hashed_ngrams,
    in_latin_letters,
    incidence,
    listed_trigrams,
    split_words,
)
from ea_dgl.formats.terms import same_ids

_SPELT_WORDS = 30
"""Of a longer text, the later words count only whole, unless they are codes."""
_SHORT_CELL = 12
_SCRIPTS = "Hiragana Katakana Hangul Han Cyrillic Greek Arabic Hebrew Devanagari Thai"
_LONG_NGRAM, _LONG_NGRAM_LETTERS = 6, 60


def build(left: Path, right: Path, settings: FeatureSettings) -> Arrays:
    stated, counts = stated_values(left, right)
    arrays = cells_of(stated, counts)
    named = same_ids(AttributeNames.read(left), AttributeNames.read(right)).to_numpy()
    alike = np.concatenate([[[IRI, IRI], [NAME, NAME]], named]) - IRI
    return arrays and arrays | {
        "same_attributes": alike,
        "name_attributes": _name_attributes(stated),
    }


def cells_of(stated: pl.DataFrame, counts: list[int]) -> Arrays:
    """From rows of `side`, `entity`, `attribute` and `text`. The right graph's entities are
    numbered after the left's, and attributes from 0 for the IRI and 1 for the name. With one
    count there is one graph, whose entities are nearest to each other."""
    arrays, long = _tokens_of(stated, counts)
    if long is None:
        return {}
    trim_heap()
    return arrays | nearest_records(Rows.stored(arrays, "records"), long, counts[0])


def _tokens_of(stated: pl.DataFrame, counts: list[int]) -> tuple[Arrays, Rows | None]:
    """Also gives the long n-grams. The texts are freed before the search, which needs the room."""
    values = read_cells(stated, counts[0])
    if values["side"].n_unique() < len(counts):
        return {}, None
    split = split_cells(values, sum(counts))
    del values

    def by_long_ngrams() -> Arrays:
        starts = in_latin_letters(split.cells["words"].str.head(_LONG_NGRAM_LETTERS))
        return Rows.of(_by_own_rarity(split.holds @ hashed_ngrams(starts, _LONG_NGRAM))[0]).arrays(
            "long"
        )

    def by_spelling() -> Arrays:
        worded, word_rarity = _by_own_rarity(split.by_words())
        spelt, trigram_rarity = _by_own_rarity(split.by_trigrams())
        rarities = {"word_rarity": word_rarity, "trigram_rarity": trigram_rarity}
        return rarities | records_of(spelt, worded).arrays("records")

    spelling, long = side_by_side(by_spelling, by_long_ngrams)
    texts = {"script": _scripts(split.cells, sum(counts)), "word_texts": _bytes(split.vocabulary)}
    return split.arrays | spelling | texts, Rows.stored(long, "long")


class SplitCells(NamedTuple):
    """Cells as words and trigrams: all that does not depend on how rare those are."""

    cells: pl.DataFrame
    vocabulary: pl.Series
    spelling: csr_array
    """Words by trigrams."""
    in_cell: Ints
    """The cell of each word in `arrays`."""
    holds: csr_array
    """Entities by cells, with each cell's weight in the search."""
    arrays: Arrays

    def by_words(self) -> csr_array:
        return self.holds @ incidence(self.in_cell, self.arrays["word"], len(self.cells))

    def by_trigrams(self) -> csr_array:
        is_spelt = self.arrays["is_spelt"]
        spelt = incidence(self.in_cell[is_spelt], self.arrays["word"][is_spelt], len(self.cells))
        spelt.resize(len(self.cells), len(self.vocabulary))
        return self.holds @ (spelt @ self.spelling)


def split_cells(values: pl.DataFrame, entities: int) -> SplitCells:
    """From the rows that `read_cells` gives."""
    cell = pl.struct("entity", "attribute").rle_id()
    values = values.sort("entity", "attribute", "words", "low").with_columns(cell=cell)
    cells = values.unique("cell", keep="first", maintain_order=True)
    owners = cells["entity"].to_numpy()

    words = split_words(values["words"]).select("word", cell=pl.lit(values["cell"]).gather("row"))
    vocabulary = words["word"].unique().sort()
    words = words.with_columns(indexes_of(words["word"], vocabulary)).unique(maintain_order=True)
    latin = in_latin_letters(vocabulary).str.replace_all(" ", "", literal=True)
    spelling, letters = listed_trigrams(latin)
    has_digit = vocabulary.str.contains(r"\d").to_numpy()
    in_cell, word = words["cell"].to_numpy(), words["word"].to_numpy()
    word_starts = offsets(in_cell, len(cells))
    is_spelt = (np.arange(len(word)) - word_starts[in_cell] < _SPELT_WORDS) | has_digit[word]

    # In the search, a long description must not drown the name.
    weight = (np.diff(word_starts) / _SHORT_CELL).clip(1) ** -0.75
    weight *= 1 + 0.5 * (cells["attribute"].to_numpy() == NAME - IRI)
    holds = csr_array((weight, (owners, np.arange(len(cells)))), (entities, len(cells)), np.float32)
    arrays = {
        "cell_starts": _int(offsets(owners, entities)),
        "attribute": _int(cells["attribute"].to_numpy()),
        "low": cells["low"].to_numpy(),
        "high": cells["high"].to_numpy(),
        "word_starts": _int(word_starts),
        "word": _int(word),
        "is_spelt": is_spelt,
        "has_digit": has_digit,
        "trigram_starts": _int(spelling.indptr),
        "trigram": _int(spelling.indices),
        "trigram_letters": letters,
    }
    return SplitCells(cells, vocabulary, spelling, in_cell, holds, arrays)


def weighted(holds: csr_array, rarity: Floats) -> csr_array:
    """Unit TF-IDF rows. It writes into `holds`."""
    np.minimum(holds.data, 1.5, out=holds.data)
    holds.data *= rarity[holds.indices]
    return unit_rows(holds).matrix()


def records_of(spelt: csr_array, worded: csr_array) -> Rows:
    """Each entity as one unit row, from its `weighted` trigrams and words."""
    return unit_rows(beside(Rows.of(spelt), Rows.of(worded), 0.7).matrix())


def read_cells(stated: pl.DataFrame, left_count: int) -> pl.DataFrame:
    attribute = pl.col("attribute")
    # The attribute that a name was taken from must not count a second time.
    names = stated.filter(attribute == NAME).select("side", "entity", text=pl.col("text"))
    others = stated.filter(attribute >= 0).with_columns(pl.col("text").str.strip_chars())
    others = others.join(names, on=["side", "entity", "text"], how="anti")
    texts = pl.concat([stated.filter(attribute == NAME), others])
    values = read_values(texts.with_columns(column=2 * attribute + pl.col("side")))
    # IRIs that differ only in case or punctuation are different things.
    iris = stated.filter(attribute == IRI).with_columns(words="#" + pl.col("text").hash().cast(str))
    return pl.concat([values, iris], how="diagonal").with_columns(
        attribute - IRI, pl.col("entity") + pl.col("side") * left_count
    )


def _by_own_rarity(holds: csr_array) -> tuple[csr_array, Floats]:
    """Unit TF-IDF rows, and each token's rarity: 0 if all hold it, and 1 if only a pair does."""
    entities = max(int(np.count_nonzero(np.diff(holds.indptr))), 4)
    held_by = holders(Rows.of(holds)).clip(2)
    rarity = (np.log((entities + 1) / held_by) / np.log((entities + 1) / 2)).astype(np.float32)
    return weighted(holds, rarity), rarity


def _scripts(cells: pl.DataFrame, entities: int) -> Ints:
    """Of each entity's name: 0 for no name, and 1 for Latin letters."""
    names, text = cells.filter(attribute=NAME - IRI), pl.col("words")
    found = (
        pl.when(text.str.contains(rf"\p{{{script}}}")).then(number)
        for number, script in enumerate(_SCRIPTS.split(), 2)
    )
    foreign = names.filter(text.str.contains(NOT_ASCII)).select(
        "entity", script=pl.coalesce(*found, 1)
    )
    scripts = membership(names["entity"].to_numpy(), entities).astype(np.int8)
    scripts[foreign["entity"].to_numpy()] = foreign["script"].to_numpy()
    return scripts


def _name_attributes(stated: pl.DataFrame) -> Ints:
    """For each side, the attribute that most names were taken from, or -1."""
    early = stated.filter(pl.col("entity") < 1000)
    names = early.filter(attribute=NAME).drop("attribute")
    sources = early.filter(pl.col("attribute") >= 0).join(names, on=names.columns, how="semi")
    usual = (sources.filter(side=side)["attribute"].mode().min() for side in (0, 1))
    return np.array([-1 if attribute is None else attribute for attribute in usual])


def _bytes(texts: pl.Series) -> Ints:
    return np.frombuffer(texts.str.join("\n").item().encode(), np.uint8)


def _int(array: Ints) -> Ints:
    return array.astype(np.int32)
