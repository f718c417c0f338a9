"""Between the user's ids and the indexes that the stages work with."""

import polars as pl


def with_indexes(table: pl.DataFrame, **vocabularies: pl.DataFrame) -> pl.DataFrame:
    """Each named column of ids, replaced by their `index` in its vocabulary, or else by null."""
    return table.with_columns(
        indexes_of(table[name], vocabulary["id"]) for name, vocabulary in vocabularies.items()
    )


def indexes_of(texts: pl.Series, distinct: pl.Series) -> pl.Series:
    """Where each text stands among the distinct ones, or null."""
    # A join, since `replace` builds its lookup table anew for every batch of rows.
    places = distinct.to_frame("text").with_row_index()
    wanted = texts.cast(pl.String).to_frame("text")
    found = wanted.join(places, on="text", how="left", maintain_order="left")
    return found["index"].cast(pl.Int32).alias(texts.name)


def rows_with_ids(vocabulary: pl.DataFrame, ids: pl.Series) -> pl.DataFrame:
    """A row for each of a few ids, of nulls if it is unknown."""
    found = vocabulary.filter(pl.col("id").is_in(ids.implode()))
    return found.select(pl.all().gather(indexes_of(ids, found["id"])))


def with_ids(table: pl.DataFrame, **ids: pl.Series) -> pl.DataFrame:
    """Each named column of indexes, replaced by those ids."""
    return table.with_columns(**{name: texts.gather(table[name]) for name, texts in ids.items()})
