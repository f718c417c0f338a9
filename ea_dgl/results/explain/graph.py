"""The tables of one graph, each read when it is first needed, and its entities in words."""

import re
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import polars as pl

from ea_dgl.common.ids import with_ids
from ea_dgl.data_contracts import AttributeNames, Attributes, Contract, Entities, Relations, Triples
from ea_dgl.results.explain.parts import Entity
from ea_dgl.results.wording import short_id, visible

# A number, a UUID, a hash or a blank node.
_SAYS_NOTHING = re.compile(r"^[\d\W_]+$|[0-9a-f]{8}-[0-9a-f]{4}-|[0-9a-f]{16}|^_:", re.IGNORECASE)
_FACTS_IN_A_LABEL, _LETTERS_IN_A_LABEL, _LETTERS_IN_A_FACT = 2, 60, 200
_SAMPLED_VALUES = 20_000


@dataclass(frozen=True)
class GraphTables:
    folder: Path

    @cached_property
    def entities(self) -> pl.DataFrame:
        return Entities.read(self.folder)

    @cached_property
    def relations(self) -> pl.DataFrame:
        return Relations.read(self.folder)

    @cached_property
    def triples(self) -> pl.DataFrame:
        return Triples.read(self.folder)

    @cached_property
    def attribute_names(self) -> pl.DataFrame:
        return AttributeNames.read(self.folder)

    @cached_property
    def attributes(self) -> pl.DataFrame:
        return Attributes.read(self.folder)

    @cached_property
    def _described(self) -> dict[int, Entity]:
        return {}

    def entity(self, index: int) -> Entity:
        self.describe([index])
        return self._described[index]

    def describe(self, indexes: list[int]) -> None:
        """Get these entities ready. A label from facts costs as much for many as for one."""
        if new := [index for index in indexes if index not in self._described]:
            rows = self.entities[new].select("id", "name").rows()
            for index, (id_, name), label in zip(
                new, rows, self.labels(pl.Series(new)), strict=True
            ):
                self._described[index] = Entity(id_, name, None if name else label)

    def labels(self, indexes: pl.Series) -> pl.Series:
        """The names. Where there is none and the id says nothing, the most telling facts."""
        ids, names = (self.entities[column].gather(indexes) for column in ("id", "name"))
        unnamed = (names.is_null() & ids.is_not_null()).arg_true()
        opaque = [at for at in unnamed if _SAYS_NOTHING.search(short_id(ids[at]))]
        if not opaque:
            return names
        words = self.in_words(indexes.gather(opaque), _FACTS_IN_A_LABEL, briefly=True)
        return names.clone().scatter(opaque, words)

    def values_of(self, indexes: pl.Series) -> pl.DataFrame:
        """`entity`, `attribute`, its id as `property`, `value` and `language`."""
        rows = self._among(Attributes, "entity", indexes).drop_nulls("value")
        return rows.with_columns(property=self.attribute_names["id"].gather(rows["attribute"]))

    def neighbours_of(self, indexes: pl.Series) -> pl.DataFrame:
        """`entity`, `relation`, its id as `property`, an arrow as `sign`, and `neighbour`."""
        rows = pl.concat(
            self._among(Triples, start, indexes).select(
                "relation", entity=start, neighbour=end, sign=pl.lit(arrow)
            )
            for start, arrow, end in (("head", "→", "tail"), ("tail", "←", "head"))
        )
        return rows.with_columns(property=self.relations["id"].gather(rows["relation"]))

    def in_words(self, indexes: pl.Series, most: int, *, briefly: bool = False) -> pl.Series:
        """Each entity's values and then its neighbours, the most telling first, in one line."""
        name = pl.lit(self.entities["name"]).gather("entity")
        values = self.values_of(indexes).filter(pl.col("value").ne_missing(name))
        values = values.join(self._telling, on="attribute", how="left")
        values = values.sort(-pl.col("telling").fill_null(0), "property", "value")
        edges = self.neighbours_of(indexes)
        edges = with_ids(
            edges.with_columns(name="neighbour", id="neighbour"),
            name=self.entities["name"],
            id=self.entities["id"],
        ).sort(pl.col("name").is_null(), pl.col("sign") == "←", "property", "id")
        facts = pl.concat(
            [
                values.select("entity", "property", sign=pl.lit("="), text="value", id="value"),
                edges.select("entity", "property", "sign", text="name", id="id"),
            ]
        ).filter(pl.int_range(pl.len()).over("entity") < most)
        lines: dict[int, list[str]] = {}
        letters = _LETTERS_IN_A_LABEL if briefly else _LETTERS_IN_A_FACT
        for entity, property_, sign, text, id_ in facts.iter_rows():
            said = visible(text or short_id(id_), letters)
            if not (briefly and sign == "="):
                said = f"{visible(short_id(property_), letters)} {sign} {said}"
            lines.setdefault(entity, []).append(said)
        return pl.Series(["; ".join(lines.get(at, [])) or None for at in indexes], dtype=pl.String)

    @cached_property
    def _telling(self) -> pl.DataFrame:
        """By attribute: high where the values are short words, and differ between entities."""
        # Indexes follow a hash, so the first rows are a fair sample.
        sample = Attributes.scan(self.folder).head(_SAMPLED_VALUES).collect()
        value = pl.col("value")
        is_words = value.str.contains(r"\p{L}{2}") & ~value.str.contains(r"://|\d{4}")
        is_short = value.str.len_chars() <= 2 * _LETTERS_IN_A_LABEL
        variety = value.n_unique() / pl.len()
        return sample.group_by("attribute").agg(
            telling=variety * (0.1 + (is_words & is_short).mean())
        )

    def _among(self, table: type[Contract], column: str, indexes: pl.Series) -> pl.DataFrame:
        """Straight from the file, which is quicker for a few entities than reading it all."""
        is_wanted = pl.col(column).is_in(indexes.cast(pl.Int32).drop_nulls().implode())
        return table.scan(self.folder).filter(is_wanted).collect()
