"""The one id under which linked entities are fused.

It is made from the id of the group's left entity and nothing else, so it stays the same when other
links, other entities or the order of rows change.
"""

from urllib.parse import quote

import numpy as np
import polars as pl
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from ea_dgl.common.arrays import Ints
from ea_dgl.common.ids import with_indexes
from ea_dgl.common.settings import SIDES, Side
from ea_dgl.formats.terms import BLANK, IRI, unbracketed

NAMESPACE = "urn:ea-dgl:"


def generated_iris(ids: pl.Series, kind: str) -> pl.Series:
    """An IRI for each id that has none. Different ids get different IRIs."""
    odd = ids.str.contains(r"[^A-Za-z0-9_.~-]").arg_true()
    quoted = pl.Series([quote(id_, safe="") for id_ in ids.gather(odd)], dtype=pl.String)
    return (f"{NAMESPACE}{kind}:" + ids.clone().scatter(odd, quoted)).alias(ids.name)


def with_canonical_ids(entities: dict[Side, pl.DataFrame], links: pl.DataFrame) -> pl.DataFrame:
    """Both graphs' entities with `side`, `own` (its id if unlinked) and `canonical`."""
    count = len(entities["left"])
    everyone = pl.concat(entities[side].with_columns(side=pl.lit(side)) for side in SIDES)
    everyone = everyone.with_row_index("node").with_columns(iri=unbracketed(pl.col("id")))
    nodes = {side: everyone.filter(side=side) for side in SIDES}
    pairs = with_indexes(links.select(SIDES), **entities).to_numpy() + np.array([0, count])
    pairs = np.concatenate([pairs, _shared_vocabulary(nodes, pairs)])
    adjacency = coo_array((np.ones(len(pairs)), tuple(pairs.T)), (len(everyone),) * 2)
    _, groups = connected_components(adjacency)

    id_ = pl.col("id")
    # The same IRI in both graphs is two entities, and the left one keeps it.
    is_taken = (pl.col("node") >= count) & pl.col("iri").is_in(nodes["left"]["iri"].implode())
    made_up = pl.concat([generated_iris(nodes[side]["id"], side) for side in SIDES])
    own = (
        pl.when(id_.str.contains(IRI) & ~is_taken)
        .then("iri")
        .when(id_.str.contains(rf"^{BLANK}[A-Za-z0-9_]+$"))
        .then(BLANK + pl.col("side") + "-" + id_.str.strip_prefix(BLANK))
        .otherwise(made_up)
    )
    everyone = everyone.with_columns(own=own, group=pl.Series(groups))
    best_first = everyone.sort(pl.col("own").str.starts_with(BLANK), "side", "id")
    leaders = best_first.unique("group", keep="first").select("group", canonical="own")
    return everyone.join(leaders, on="group", maintain_order="left")


def _shared_vocabulary(nodes: dict[Side, pl.DataFrame], linked: Ints) -> Ints:
    """An IRI that was never up for matching, such as a class, means the same in both graphs."""
    is_free = pl.col("id").str.contains(IRI) & ~pl.col("node").is_in(
        pl.Series(linked.ravel(), dtype=pl.UInt32).implode()
    )
    left, right = (nodes[side].filter(is_free) for side in SIDES)
    shared = left.join(right, on="iri").filter(~(pl.col("linkable") & pl.col("linkable_right")))
    return shared.select("node", "node_right").to_numpy().astype(np.int64)
