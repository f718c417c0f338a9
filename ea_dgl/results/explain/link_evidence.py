"""The evidence on two entities of a `resolve` run, in the shape of `Explanation.evidence`."""

from typing import Any

import polars as pl

from ea_dgl.common.settings import SIDES, Side
from ea_dgl.features.text import normalised
from ea_dgl.results.explain.cluster_tables import KEY, ClusterTables, keys_frame
from ea_dgl.results.explain.evidence import similarity
from ea_dgl.results.explain.own_weights import Row, cell_row, rest_of, term_row
from ea_dgl.results.explain.parts import Member

_PARTS = {"property": pl.String, "inverse": pl.Boolean, "value": pl.String, "name": pl.String}
EVIDENCE = pl.Schema(
    {"kind": pl.String, "finding": pl.String, "weight": pl.Float64}
    | {f"{side}_{part}": kind for side in SIDES for part, kind in _PARTS.items()}
)
_POOLED_MEMBERS, _NEIGHBOURS = 50, 10


def weighed(
    run: ClusterTables, link: dict[str, Any], ends: tuple[Member, Member]
) -> pl.DataFrame | None:
    """The match weights of a row of `links_of`, if any. `ends` are its ends, in either order."""
    if (weights := run.weights(link["link"])).is_empty():
        return None
    is_turned = ends[0].key != (link["left_source"], link["left"])
    stated = [_Stated(run, member) for member in ends]
    rows = []
    for weight in weights.iter_rows(named=True):
        if weight["term"] != "cell":
            rows.append(term_row(weight["term"], weight["weight"]))
            continue
        attributes = [weight[f"{side}_attribute"] for side in SIDES][:: -1 if is_turned else 1]
        row = cell_row(weight["similarity"], weight["weight"], None in attributes)
        for side, own, attribute in zip(SIDES, stated, attributes, strict=True):
            row |= own.under(attribute, side) if attribute is not None else {}
        rows.append(row)
    rest = rest_of(link["probability"], sum(row["weight"] for row in rows))
    rows.append({"finding": "other", "kind": "links", "weight": rest})
    return pl.DataFrame(rows, EVIDENCE).sort("weight", descending=True, maintain_order=True)


def compared(run: ClusterTables, ends: tuple[Member, Member]) -> pl.DataFrame:
    """For a pair that has no weights: the values that both have a column for, side by side."""
    left, right = (
        _Stated(run, member)
        .own.lazy()
        .with_columns(key=normalised(pl.col("value")))
        .group_by("shared", maintain_order=True)
        .agg(pl.col("attribute").first(), pl.col("value").str.join("; "), "key")
        .collect()
        for member in ends
    )
    rows = []
    for row in left.join(right, on="shared").sort("shared").iter_rows(named=True):
        is_same = not set(row["key"]).isdisjoint(row["key_right"])
        alike = 1 if is_same else min(similarity(row["key"][0], row["key_right"][0]), 0.99)
        rows.append(
            cell_row(alike, None, False)
            | {"left_property": row["attribute"], "right_property": row["attribute_right"]}
            | {"left_value": row["value"], "right_value": row["value_right"]}
        )
    return pl.DataFrame(rows, EVIDENCE)


class _Stated:
    """An entity's values, and those of its cluster, which may have been pooled with them."""

    def __init__(self, run: ClusterTables, member: Member) -> None:
        mates = run.clusters.filter(pl.col("cluster").eq_missing(member.cluster))
        keys = pl.concat([keys_frame([member.key]), mates[KEY][:_POOLED_MEMBERS]]).unique()
        self._run, self._member = run, member
        self._pooled = run.values_of(run.described(keys))
        self.own = self._pooled.filter(source=member.source, id=member.id)

    def under(self, attribute: str, side: Side) -> Row:
        """`attribute` is a source's own or a shared one, a relation, `name` or `IRI`."""
        name, text = (
            _values_under(self.own, attribute)
            or self._built_in(attribute)
            or _values_under(self._pooled, attribute)
            or (attribute, self._neighbours(attribute))
        )
        return {f"{side}_property": name, f"{side}_value": text}

    def _built_in(self, attribute: str) -> tuple[str, str] | None:
        """The name is shown under the attribute that it came from."""
        if attribute == "name" and (name := self._member.name):
            holders = self.own.filter(pl.col("value").str.strip_chars() == name)["attribute"]
            return next(iter(holders), attribute), name
        return (attribute, self._member.id) if attribute == "IRI" else None

    def _neighbours(self, relation: str) -> str:
        graph = self._run.graphs[self._member.source]
        called = pl.col("property") + pl.col("sign").replace_strict({"→": "", "←": " (inverse)"})
        rows = graph.neighbours_of(pl.Series([self._member.index])).filter(called == relation)
        return "; ".join(sorted(graph.entity(at).label for at in rows["neighbour"][:_NEIGHBOURS]))


def _values_under(values: pl.DataFrame, attribute: str) -> tuple[str, str] | None:
    for column in ("attribute", "shared"):
        if len(found := values.filter(pl.col(column) == attribute)):
            return found["attribute"][0], "; ".join(found["value"].unique().sort())
    return None
