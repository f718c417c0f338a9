"""From the user's ids to entity indexes, with an account of the links that name none."""

from dataclasses import dataclass, field
from pathlib import Path

import polars as pl

from ea_dgl.cache.artifact import READINGS, Artifact, Summary
from ea_dgl.common.errors import InputError
from ea_dgl.common.ids import with_indexes
from ea_dgl.common.settings import OTHER, SIDES, Side
from ea_dgl.data_contracts import Entities
from ea_dgl.formats.links import LinkList
from ea_dgl.formats.spreadsheet import unguarded
from ea_dgl.formats.terms import escaped_iri

SWAPPED_HINT = (
    "The columns look swapped: the left graph's ids come first. Swap them, or name them with "
    "the reading option columns=LEFT,RIGHT."
)
_IN_A_NOTICE = 5
_IN_A_SUMMARY = 1000


@dataclass(kw_only=True)
class Account:
    """What a stage has to say of the links that it read."""

    notices: list[str] = field(default_factory=list)
    skipped: list[list[str | None]] = field(default_factory=list)
    readings: dict[str, str] = field(default_factory=dict)

    @property
    def account(self) -> Summary:
        return {"notices": self.notices, "skipped": self.skipped, READINGS: self.readings}

    def skip(self, links: pl.DataFrame, what: str) -> None:
        """Count and list them. No line is given, since row order must not change a summary."""
        pairs = [list(pair) for pair in links.select(SIDES).sort(SIDES).head(_IN_A_SUMMARY).rows()]
        if pairs:
            shown = "; ".join(" = ".join(filter(None, pair)) for pair in pairs[:_IN_A_NOTICE])
            more = "; more in run.json" if len(pairs) > _IN_A_NOTICE else ""
            self.notices.append(f"Skipped {what} ({len(links):,}): {shown}{more}.")
            self.skipped += pairs


def respelled_ids(column: str, known: pl.Series, from_review: bool) -> pl.Expr:
    """For an unknown id, the known one that differs from it only in how it was saved."""

    def normalised(id_: pl.Expr) -> pl.Expr:
        bare = escaped_iri(unguarded(id_)).str.normalize("NFC")
        bare = bare.str.replace(r"^([0-9]+)\.0$", "${1}")
        # A spreadsheet saves our 007 as 7. Elsewhere, 7 may be an entity that is gone.
        return bare.str.replace(r"^0+([0-9]+)$", "${1}") if from_review else bare

    given = pl.col(column)
    ids = known.to_frame("id").with_columns(key=normalised(pl.col("id"))).unique("key", keep="none")
    found = normalised(given).replace_strict(ids["key"], ids["id"], default=given)
    return pl.when(given.is_in(known.implode()).fill_null(True)).then(given).otherwise(found)


@dataclass
class Resolver(Account):
    entities: dict[Side, pl.DataFrame]
    folders: dict[Side, Path] = field(default_factory=dict)
    """Those of the ingested graphs."""

    @classmethod
    def of(cls, left: Artifact, right: Artifact) -> "Resolver":
        folders: dict[Side, Path] = {"left": left.folder, "right": right.folder}
        return cls({side: Entities.read(own) for side, own in folders.items()}, folders=folders)

    @property
    def ids(self) -> dict[Side, pl.Series]:
        return {side: table["id"] for side, table in self.entities.items()}

    def existing(self, links: LinkList, noun: str) -> pl.DataFrame:
        """The distinct rows whose entities exist, in file order, spelled as in the graphs."""
        self.notices += links.notices
        self.readings |= {role: how for role, how in links.readings.items() if role}
        rows = links.rows
        if links.is_unordered:
            fits = self._knows("left", "left") & self._knows("right", "right")
            turned = ~fits & (self._knows("left", "right") | self._knows("right", "left"))
            rows = rows.with_columns(
                pl.when(turned).then(other).otherwise(side).alias(side)
                for side, other in OTHER.items()
            )
        rows = rows.with_columns(known=self._both_known(rows))
        if not rows["known"].all():
            rows = self.respelled(rows.with_columns(self._spelled_out(s, links) for s in SIDES))
            rows = rows.with_columns(known=self._both_known(rows))
        rows = rows.unique(rows.drop("line", "known").columns, keep="first", maintain_order=True)
        unknown = rows.filter(~pl.col("known"))
        if 2 * len(unknown) > len(rows):
            raise self._mostly_unknown(rows, unknown, noun, links.path)
        self.skip(unknown, f"{noun} that name an entity which is not in its graph")
        return rows.filter("known").drop("known")

    def respelled(self, links: pl.DataFrame) -> pl.DataFrame:
        from_review = "answer" in links.columns
        return links.with_columns(respelled_ids(s, ids, from_review) for s, ids in self.ids.items())

    def indexes(self, links: pl.DataFrame) -> pl.DataFrame:
        """The links by entity index, sorted."""
        return with_indexes(links, **self.entities).sort(SIDES)

    def are_linkable(self) -> pl.Expr:
        """For links whose entities exist."""
        return ~pl.any_horizontal(
            pl.col(side).is_in(table.filter(~pl.col("linkable"))["id"].implode()).fill_null(False)
            for side, table in self.entities.items()
        )

    def _both_known(self, rows: pl.DataFrame) -> pl.Series:
        left, right = (
            rows[side].is_in(table["id"].implode()).fill_null(True)
            for side, table in self.entities.items()
        )
        return left & right

    def _knows(self, side: Side, column: str) -> pl.Expr:
        """Whether that side's graph has the id in `column`. An empty cell is not unknown."""
        return pl.col(column).is_in(self.entities[side]["id"].implode()).fill_null(True)

    def _spelled_out(self, side: Side, links: LinkList) -> pl.Expr:
        """An id with its prefix expanded, or a database's key with the name of its table."""
        id_, table = pl.col(side), self.entities[side]
        prefix = id_.str.extract("^([^:]+):").replace_strict(
            links.prefixes, default=None, return_dtype=pl.String
        )
        expanded = prefix + id_.str.replace("^[^:]+:", "")
        keys = table.select("id", key=pl.col("id").str.extract("^[^:/]+:([^/].*)$"))
        keys = keys.drop_nulls().unique("key", keep="none")
        with_table = id_.replace_strict(
            keys["key"], keys["id"], default=None, return_dtype=pl.String
        )
        found = pl.coalesce(expanded, with_table, id_)
        return pl.when(self._knows(side, side)).then(id_).otherwise(found).alias(side)

    def _mostly_unknown(
        self, links: pl.DataFrame, unknown: pl.DataFrame, noun: str, path: Path | str
    ) -> InputError:
        first = unknown.head(1)
        side: Side = "right" if first.select(self._knows("left", "left")).item() else "left"
        swapped = links.filter(self._knows("left", "right") & self._knows("right", "left"))
        if 2 * len(swapped) >= len(links):
            hint = SWAPPED_HINT
        else:
            hint = f"That graph's ids look like {self.entities[side]['id'][0]!r}."
        return InputError(
            f"{first[side][0]!r} is not in the {side} graph, and {len(unknown):,} of "
            f"{len(links):,} {noun} name unknown entities. {hint}",
            path,
            first["line"][0],
        )
