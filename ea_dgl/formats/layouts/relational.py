"""Tables with keys, to statements: rows become entities, and foreign keys become edges."""

from collections.abc import Mapping
from dataclasses import dataclass

import polars as pl

from ea_dgl.formats.layouts.foreign_keys import Keyed
from ea_dgl.formats.layouts.record_ids import ID, identified, joined
from ea_dgl.formats.layouts.records import (
    attributes_of,
    describe_records,
    described,
    triples_of,
    value_columns,
)
from ea_dgl.formats.statements import BatchedStatements
from ea_dgl.formats.streams.batches import Batches
from ea_dgl.formats.streams.distinct import Distinct
from ea_dgl.formats.tables.headings import RELATIONS, SURE_RELATIONS, among
from ea_dgl.formats.tables.table import ForeignKey, counted, some
from ea_dgl.formats.terms import called


def read_relational(
    tables: Mapping[str, Keyed], references: Mapping[str, list[ForeignKey]], types: tuple[str, ...]
) -> dict[str, tuple[BatchedStatements, str]]:
    """Each table's statements, and how it was read. A table is the class of its rows."""
    picked = called(pl.Series(list(tables), dtype=pl.String), types).to_list()
    schema = _Schema(tables, references, picked, {})
    return {name: schema.read(name) for name in tables}


@dataclass(frozen=True)
class _Schema:
    tables: Mapping[str, Keyed]
    references: Mapping[str, list[ForeignKey]]
    picked: list[str]
    _ids: dict[str, tuple[Batches, tuple[str, ...]]]

    def read(self, name: str) -> tuple[BatchedStatements, str]:
        own = self.tables[name]
        keys = [key for key in self.references[name] if key.table in self.tables]
        referring = [column for key in self.references[name] for column in key.columns]
        values = value_columns(own.profile, own.key, referring)
        found = [self._targets(name, key) for key in keys]
        targets = [ids for ids, _ in found]
        notices = [notice for _, notices in found for notice in notices] + [
            f"{name}.{some(key.columns)} was not read, as the table {key.table} was not."
            for key in self.references[name]
            if key not in keys
        ]
        is_target = name in self.picked or any(
            key.table == name for keys in self.references.values() for key in keys
        )
        has_own_id = bool(own.key) and not {*own.key} & {*referring}
        plain = not is_target and not any(own.profile[key.columns[0]].holds_lists for key in keys)
        # An author's place in a list is no more than a detail of the edge.
        details = all(
            among([column], f"{SURE_RELATIONS} type kind role label")
            or own.profile[column].mostly("^[0-9]{1,2}$", 0.95)
            for column in values
        )
        if plain and len(keys) == 2 and (details or (len(values) == 1 and not has_own_id)):
            graph, how = self._junction(name, keys, targets, [*values])
        elif plain and len(keys) == 1 and len(values) == 1 and not has_own_id:
            rows = own.profile.table.batches.with_columns(targets[0].alias(ID))
            graph = BatchedStatements(attributes=attributes_of(rows, values))
            how = f"{counted(own.profile.height, 'value')} of {keys[0].table}"
        else:
            graph, how = self._entities(name, keys, targets, values)
        return graph.noting(*notices), how

    def _entities(
        self,
        name: str,
        keys: list[ForeignKey],
        targets: list[pl.Expr],
        values: dict[str, pl.Expr],
    ) -> tuple[BatchedStatements, str]:
        own = self.tables[name]
        rows, notices = self._identified(name)
        graph = described(rows, own.profile, values, name).noting(*notices)
        for key, tails in zip(keys, targets, strict=True):
            graph += BatchedStatements(triples_of(rows, f"{name}.{'+'.join(key.columns)}", tails))
        edges = "".join(f", {'+'.join(key.columns)} refers to {key.table}" for key in keys)
        return graph, describe_records(own.profile, own.key) + edges

    def _junction(
        self, name: str, keys: list[ForeignKey], targets: list[pl.Expr], others: list[str]
    ) -> tuple[BatchedStatements, str]:
        profile = self.tables[name].profile
        kinds = among(
            [column for column in others if column in profile.headings], f"{RELATIONS} role"
        )[:1]
        relation = pl.concat_str(pl.lit(name), *kinds, separator=".", ignore_nulls=True)
        triples = profile.table.batches.select(head=targets[0], relation=relation, tail=targets[1])
        unread = [column for column in others if column not in kinds]
        notices = [f"Columns of {name} that were not read: {some(unread)}."] if unread else []
        whole = triples.map(pl.LazyFrame.drop_nulls)
        if lacking := profile.height - whole.height:
            notices.append(f"Left out rows of {name} that lack one of their keys ({lacking:,}).")
        how = f"{counted(whole.height, 'edge')} from {keys[0].table} to {keys[1].table}"
        return BatchedStatements(whole, notices=tuple(notices)), how

    def _prefix(self, name: str) -> str:
        """Two tables may both have a row 17. The one table that is matched keeps its plain ids."""
        return "" if self.picked == [name] else f"{name}:"

    def _identified(self, name: str) -> tuple[Batches, tuple[str, ...]]:
        if name not in self._ids:
            rows, notices = identified(self.tables[name].profile, self.tables[name].key)
            prefixed = (self._prefix(name) + pl.col(ID)).alias(ID)
            self._ids[name] = rows.with_columns(prefixed), notices
        return self._ids[name]

    def _targets(self, name: str, key: ForeignKey) -> tuple[pl.Expr, list[str]]:
        """The entity that each row refers to, and a notice of those that do not exist."""
        parent, prefix = self.tables[key.table], self._prefix(key.table)
        profile, cells = self.tables[name].profile, joined(key.columns)
        rows = self._identified(key.table)[0]
        if profile[key.columns[0]].holds_lists:
            return cells.list.eval(prefix + pl.element()), []
        targets = prefix + cells
        if key.targets and key.targets != parent.key:
            lookup = rows.select(key=joined(key.targets), id=ID).whole()
            lookup = lookup.drop_nulls().unique("key", keep="first")
            targets = cells.replace_strict(lookup["key"], lookup["id"], default=targets)
        is_known = Distinct(rows.column(ID)).holds(targets)
        missing = profile.table.batches.count(targets.is_not_null() & ~is_known)
        if not missing or parent.profile.table.file.preview:
            return targets, []
        column = f"{name}.{'+'.join(key.columns)}"
        return targets, [f"{column} refers to rows that {key.table} does not have ({missing:,})."]
