"""Attribute values as facts.

The property is the attribute, the object its row in the attribute table, and the key its
normalised text.
"""

import polars as pl

from ea_dgl.common.ids import indexes_of
from ea_dgl.common.settings import Side
from ea_dgl.features.text import normalised
from ea_dgl.results.explain.facts import Facts


class Values(Facts):
    """Normalising is slow, so only the values that are needed go through it."""

    kind = "value"
    _most_counted = 50_000

    def _owners(self, side: Side) -> list[pl.Series]:
        return [self.run.graphs[side].attributes["entity"]]

    def of(self, side: Side, entities: pl.Series) -> pl.DataFrame:
        rows = self._rows(side).filter(pl.col("entity").is_in(entities.implode()))
        value = pl.col("value")
        keys = rows.lazy().select(value.unique()).with_columns(key=normalised(value)).collect()
        return (
            rows.join(keys.filter(pl.col("key") != ""), on="value")
            .group_by("entity", "property", "key")
            .agg(pl.col("object").min())
        )

    def with_reach(self, side: Side, facts: pl.DataFrame) -> pl.DataFrame:
        rows = self._rows(side)
        spelt = facts.with_columns(value=rows["value"].gather(facts["object"]))
        alike = rows.filter(pl.col("value").is_in(spelt["value"].implode()))
        reach = alike.group_by("property", "value").agg(reach=pl.col("entity").n_unique())
        return spelt.join(reach, on=["property", "value"]).drop("value")

    def _rows(self, side: Side) -> pl.DataFrame:
        rows = self.run.graphs[side].attributes.select("entity", "value", property="attribute")
        return rows.with_row_index("object")

    def _exported(self) -> pl.DataFrame | None:
        columns = ("left_attribute", "right_attribute", "support", "score")
        if (table := self.run.export("attributes", *columns)) is None:
            return None
        indexes = {
            f"{side}_property": indexes_of(table[f"{side}_attribute"], graph.attribute_names["id"])
            for side, graph in self.run.graphs.items()
        }
        return table.select("support", "score", **indexes)

    def property_ids(self, side: Side) -> pl.Series:
        return self.run.graphs[side].attribute_names["id"]

    def described(self, side: Side) -> dict[str, pl.Expr]:
        graph = self.run.graphs[side]
        return {
            "property": pl.lit(self.property_ids(side)).gather(f"{side}_property"),
            "inverse": pl.lit(None, pl.Boolean),
            "value": pl.lit(graph.attributes["value"]).gather(f"{side}_object"),
            "name": pl.lit(None, pl.String),
        }
