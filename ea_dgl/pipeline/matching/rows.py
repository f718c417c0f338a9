"""Reads new entities as the graph that they join was read."""

import math
import os
from collections.abc import Mapping, Sized
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Self

import numpy as np
import polars as pl

from ea_dgl.common.errors import InputError
from ea_dgl.common.ids import indexes_of
from ea_dgl.features.statements import NAME
from ea_dgl.formats.graph_files import GraphFiles
from ea_dgl.formats.graphs import read_graph
from ea_dgl.formats.input_files import BY_ROW, InputFile, ReadOptions
from ea_dgl.formats.opening import Rdf, open_input
from ea_dgl.formats.settings import IngestSettings
from ea_dgl.formats.statements import TRIPLE, no_rows
from ea_dgl.pipeline.fetch import input_files
from ea_dgl.pipeline.frames import Input, as_input
from ea_dgl.pipeline.matching.habits import Habits
from ea_dgl.pipeline.places import Given, checked_input, checked_options, places
from ea_dgl.stages.ingest.names import labels, names_in_ids
from ea_dgl.stages.ingest.other_names import own_labels

ROLE = "new"
_PLAIN_TYPES = (pl.String, pl.Categorical, pl.Enum, pl.Float64, pl.Date, pl.Null)
_FEW_ROWS = 50
_NO_TRIPLES = no_rows(*TRIPLE)


@dataclass(frozen=True)
class NewEntities:
    ids: pl.Series
    """Of those that have values."""
    values: pl.DataFrame
    """`entity`, `attribute`, `value` and `language`. The first two are numbers."""
    triples: pl.DataFrame
    """In ids, under the graph's relations."""
    unknown: tuple[str, ...] = ()
    """Attributes and relations that the graph lacks. They are numbered -10, -11 and so on."""
    has_ids: bool = True
    notices: tuple[str, ...] = ()
    labels: pl.Series | None = None
    """The names that the values give, if they were picked out in reading."""

    def names(self, habits: Habits) -> pl.Series:
        names = (
            self.labels
            if self.labels is not None
            else pl.Series([None] * len(self.ids), dtype=pl.String)
        )
        if habits.naming and self.labels is None:
            found = labels(self.values, {own: rank for rank, own in enumerate(habits.naming)})
            names = names.scatter(found["index"], found["label"])
        if habits.has_names_in_ids and names.has_nulls():
            return names.fill_null(names_in_ids(self.ids))
        return names

    def stated(self, names: pl.Series) -> pl.DataFrame:
        """As `features` takes them: `entity`, `attribute` and `text`."""
        values = self.values.select("entity", "attribute", text="value")
        if not names.count():
            return values
        entities = np.arange(len(names), dtype=np.int32)
        named = {"entity": entities, "attribute": np.full_like(entities, NAME), "text": names}
        return values.vstack(pl.DataFrame(named).drop_nulls())

    def renamed(self, attributes: dict[int, int]) -> Self:
        return replace(
            self, values=self.values.with_columns(pl.col("attribute").replace(attributes))
        )


def unknown_number(place: int) -> int:
    return -10 - place


def from_plain_frame(frame: pl.DataFrame, habits: Habits) -> NewEntities | None:
    """A short cut for a few records with just the graph's columns, as a live service has them.
    The readers, which take any table, would need longer than the matching."""
    key = habits.key_among(frame.columns)
    if key is None or len(key) > 1 or not habits.keys or not 0 < len(frame) <= _FEW_ROWS:
        return None
    numbers = [habits.attributes.get(name) for name in frame.columns]
    rest = {name for name, number in zip(frame.columns, numbers, strict=True) if number is None}
    if rest - {*key} or not all(own.is_integer() or own in _PLAIN_TYPES for own in frame.dtypes):
        return None
    rows = [list(map(_text, row)) for row in frame.rows()]
    ids = [row[frame.columns.index(key[0])] if key else str(at + 1) for at, row in enumerate(rows)]
    values = [
        (entity, number, text, None)
        for entity, row in enumerate(rows)
        for number, text in zip(numbers, row, strict=True)
        if text and number is not None
    ]
    if len({*ids} - {""}) < len(ids) or not values or any(own[2][0] == '"' for own in values):
        return None
    schema = {"entity": pl.Int32, "attribute": pl.Int32, "value": pl.String, "language": pl.String}
    table = pl.DataFrame(list(map(list, zip(*values, strict=True))), schema, orient="col")
    naming = [numbers.index(number) for number in habits.naming if number in numbers]
    names = pl.Series(
        [next((row[at] for at in naming if row[at]), None) for row in rows], dtype=pl.String
    )
    return NewEntities(pl.Series(ids), table, _NO_TRIPLES, has_ids=bool(key), labels=names)


def _text(cell: object) -> str:
    if isinstance(cell, float):
        return "" if math.isnan(cell) else str(cell).removesuffix(".0")
    return "" if cell is None else str(cell).strip()


