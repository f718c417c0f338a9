"""Both graphs' values as one table. A name, and an IRI that both graphs use, count as values."""

from pathlib import Path

import polars as pl

from ea_dgl.data_contracts import Attributes, Entities
from ea_dgl.formats.terms import same_iris

NAME, IRI = -1, -2
"""Their attribute numbers."""


def stated_values(left: Path, right: Path) -> tuple[pl.DataFrame, list[int]]:
    """Rows of `entity`, `attribute`, `text` and `side` (0 or 1), and the numbers of entities."""
    entities = [Entities.read(folder).rename({"index": "entity"}) for folder in (left, right)]
    shared = same_iris(*(table.rename({"entity": "index"}) for table in entities))["left"]
    is_shared = pl.col("id").is_in(entities[0]["id"].gather(shared).implode())
    sides = [
        pl.concat(
            [
                Attributes.read(folder).select("entity", "attribute", text="value"),
                own.select("entity", attribute=NAME, text="name"),
                own.filter(is_shared).select("entity", attribute=IRI, text="id"),
            ]
        ).with_columns(side=side)
        for side, (own, folder) in enumerate(zip(entities, (left, right), strict=True))
    ]
    return pl.concat(sides).drop_nulls(), [len(table) for table in entities]
