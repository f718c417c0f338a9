"""How the graph that new entities will join was written. A few rows cannot show that themselves."""

import re
from collections.abc import Iterable
from functools import cached_property
from pathlib import Path

import polars as pl
from pydantic import BaseModel

from ea_dgl.cache.artifact import READINGS, Artifact
from ea_dgl.data_contracts import AttributeNames, Attributes, Entities, Relations
from ea_dgl.features.new_cells import Habit, habits_in
from ea_dgl.formats.settings import IngestSettings
from ea_dgl.formats.tables.headings import words
from ea_dgl.formats.terms import IRI
from ea_dgl.stages.ingest.names import name_ranks

_SAMPLED_ENTITIES = 20_000
_RECORDS = re.compile(r"records? (?:numbered by row|with the id ((?:'[^']*'(?: and )?)+))")


class Habits(BaseModel):
    attributes: dict[str, int] = {}
    """Each id's number."""
    labels: dict[int, str] = {}
    """What to call each number."""
    relations: set[str] = set()
    keys: list[tuple[str, ...]] = []
    """The id columns of each table of records. None of them where it was numbered by row."""
    ignored: set[str] = set()
    naming: list[int] = []
    """The attributes that hold names, best first."""
    has_names_in_ids: bool = False
    has_iris: bool = False
    readings: list[Habit] = []

    @cached_property
    def _spellings(self) -> dict[str, str]:
        columns = [*self.attributes, *self.relations, *(name for key in self.keys for name in key)]
        # A foreign key's relation is called TABLE.COLUMN.
        ends = {own.rpartition(".")[2]: own for own in self.relations if "/" not in own}
        exact = ends | {own: own for own in columns}
        return {_plain(name): own for name, own in exact.items()} | exact

    def known_as(self, term: str) -> str | None:
        """The graph's own spelling of an attribute, a relation or an id column."""
        return self._spellings.get(term) or self._spellings.get(_plain(term))

    def key_among(self, headings: Iterable[str]) -> tuple[str, ...] | None:
        """The id columns among these. None of them if all are known to hold something else."""
        own = {
            self.known_as(heading): heading for heading in headings if heading not in self.ignored
        }
        for key in filter(None, self.keys):
            if all(name in own for name in key):
                return tuple(own[name] for name in key)
        return None if None in own else ()


def habits_of(graph: Path, settings: IngestSettings) -> Habits:
    # Entities are numbered by a hash, so the first ones are a random sample.
    names = Entities.scan(graph).head(_SAMPLED_ENTITIES).select("id", "name", entity="index")
    values = Attributes.scan(graph).filter(pl.col("entity") < _SAMPLED_ENTITIES)
    is_name = (pl.col("value").str.strip_chars() == pl.col("name")).fill_null(False)
    sample = names.join(values, on="entity", how="left").with_columns(is_name=is_name).collect()
    attributes = AttributeNames.read(graph)["id"]
    numbers = {name: number for number, name in enumerate(attributes)}
    usual = name_ranks(attributes, settings.name_attributes)
    shares = sample.drop_nulls("attribute").group_by("attribute").agg(pl.col("is_name").mean())
    others = shares.filter(pl.col("is_name") > 0.5).sort("is_name", "attribute", descending=True)
    naming = [
        *(numbers[name] for name in sorted(usual, key=usual.__getitem__)),
        *others["attribute"],
    ]
    is_valued = sample.drop_nulls("name").group_by("entity").agg(pl.col("is_name").any())
    return Habits(
        attributes=numbers,
        labels=dict(enumerate(attributes)),
        relations={*Relations.read(graph)["id"]},
        naming=list(dict.fromkeys(naming)),
        has_names_in_ids=not is_valued["is_name"].all(),
        has_iris=sample["id"].str.contains(IRI).any(),
        readings=habits_in(sample.select("attribute", text="value")),
    )


def keys_of(graph: Artifact) -> list[tuple[str, ...]]:
    """From the sentence that says how it was read, which earlier releases have stored too."""
    said = " ".join(graph.summary.get(READINGS, {}).values())
    return [tuple(re.findall("'([^']*)'", key)) for key in _RECORDS.findall(said)]


def _plain(term: str) -> str:
    return "".join(words(term))
