"""An order that neither the file's rows nor the spelling of ids can leak through."""

from itertools import accumulate

import polars as pl
from xxhash import xxh3_64_intdigest

from ea_dgl.common.settings import SIDES


def fixed_hash(texts: pl.Series, salt: int = 0) -> pl.Series:
    """Unlike Polars' own hash, this is the same in every release and on every machine."""
    digests = [xxh3_64_intdigest(text, salt) for text in texts.cast(pl.Binary).to_list()]
    return pl.Series(texts.name, digests, dtype=pl.UInt64)


def numbered(side: str, *columns: pl.Series) -> tuple[pl.DataFrame, list[pl.Series]]:
    """The distinct ids as `index` and `id`, and each column with indexes in place of its ids.

    `side` is `left`, `right` or a source's name. Each gives the same ids another order.
    """
    salt = SIDES.index(side) if side in SIDES else xxh3_64_intdigest(side.encode())
    # One pass over the text, where Polars' `unique` and `replace` take two.
    encoded = pl.concat(columns).to_arrow().dictionary_encode()
    ids = pl.Series("id", encoded.dictionary)
    table = ids.to_frame().with_row_index("code").sort(fixed_hash(ids, salt), "id")
    indexes = table["code"].arg_sort().cast(pl.Int32).gather(pl.Series(encoded.indices))
    starts = accumulate(map(len, columns), initial=0)
    parts = [
        indexes.slice(start, len(column)).alias(column.name)
        for start, column in zip(starts, columns, strict=False)
    ]
    return table.select("id").with_row_index(), parts
