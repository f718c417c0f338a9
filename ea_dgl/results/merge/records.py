"""One wide table with a record for each cluster, and the values that it has no room for."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from typing import Self

import numpy as np
import polars as pl

from ea_dgl.common.errors import unknown_name
from ea_dgl.common.threads import side_by_side
from ea_dgl.data_contracts.merged import OtherValues, Records
from ea_dgl.formats.spreadsheet import write_csv
from ea_dgl.results.merge.statements import Clustered, Statements, read_statements
from ea_dgl.results.merge.vote import choose, is_placeholder
from ea_dgl.results.wording import counted, short_id

_ALWAYS_KEPT, _MOST_COLUMNS, _LEAST_FILLED = 50, 500, 0.05
_ORIGINS = {"_source": "source", "_source_id": "id"}
"""The endings of the columns that say where a value is from, and what each holds."""


@dataclass(frozen=True)
class RecordTables:
    wide: pl.DataFrame
    others: pl.DataFrame
    notices: tuple[str, ...] = ()

    @classmethod
    def read(cls, folder: Path) -> Self:
        return cls(Records.read(folder), OtherValues.read(folder))

    def write(self, folder: Path) -> None:
        side_by_side(
            lambda: Records.write(self.wide, folder),
            lambda: write_csv(self.wide, folder / "records.csv"),
            lambda: OtherValues.write(self.others, folder),
            lambda: write_csv(self.others, folder / "other_values.csv"),
        )


def make_records(clustered: Clustered, prefer: str | Sequence[str] = ()) -> RecordTables:
    """A value comes from the first source in `prefer` that has one, and else from a vote."""
    ranks = _ranks(list(clustered.sources), prefer)
    stated = read_statements(clustered, list(ranks))
    values, height = stated.values, len(stated.clusters)
    is_empty, properties = is_placeholder(values["value"]), _with_columns(stated)
    headings = properties.drop_nulls("column")["heading"].to_list()
    columns = properties["column"].cast(pl.Int64).fill_null(-1).to_numpy()
    column = columns[values["property"].to_numpy()]
    cell = column * height + values["cluster"].to_numpy()
    cell[is_empty] = -1
    rank = stated.entities["source"].replace_strict(ranks, return_dtype=pl.Int32)
    chosen, outvoted = choose(values, cell, len(headings) * height, rank)

    chosen_values, origins = [], []
    for heading, rows in zip(headings, chosen.reshape(len(headings), height), strict=True):
        # Not by indexing: Polars would take rows that are all null for columns.
        cells = values.select(pl.col("value", "entity").gather(pl.Series(rows).replace(-1, None)))
        chosen_values.append(cells["value"].alias(heading))
        whose = stated.entities.select(pl.all().gather(cells["entity"]))
        origins += [whose[name].alias(heading + ending) for ending, name in _ORIGINS.items()]

    left_out = {
        "not chosen": values[outvoted],
        "placeholder": values.filter(is_empty),
        "no column": values.filter((column < 0) & ~is_empty),
    }
    return RecordTables(
        stated.clusters.hstack([*chosen_values, *origins]),
        _other_values(stated, properties["heading"], left_out),
        _notices(stated, left_out["no column"]),
    )


def _ranks(sources: list[str], prefer: str | Sequence[str]) -> dict[str, int]:
    """All the sources, best first. Those that the user did not list share the last rank."""
    spelled = {source.casefold(): source for source in sources}
    typed = prefer.split(",") if isinstance(prefer, str) and prefer not in sources else prefer
    ranks: dict[str, int] = {}
    for name in filter(str.strip, [typed] if isinstance(typed, str) else typed):
        source = name if name in sources else spelled.get(name.strip().casefold())
        if source is None:
            raise unknown_name("source", name.strip(), sources)
        ranks.setdefault(source, len(ranks))
    return ranks | dict.fromkeys(sorted(set(sources) - set(ranks)), len(ranks))


def _with_columns(stated: Statements) -> pl.DataFrame:
    """The properties with their `heading`, and the number of their `column` if they get one.

    Beyond the first few, only well filled ones do, so the table grows no faster than its values.
    """
    sizes = np.bincount(stated.values["property"].to_numpy(), minlength=len(stated.properties))
    filled = pl.col("filled")
    place = filled.rank("ordinal", descending=True)
    is_dense = (place <= _MOST_COLUMNS) & (filled >= _LEAST_FILLED * len(stated.clusters))
    is_kept = (filled > 0) & ((place <= _ALWAYS_KEPT) | is_dense)
    return stated.properties.with_columns(filled=sizes).select(
        heading=pl.Series(_headings(stated.properties["shared"].to_list()), dtype=pl.String),
        column=pl.when(is_kept).then(is_kept.cum_sum() - 1),
    )


def _headings(ids: list[str]) -> list[str]:
    """Short names, numbered where two columns would else differ in no more than letter case."""
    taken, headings = set(Records.column_names()), []
    for short in map(short_id, ids):
        for number in count(1):
            heading = f"{short}_{number}" if number > 1 else short
            names = {heading.casefold() + ending for ending in ("", *_ORIGINS)}
            if taken.isdisjoint(names):
                break
        taken |= names
        headings.append(heading)
    return headings


def _other_values(
    stated: Statements, headings: pl.Series, by_reason: dict[str, pl.DataFrame]
) -> pl.DataFrame:
    rows = pl.concat(part.with_columns(reason=pl.lit(why)) for why, part in by_reason.items())
    rows = rows.sort("cluster", "property", maintain_order=True)
    return rows.with_columns(
        stated.entities[rows["entity"]],
        cluster=stated.clusters["cluster"].gather(rows["cluster"]),
        column=headings.gather(rows["property"]),
    ).select(OtherValues.column_names())


def _notices(stated: Statements, without_column: pl.DataFrame) -> tuple[str, ...]:
    notices = []
    if rare := without_column["property"].n_unique():
        notices.append(
            f"The records have no column for {counted(rare, 'rare attribute')} or relations. "
            f"See other_values.csv for their {counted(len(without_column), 'value')}."
        )
    if stated.unclustered:
        notices.append(
            f"The records leave out {counted(stated.unclustered, 'statement')} about entities "
            "that are not matched, such as classes. The fused graph of `ea-dgl merge` has them."
        )
    return tuple(notices)
