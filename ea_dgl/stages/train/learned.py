"""A model's `learned` table, from the user's ids back to the indexes of the graphs at hand."""

from pathlib import Path

import polars as pl

from ea_dgl.common.arrays import Arrays
from ea_dgl.common.ids import with_indexes
from ea_dgl.common.settings import SIDES
from ea_dgl.data_contracts import AttributeNames, Relations
from ea_dgl.data_contracts.exports import Learned
from ea_dgl.train.exports import EXPORTS


def has_learned(model: Path) -> bool:
    return Learned.path(model / EXPORTS).is_file()


def read_learned(model: Path, left: Path, right: Path) -> Arrays:
    """Without the parts that are about single words. An id that is gone becomes -1."""
    is_word = pl.col("part").str.contains("_rarity$|^dictionary_")
    table = Learned.scan(model / EXPORTS).remove(is_word).collect()
    vocabularies = {
        f"{side}_{kind}": contract.read(folder)
        for side, folder in zip(SIDES, (left, right), strict=True)
        for kind, contract in (("relation", Relations), ("attribute", AttributeNames))
    }
    table = with_indexes(table, **vocabularies).with_columns(pl.col(*vocabularies).fill_null(-1))
    return {column.name: column.to_numpy() for column in table}


def read_dictionary(model: Path, kind: str) -> pl.DataFrame:
    """Each left `word`, a right `token` of this kind, and the `value` that joins them."""
    rows = Learned.scan(model / EXPORTS).filter(part=f"dictionary_{kind}")
    return rows.select(word="name", token="detail", value="value").collect()
