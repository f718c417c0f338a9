"""The one id under which entities that are the same thing are fused.

It is made from the id of one member, or from the cluster's lasting id, and nothing else. So it
stays the same when other links, other entities or the order of rows change.
"""

from collections.abc import Mapping
from pathlib import Path
from urllib.parse import quote

import numpy as np
import polars as pl
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from ea_dgl.common.arrays import Ints, membership
from ea_dgl.data_contracts import Entities
from ea_dgl.formats.terms import BLANK, IRI, unbracketed

NAMESPACE = "urn:ea-dgl:"


def generated_iris(ids: pl.Series, kind: str) -> pl.Series:
    """An IRI for each id that has none. Different ids get different IRIs."""
    odd = ids.str.contains(r"[^A-Za-z0-9_.~-]").arg_true()
    quoted = pl.Series([quote(id_, safe="") for id_ in ids.gather(odd)], dtype=pl.String)
    prefix = f"{NAMESPACE}{quote(kind, safe='')}:"
    return (prefix + ids.clone().scatter(odd, quoted)).alias(ids.name)


def read_nodes(sources: Mapping[str, Path]) -> pl.DataFrame:
    """All entities with their `source`, numbered as `node`. Sources follow in order of name."""
    parts = []
    for source in sorted(sources):
        own = Entities.read(sources[source])
        parts.append(
            own.with_columns(source=pl.lit(source), made=generated_iris(own["id"], source))
        )
    return pl.concat(parts).with_row_index("node")


def with_canonical_ids(nodes: pl.DataFrame, links: Ints) -> pl.DataFrame:
    """Adds `own`, an entity's id if it stood alone, and `canonical`. `links` are pairs of nodes.

    If the nodes have a `cluster`, that gives the canonical id.
    """
    id_, iri, source = pl.col("id"), pl.col("iri"), pl.col("source")
    nodes = nodes.with_columns(iri=pl.when(id_.str.contains(IRI)).then(unbracketed(id_)))
    pairs = np.concatenate([links, _shared_vocabulary(nodes, links)])
    adjacency = coo_array((np.ones(len(pairs)), tuple(pairs.T)), (len(nodes),) * 2)
    nodes = nodes.with_columns(group=pl.Series(connected_components(adjacency)[1]))

    # The same IRI may stand for different things in two sources, and then the first keeps it.
    keeps_iri = iri.is_not_null() & (pl.col("group") == pl.col("group").first().over("iri"))
    is_plain_blank = id_.str.starts_with(BLANK) & (source + id_).str.contains(
        rf"^[A-Za-z0-9_]+{BLANK}[A-Za-z0-9_]+$"
    )
    nodes = nodes.with_columns(
        own=pl.when(keeps_iri)
        .then(iri)
        .when(is_plain_blank)
        .then(BLANK + source + "-" + id_.str.strip_prefix(BLANK))
        .otherwise("made")
    )
    leaders = nodes.sort(pl.col("own").str.starts_with(BLANK), "source", "id")
    canonical = pl.col("own")
    if "cluster" in nodes.columns:
        # A class keeps its IRI, even where one source describes it as a thing to match.
        leaders = leaders.sort("linkable", maintain_order=True)
        canonical = pl.coalesce(pl.format(NAMESPACE + "cluster-{}", "cluster"), "own")
    leaders = leaders.unique("group", keep="first").select("group", canonical=canonical)
    return nodes.join(leaders, on="group", maintain_order="left").drop("made", "iri", "group")


def _shared_vocabulary(nodes: pl.DataFrame, links: Ints) -> Ints:
    """An IRI that was never up for matching, such as a class, means the same in all sources.

    Of the unlinked entities that have this IRI too, only the first joins it: the run kept them
    apart.
    """
    is_linked = membership(links[links[:, 0] != links[:, 1]].ravel(), len(nodes))
    free = nodes.filter(pl.col("iri").is_not_null(), ~is_linked)
    terms = free.filter(~pl.col("linkable"))
    joining = pl.concat([terms, free.filter("linkable").unique("iri", keep="first")])
    shared = joining.join(terms.unique("iri", keep="first"), on="iri")
    return shared.select("node", "node_right").to_numpy().astype(np.int64)
