"""Labels for blank nodes that follow from what is said of them, not from the parse.

A node's colour starts as a hash of its own statements, and is then mixed with its blank neighbours'
colours until that tells no more nodes apart (Weisfeiler-Leman refinement).
"""

from dataclasses import dataclass, replace

import numpy as np
import polars as pl
from numpy.typing import NDArray

from ea_dgl.common.order import fixed_hash
from ea_dgl.formats.statements import ATTRIBUTE, BatchedStatements, Statements
from ea_dgl.formats.terms import BLANK

type Colours = NDArray[np.uint64]
_ROUNDS = 32
"""Nodes still alike after this many, deep in a list of equal items, are numbered in file order."""
_JOINS_ONE = pl.any_horizontal(pl.col("head", "tail").str.starts_with(BLANK))
_DESCRIBES_ONE = pl.col("entity").str.starts_with(BLANK)


@dataclass(frozen=True)
class _Edges:
    """Between blank nodes, in both directions."""

    sources: NDArray[np.int64]
    targets: NDArray[np.int64]
    kinds: Colours


def about_blank_nodes(graph: BatchedStatements) -> Statements:
    triples, attributes = graph.triples.filter(_JOINS_ONE), graph.attributes.filter(_DESCRIBES_ONE)
    return Statements(triples.whole(), attributes.whole())


def with_stable_labels(graph: BatchedStatements) -> BatchedStatements:
    blank = about_blank_nodes(graph)
    if blank.triples.is_empty() and blank.attributes.is_empty():
        return graph
    triples, attributes = (
        graph.triples.filter(~_JOINS_ONE),
        graph.attributes.filter(~_DESCRIBES_ONE),
    )
    return replace(graph, triples=triples, attributes=attributes) + _relabelled(blank).batched()


def _relabelled(graph: Statements) -> Statements:
    mentions = pl.concat([graph.triples["head"], graph.triples["tail"], graph.attributes["entity"]])
    nodes = mentions.filter(mentions.str.starts_with(BLANK)).unique(maintain_order=True)
    colours, edges = _describe(graph, nodes)
    colours = _refine(colours, edges)
    for _ in range(_ROUNDS):
        if not len(picked := _one_per_tied_group(colours, edges)):
            break
        colours[picked] = _mix(colours[picked] + _places_among_equals(colours[picked]))
        colours = _refine(colours, edges)
    colours = _mix(colours + _places_among_equals(colours))
    labels = pl.Series([f"{BLANK}b{colour:016x}" for colour in colours.tolist()])
    return replace(
        graph,
        triples=graph.triples.with_columns(pl.col("head", "tail").replace(nodes, labels)),
        attributes=graph.attributes.with_columns(pl.col("entity").replace(nodes, labels)),
    )


def _describe(graph: Statements, nodes: pl.Series) -> tuple[Colours, _Edges]:
    value = pl.concat_str(pl.col(ATTRIBUTE[1:]).fill_null(""), separator="\0")
    views = [
        graph.triples.select(node="head", other="tail", says=">" + pl.col("relation")),
        graph.triples.select(node="tail", other="head", says="<" + pl.col("relation")),
        graph.attributes.select(node="entity", other=pl.lit(""), says=value),
    ]
    facts = pl.concat(view.filter(pl.col("node").str.starts_with(BLANK)) for view in views).unique()
    numbers = pl.col("node", "other").replace_strict(nodes, range(len(nodes)), default=-1)
    node, other = facts.select(numbers).to_numpy().astype(np.int64).T
    named_other = pl.when(~pl.col("other").str.starts_with(BLANK)).then("other").fill_null("")
    kinds = fixed_hash(facts.select(pl.col("says") + "\0" + named_other).to_series()).to_numpy()
    colours = np.zeros(len(nodes), np.uint64)
    np.add.at(colours, node, kinds)
    inner = other >= 0
    return colours, _Edges(other[inner], node[inner], kinds[inner])


def _refine(colours: Colours, edges: _Edges) -> Colours:
    for _ in range(_ROUNDS):
        mixed = _mix(colours)
        np.add.at(mixed, edges.targets, _mix(colours[edges.sources] ^ edges.kinds))
        if pl.Series(mixed).n_unique() == pl.Series(colours).n_unique():
            break
        colours = mixed
    return colours


def _one_per_tied_group(colours: Colours, edges: _Edges) -> NDArray[np.int64]:
    """Twins can be numbered in any order, but their twin children must then follow suit."""
    tied = pl.Series(colours).is_duplicated().to_numpy()
    joining = tied[edges.sources] & tied[edges.targets]
    ends = edges.sources[joining], edges.targets[joining]
    if not joining.any():
        return np.empty(0, np.int64)
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    _, groups = connected_components(coo_array((np.ones(len(ends[0])), ends), (len(tied),) * 2))
    members: NDArray[np.int64] = np.unique(ends[0])
    members = members[np.argsort(colours[members], kind="stable")]
    firsts: NDArray[np.int64] = np.unique(groups[members], return_index=True)[1]
    return members[firsts]


def _places_among_equals(colours: Colours) -> Colours:
    places = pl.DataFrame({"colour": colours}).select(pl.col("colour").cum_count().over("colour"))
    return places.to_series().to_numpy().astype(np.uint64)


def _mix(values: Colours) -> Colours:
    """SplitMix64's finaliser."""
    values = (values ^ (values >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    values = (values ^ (values >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return values ^ (values >> np.uint64(31))
