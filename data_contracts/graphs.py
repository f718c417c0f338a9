"""One graph, as `ingest` writes it. Every `index` is the row number, in an order that follows a
fixed hash of side and id, so that neither file order nor numbering carries any signal."""

import dataframely as dy
import polars as pl

from ea_dgl.data_contracts.contract import Contract, follows_the_row_before

WITHHELD = "withheld"
"""With `names` off, this subfolder has the name attributes: `merge` needs them, no model may."""


class Indexed(Contract):
    index = dy.Int32(nullable=False)

    @dy.rule()
    def index_is_row_number(cls) -> pl.Expr:
        return pl.col("index") == pl.int_range(pl.len())

    @classmethod
    def as_first_rows(cls, rows: pl.DataFrame, start: int) -> pl.DataFrame:
        return rows.with_columns(pl.col("index") - start)


class Entities(Indexed):
    """Everything that stands in a triple or has an attribute. Blank nodes, classes and entities
    outside `--type` give evidence, but are not `linkable`."""

    id = dy.String(primary_key=True, min_length=1)
    name = dy.String(nullable=True)
    linkable = dy.Bool(nullable=False)


class Relations(Indexed):
    """The relations that the triples use."""

    id = dy.String(primary_key=True, min_length=1)


class AttributeNames(Indexed):
    """The attributes that the entities have."""

    id = dy.String(primary_key=True, min_length=1)


class Triples(Contract):
    """Edges between entities, each once, sorted."""

    head = dy.Int32(nullable=False, min=0)
    relation = dy.Int32(nullable=False, min=0)
    tail = dy.Int32(nullable=False, min=0)

    @dy.rule()
    def is_sorted(cls) -> pl.Expr:
        return follows_the_row_before("head", "relation", "tail")


class Attributes(Contract):
    """Literal values, each once, sorted. The value is null where a file gives none."""

    entity = dy.Int32(nullable=False, min=0)
    attribute = dy.Int32(nullable=False, min=0)
    value = dy.String(nullable=True)
    language = dy.String(nullable=True)
    datatype = dy.String(nullable=True)


class Literals(Indexed):
    """The heterograph's literal nodes: the distinct values of both graphs, sorted."""

    value = dy.String(primary_key=True)
