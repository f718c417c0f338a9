"""Finds the entities that a file names among several sources, with an account of the others."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

import polars as pl

from ea_dgl.cache.artifact import Artifact
from ea_dgl.common.errors import InputError
from ea_dgl.data_contracts import Entities
from ea_dgl.formats.spreadsheet import unguarded
from ea_dgl.formats.tables.table import some
from ea_dgl.stages.split.resolve import Account, respelled_ids

_ENDINGS = r"^.*[/\\]|(?:\.[a-z0-9]{2,7}){1,2}$"


@dataclass
class SourceIds:
    sources: Mapping[str, Artifact]
    said: Account = field(default_factory=Account)

    @cached_property
    def entities(self) -> dict[str, pl.DataFrame]:
        return {name: Entities.read(own.folder) for name, own in self.sources.items()}

    @cached_property
    def every(self) -> pl.DataFrame:
        tables = self.entities.items()
        parts = (own.select("id", "linkable", source=pl.lit(name)) for name, own in tables)
        return pl.concat(parts).with_row_index("entity")

    def source_named(self, texts: pl.Series) -> pl.Series:
        """The source that each text names, in any case or as a file. Else null."""
        distinct = texts.drop_nulls().unique()
        names = {name.lower(): name for name in self.sources}
        lower = pl.lit(distinct).str.to_lowercase()
        found = pl.coalesce(
            pl.when(pl.lit(distinct).is_in(list(self.sources))).then(pl.lit(distinct)),
            *(
                text.replace_strict(names, default=None, return_dtype=pl.String)
                for text in (lower, lower.str.replace_all(_ENDINGS, ""))
            ),
        )
        meant = pl.select(found).to_series()
        return texts.replace_strict(distinct, meant, default=None, return_dtype=pl.String)

    def share_known(self, ids: pl.Series) -> float:
        """Of a sample of these ids, the share that any source has."""
        sample = ids.drop_nulls().gather_every(len(ids) // 1000 + 1)
        sample = pl.select(unguarded(pl.lit(sample))).to_series()
        found = self.every["id"].filter(self.every["id"].is_in(sample.implode()))
        return int(sample.is_in(found.implode()).sum()) / max(len(sample), 1)

    def located(
        self, mentions: pl.DataFrame, path: Path | str, from_review: bool = False
    ) -> pl.DataFrame:
        """Rows of `line`, `source` and `id`, spelled as in the sources.

        They gain `entity` and `linkable` from `every`, which are null for an unknown entity. A
        null source is found by the id.
        """
        source = self.source_named(mentions["source"]).fill_null(mentions["source"])
        rows = self._looked_up(mentions.with_columns(source=source), path)
        is_unknown = pl.col("linkable").is_null()
        if not rows["linkable"].has_nulls():
            return rows
        for name, table in self.entities.items():
            is_own = is_unknown & (pl.col("source").is_null() | (pl.col("source") == name))
            if rows.select(is_own.any()).item():
                ids = respelled_ids("id", table["id"], from_review)
                rows = rows.with_columns(id=pl.when(is_own).then(ids).otherwise("id"))
        return self._looked_up(rows.drop("entity", "linkable"), path)

    def check_mostly_known(self, located: pl.DataFrame, noun: str, path: Path | str) -> None:
        unknown = located.filter(pl.col("linkable").is_null())
        # Known clusters may well cover more sources than this run has.
        elsewhere = unknown.filter(~pl.col("source").is_in(list(self.sources)))
        within = unknown.filter(pl.col("source").is_in(list(self.sources)).fill_null(True))
        if len(elsewhere) == len(located) > 0:
            source, line = elsewhere.select("source", "line").row(0)
            problem = f"there is no source {source!r}, only {some(map(repr, self.sources))}."
            raise InputError(f"{problem} To name one, give it as NAME=FILE.", path, line)
        if 2 * len(within) > len(located) - len(elsewhere):
            source, id_, line = within.select("source", "id", "line").row(0)
            name = source or next(iter(self.sources))
            raise InputError(
                f"{id_!r} is not in {f'the source {source!r}' if source else 'any source'}, "
                f"and {len(within):,} of the {len(located):,} entities in the {noun} are unknown. "
                f"The ids of {name!r} look like {self.entities[name]['id'][0]!r}.",
                path,
                line,
            )

    def _looked_up(self, rows: pl.DataFrame, path: Path | str) -> pl.DataFrame:
        if rows["source"].has_nulls():
            bare = rows.filter(pl.col("source").is_null())
            holders = self.every.join(bare, on="id", how="semi").group_by("id").agg("source")
            shared = holders.filter(pl.col("source").list.len() > 1)
            if len(unclear := bare.drop("source").join(shared, on="id", maintain_order="left")):
                id_, sources, line = unclear.select("id", "source", "line").row(0)
                raise InputError(
                    f"the id {id_!r} stands in several sources ({some(sources)}). Say which is "
                    "meant: add a column of source names before each column of ids, or head "
                    "each column of ids with the name of its source.",
                    path,
                    line,
                )
            found = holders.select("id", holder=pl.col("source").list.first())
            rows = rows.join(found, on="id", how="left", maintain_order="left")
            rows = rows.with_columns(source=pl.coalesce("source", "holder")).drop("holder")
        return rows.join(self.every, on=["source", "id"], how="left", maintain_order="left")
