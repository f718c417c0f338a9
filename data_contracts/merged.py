"""The records, and the fused graph of `ea-dgl merge`, whose entities go by canonical ids."""

from pathlib import Path

import dataframely as dy
import polars as pl

from ea_dgl.data_contracts.contract import Contract

_GRAPHS = "^(left|right|both)$"


class Merged(Contract):
    @classmethod
    def path(cls, folder: Path) -> Path:
        return folder / f"{cls.table_name().partition('_')[2]}.parquet"


class MergedLinks(Merged):
    """Every link, in the user's ids. Seeds and answers have the score 1."""

    left = dy.String(primary_key=True)
    right = dy.String(primary_key=True)
    score = dy.Float64(nullable=False)
    source = dy.String(nullable=False, regex="^(seed|answer|match)$")
    canonical = dy.String(nullable=False)


class MergedEntities(Merged):
    """Each entity of either graph, and the canonical id that it has in the fused one."""

    side = dy.String(primary_key=True, regex="^(left|right)$")
    id = dy.String(primary_key=True)
    canonical = dy.String(nullable=False)
    name = dy.String(nullable=True)


class MergedTriples(Merged):
    """The edges of both graphs, each once. `source` says which graph states it."""

    head = dy.String(primary_key=True)
    relation = dy.String(primary_key=True)
    tail = dy.String(primary_key=True)
    source = dy.String(nullable=False, regex=_GRAPHS)


class MergedAttributes(Merged):
    """The values of both graphs, each once. Values that disagree are all kept."""

    entity = dy.String(nullable=False)
    attribute = dy.String(nullable=False)
    value = dy.String(nullable=True)
    language = dy.String(nullable=True)
    datatype = dy.String(nullable=True)
    source = dy.String(nullable=False, regex=_GRAPHS)


class ResolvedEntities(Merged):
    """Each entity of any source of `resolve`. One that is not matched has no `cluster`."""

    source = dy.String(nullable=False)
    id = dy.String(nullable=False)
    canonical = dy.String(nullable=False)
    name = dy.String(nullable=True)
    cluster = dy.Int64(nullable=True)


class ResolvedTriples(Merged):
    """The edges of all sources, each once, with the `sources` that state it."""

    head = dy.String(nullable=False)
    relation = dy.String(nullable=False)
    tail = dy.String(nullable=False)
    sources = dy.List(dy.String(nullable=True), nullable=False)


class ResolvedAttributes(Merged):
    """The values of all sources, each once. Values that disagree are all kept."""

    entity = dy.String(nullable=False)
    attribute = dy.String(nullable=False)
    value = dy.String(nullable=True)
    language = dy.String(nullable=True)
    datatype = dy.String(nullable=True)
    sources = dy.List(dy.String(nullable=True), nullable=False)


class ByCluster(Contract):
    """`cluster` is a number after `resolve`, and the canonical id after `align`. The user's own
    columns may follow those that are listed."""

    cluster = dy.Any()

    @classmethod
    def checked(cls, frame: pl.DataFrame) -> pl.DataFrame:
        return frame.with_columns(cls.validate(frame.select(cls.column_names()), cast=True))

    @classmethod
    def has_the_columns(cls, schema: pl.Schema) -> bool:
        return schema.names()[: len(cls.column_names())] == cls.column_names()


class Records(ByCluster):
    """One row for each cluster. The chosen values follow, and then where each is from."""

    size = dy.Int64(nullable=False, min=1)


class OtherValues(ByCluster):
    """The members' values that do not stand in the records."""

    column = dy.String(nullable=False)
    value = dy.String(nullable=False)
    language = dy.String(nullable=True)
    source = dy.String(nullable=False)
    id = dy.String(nullable=False)
    reason = dy.String(nullable=False)