def read_new(
    new: Input, attributes: Input | None, options: Mapping[str, Any], habits: Habits
) -> NewEntities | None:
    """Each input is a path, a URL or a data frame, or several. `options` are those of `--read`.

    None for the graph's headings with no rows below them, as a day without news gives.
    """
    new = [new] if _is_one_row(new, habits) else new  # type: ignore[list-item]
    if attributes is None and not options and (frame := _as_frame(new)) is not None:
        if frame.is_empty():
            return None
        entities = from_plain_frame(frame, habits)
        if entities:
            return entities
    with TemporaryDirectory(prefix="ea-dgl-") as name:
        scratch = Path(name)
        given = checked_input(as_input(new, scratch / ROLE))
        further = as_input(attributes, scratch / "attributes")
        return _from_files(
            given,
            checked_input(further) if further else None,
            checked_options(options),
            habits,
            scratch,
        )


def _is_one_row(given: object, habits: Habits) -> bool:
    """A dictionary may also hold columns, or the paths of tables by their names."""
    if not isinstance(given, dict) or not any(habits.known_as(str(key)) for key in given):
        return False
    cells = given.values()
    if any(isinstance(cell, Sized | Path) and not isinstance(cell, str) for cell in cells):
        return False
    # Unlike `Path.is_file`, this takes a text of any length.
    return not all(isinstance(cell, str) and os.path.isfile(cell) for cell in cells)  # noqa: PTH113


def _as_frame(given: Any) -> pl.DataFrame | None:
    if isinstance(given, pl.DataFrame):
        return given
    is_rows = isinstance(given, list) and all(isinstance(row, dict) for row in given)
    is_columns = isinstance(given, dict) and all(isinstance(own, list) for own in given.values())
    # What is no frame is refused by the readers, in their words.
    with suppress(TypeError, ValueError, pl.exceptions.PolarsError):
        if is_rows or is_columns or hasattr(given, "__arrow_c_stream__"):
            return pl.DataFrame(given)
    return None


def _from_files(
    given: Given,
    attributes: Given | None,
    options: ReadOptions,
    habits: Habits,
    scratch: Path,
) -> NewEntities | None:
    """Copies of what URLs name go into `scratch`."""
    own, further = (
        tuple(
            filter(
                None,
                (_as_usual(file, habits) for file in input_files(ROLE, places(it), how, scratch)),
            )
        )
        for it, how in ((given, options), (attributes, ReadOptions()))
    )
    if not own + further:
        return None
    read = read_graph(
        GraphFiles(triples=own or further, attributes=further if own else ()), IngestSettings()
    )
    stated = read.batched
    used = stated.triples.distinct("relation"), stated.attributes.distinct("attribute")
    graph = (stated + own_labels(stated, *used)[0]).whole()
    # Few rows do not show which relations hold values, but the graph does.
    edges = graph.triples.select(entity="head", attribute="relation", value="tail")
    rows = pl.concat(
        [edges.with_columns(is_edge=True), graph.attributes.with_columns(is_edge=False)],
        how="diagonal",
    )
    rows = rows.drop_nulls("value").remove(pl.col("attribute").is_in(habits.ignored))
    terms = {term: habits.known_as(term) or term for term in rows["attribute"].unique()}
    rows = rows.with_columns(pl.col("attribute").replace(terms))
    is_relation, is_attribute = (
        pl.col("attribute").is_in([*known]) for known in (habits.relations, habits.attributes)
    )
    is_edge = is_relation & (pl.col("is_edge") | ~is_attribute)
    values = rows.remove(is_edge)
    triples = rows.filter(is_edge).select(head="entity", relation="attribute", tail="value")
    unknown = tuple(sorted(values.remove(is_attribute)["attribute"].unique()))
    numbers = habits.attributes | {term: unknown_number(at) for at, term in enumerate(unknown)}
    ids = pl.concat([values["entity"], graph.listed["id"]]).unique(maintain_order=True)
    values = values.select(
        indexes_of(values["entity"], ids),
        pl.col("attribute").replace_strict(numbers, default=None, return_dtype=pl.Int32),
        "value",
        "language",
    ).cast({"attribute": pl.Int32})
    has_ids = "numbered by row" not in read.readings[ROLE]
    return NewEntities(ids, values, triples, unknown, has_ids, graph.notices)


def _as_usual(file: InputFile, habits: Habits) -> InputFile | None:
    """With the options that its first row and the graph's terms settle, unless some are given.
    None if it has only headings."""
    options, tables = file.options, []
    if options.id or options.edges or options.header is False:
        return file
    with suppress(InputError):
        opened = open_input(_with(file, header=True))
        tables = [] if isinstance(opened, Rdf) else opened
    if len(tables) != 1:
        return file
    table = tables[0]
    terms = [habits.known_as(heading) for heading in table.headings]
    if len(terms) == 3 and table.plain_headings == table.headings:
        middle = table.rows[table.headings[1]].drop_nulls().unique().head(_FEW_ROWS)
        has_terms = any(map(habits.known_as, middle))
        if terms[1] and not terms[0] and (has_terms or not habits.keys):
            return _with(file, header=False, edges=("1", "2", "3"))
        if has_terms and not terms[1]:
            return _with(file, edges=("1", "2", "3"))
    if not any(terms):
        return file
    if table.rows.is_empty():
        return None
    key = habits.key_among(table.headings)
    return _with(file, header=True, id=None if key is None else key or (BY_ROW,))


def _with(file: InputFile, **options: object) -> InputFile:
    return file.model_copy(update={"options": file.options.model_copy(update=options)})
