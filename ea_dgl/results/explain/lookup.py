"""Finds the entity that a user means."""

from collections.abc import Mapping, Sequence

import polars as pl

from ea_dgl.common.errors import InputError
from ea_dgl.common.settings import OTHER, SIDES, Side
from ea_dgl.formats.terms import IRI
from ea_dgl.results.explain.cluster_tables import ClusterTables
from ea_dgl.results.explain.graph import GraphTables
from ea_dgl.results.explain.parts import Member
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


def find_member(run: ClusterTables, text: str) -> Member:
    """As `find_entity`, in any source or, given as `SOURCE:ID`, in that one. A name may fit
    several entities if they are all in one cluster."""
    narrowed = [
        ({source: graph}, text[len(source) + 1 :])
        for source, graph in run.graphs.items()
        if text.casefold().startswith(f"{source.casefold()}:")
    ]
    for graphs, typed in (*narrowed, (run.graphs, text)):
        for way in _match_conditions(typed):
            if len(found := _in_all(graphs, way)):
                clusters = found.join(run.clusters, on=["source", "id"], how="left")["cluster"]
                # An id is meant for one entity, and tables often number their rows alike.
                is_one = clusters.n_unique() == 1 and not clusters.has_nulls()
                if len(found) == 1 or (is_one and typed not in found["id"]):
                    return run.members(found[:1])[0]
                raise InputError(
                    f"'{visible(text)}' could be any of {len(found):,} entities. Give its source "
                    f"and id: {_some_members(run, found)}."
                )
    graphs, typed = narrowed[0] if narrowed else (run.graphs, text)
    near = _in_all(graphs, _contains(typed))
    hint = f" These contain it: {_some_members(run, near)}." if len(near) else ""
    raise InputError(f"No entity has the id or name '{visible(text)}'.{hint}")


def _in_all(graphs: Mapping[str, GraphTables], condition: pl.Expr) -> pl.DataFrame:
    return pl.concat(
        graph.entities.filter(condition).with_columns(source=pl.lit(source))
        for source, graph in graphs.items()
    )


def _some_members(run: ClusterTables, found: pl.DataFrame) -> str:
    return _first_few(run.members(_shortest(found)), len(found))


def _contains(text: str) -> pl.Expr:
    lower = pl.col("id", "name").str.to_lowercase()
    return pl.any_horizontal(lower.str.contains(text.strip().lower(), literal=True))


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
    for side in sides:
        if len(near := graphs[side].entities.filter(_contains(text))):
            return f" These contain it: {_listed(graphs[side], near)}."
    return ""


def _listed(graph: GraphTables, found: pl.DataFrame) -> str:
    return _first_few([graph.entity(index) for index in _shortest(found)["index"]], len(found))


def _shortest(found: pl.DataFrame) -> pl.DataFrame:
    order = [pl.coalesce("name", "id").str.len_chars(), pl.col("id")]
    return found.sort(order, maintain_order=True).head(_LISTED)


def _first_few(shown: Sequence[object], total: int) -> str:
    more = f" and {total - len(shown):,} more" if total > len(shown) else ""
    return ", ".join(map(str, shown)) + more
