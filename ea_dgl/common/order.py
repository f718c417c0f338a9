"""An order that neither the file's rows nor the spelling of ids can leak through."""

from itertools import accumulate, repeat

import numpy as np
import polars as pl
from xxhash import xxh3_64_intdigest

from ea_dgl.common.arrays import Ints
from ea_dgl.common.settings import SIDES


def fixed_hash(texts: pl.Series, salt: int = 0) -> pl.Series:
    """Unlike Polars' own hash, this is the same in every release and on every machine."""
    digests = map(xxh3_64_intdigest, texts.cast(pl.Binary).to_list(), repeat(salt))
    return pl.Series(texts.name, np.fromiter(digests, np.uint64, len(texts)))


def entity_hashes(side: str, ids: pl.Series) -> pl.Series:
    """`side` is `left`, `right` or a source's name. Each gives the same ids another order."""
    return fixed_hash(ids, SIDES.index(side) if side in SIDES else xxh3_64_intdigest(side.encode()))


def encoded(*columns: pl.Series) -> tuple[pl.Series, list[Ints]]:
    """The distinct ids, and for each column where its ids stand among them."""
    # One pass over the text, where Polars' `unique` and `replace` take two.
    every = pl.concat(columns).to_arrow().dictionary_encode()
    ends = list(accumulate(map(len, columns)))[:-1]
    return pl.Series("id", every.dictionary), np.split(pl.Series(every.indices).to_numpy(), ends)


def numbered(side: str, *columns: pl.Series) -> tuple[pl.DataFrame, list[pl.Series]]:
    """The distinct ids as `index` and `id`, and each column with indexes in place of its ids."""
    ids, places = encoded(*columns)
    table = ids.to_frame().with_row_index("code").sort(entity_hashes(side, ids), "id")
    indexes = table["code"].arg_sort().cast(pl.Int32).to_numpy()
    parts = [pl.Series(own.name, indexes[at]) for own, at in zip(columns, places, strict=True)]
    return table.select("id").with_row_index(), parts
