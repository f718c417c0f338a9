"""Finds the entity that a user means."""

from collections.abc import Sequence

import polars as pl

from ea_dgl.common.errors import InputError
from ea_dgl.common.settings import OTHER, SIDES, Side
from ea_dgl.formats.terms import IRI
from ea_dgl.results.explain.graph import GraphTables
from ea_dgl.results.wording import LOCAL_NAME, visible

_LISTED = 5


def find_entity(
    graphs: dict[Side, GraphTables], text: str, sides: Sequence[Side] = SIDES
) -> tuple[Side, int]:
    """By id, else by name or the last part of an IRI. The first of `sides` to have it wins."""
    for way in _match_conditions(text):
        for side in sides:
            found = graphs[side].entities.filter(way)
            if len(found) == 1:
                return side, found["index"].item()
            if len(found):
                raise InputError(
                    f"'{visible(text)}' could be any of {len(found):,} entities in the {side} "
                    f"graph. Give its id: {_listed(graphs[side], found)}."
                )
    where = "either graph" if len(sides) > 1 else f"the {sides[0]} graph"
    raise InputError(
        f"No entity in {where} has the id or name '{visible(text)}'.{_hint(graphs, text, sides)}"
    )


def _match_conditions(text: str) -> list[pl.Expr]:
    id_, name, typed = pl.col("id"), pl.col("name"), text.strip()
    local = pl.when(id_.str.contains(IRI)).then(id_.str.extract(LOCAL_NAME))
    return [
        id_ == text,
        id_.is_in([typed, typed.removeprefix("<").removesuffix(">")]),
        name == typed,
        local == typed,
        pl.any_horizontal(part.str.to_lowercase() == typed.lower() for part in (name, id_, local)),
    ]


def _hint(graphs: dict[Side, GraphTables], text: str, sides: Sequence[Side]) -> str:
    other = OTHER[sides[0]]
    if len(graphs[other].entities.filter(pl.any_horizontal(_match_conditions(text)))):
        return f" The {other} graph has one: give the left entity first, then the right."
    holds = pl.col("id", "name").str.to_lowercase().str.contains(text.strip().lower(), literal=True)
    for side in sides:
        if len(near := graphs[side].entities.filter(pl.any_horizontal(holds))):
            return f" These contain it: {_listed(graphs[side], near)}."
    return ""


def _listed(graph: GraphTables, found: pl.DataFrame) -> str:
    shortest = found.sort(pl.coalesce("name", "id").str.len_chars(), "id")["index"][:_LISTED]
    names = ", ".join(str(graph.entity(index)) for index in shortest)
    return names + (f" and {len(found) - _LISTED:,} more" if len(found) > _LISTED else "")
