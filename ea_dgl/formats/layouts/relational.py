"""Tables with keys, to statements: rows become entities, and foreign keys become edges."""

from collections.abc import Mapping
from dataclasses import dataclass

import polars as pl

from ea_dgl.formats.layouts.foreign_keys import Keyed
from ea_dgl.formats.layouts.records import (
    attributes_of,
    describe_records,
    joined,
    listing,
    members,
    record_ids,
    triples_of,
    value_columns,
)
from ea_dgl.formats.statements import Statements
from ea_dgl.formats.tables.headings import RELATIONS, SURE_RELATIONS, among
from ea_dgl.formats.tables.table import ForeignKey, counted, some
from ea_dgl.formats.terms import called


def read_relational(
    tables: Mapping[str, Keyed], references: Mapping[str, list[ForeignKey]], types: tuple[str, ...]
) -> dict[str, tuple[Statements, str]]:
    """Each table's statements, and how it was read. A table is the class of its rows."""
    picked = called(pl.Series(list(tables), dtype=pl.String), types).to_list()
    schema = _Schema(tables, references, picked, {})
    return {name: schema.read(name) for name in tables}


@dataclass(frozen=True)
class _Schema:
    tables: Mapping[str, Keyed]
    references: Mapping[str, list[ForeignKey]]
    picked: list[str]
    _ids: dict[str, tuple[pl.Series, tuple[str, ...]]]

    def read(self, name: str) -> tuple[Statements, str]:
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
        plain = not is_target and all(ids.dtype == pl.String for ids in targets)
        # An author's place in a list is no more than a detail of the edge.
        details = all(
            among([column], f"{SURE_RELATIONS} type kind role label")
            or own.profile[column].mostly("^[0-9]{1,2}$", 0.95)
            for column in values
        )
        if plain and len(keys) == 2 and (details or (len(values) == 1 and not has_own_id)):
            graph, how = self._junction(name, keys, targets, [*values])
        elif plain and len(keys) == 1 and len(values) == 1 and not has_own_id:
            graph = Statements(attributes=attributes_of(targets[0], values))
            how = f"{counted(own.profile.height, 'value')} of {keys[0].table}"
        else:
            graph, how = self._entities(name, keys, targets, values)
        return graph + Statements(notices=tuple(notices)), how

    def _entities(
        self,
        name: str,
        keys: list[ForeignKey],
        targets: list[pl.Series],
        values: dict[str, pl.Series],
    ) -> tuple[Statements, str]:
        own = self.tables[name]
        ids, notices = self._identified(name)
        classes = members(ids, name)
        graph = Statements(attributes=attributes_of(ids, values), classes=classes, notices=notices)
        for key, tails in zip(keys, targets, strict=True):
            graph += Statements(triples_of(ids, f"{name}.{'+'.join(key.columns)}", tails))
        edges = "".join(f", {'+'.join(key.columns)} refers to {key.table}" for key in keys)
        return graph + listing(ids, values), describe_records(own.profile.table, own.key) + edges

    def _junction(
        self, name: str, keys: list[ForeignKey], targets: list[pl.Series], others: list[str]
    ) -> tuple[Statements, str]:
        profile = self.tables[name].profile
        kinds = among(
            [column for column in others if column in profile.headings], f"{RELATIONS} role"
        )[:1]
        relation = pl.concat_str(pl.lit(name), *kinds, separator=".", ignore_nulls=True)
        triples = profile.table.rows.select(head=targets[0], relation=relation, tail=targets[1])
        unread = [column for column in others if column not in kinds]
        notices = [f"Columns of {name} that were not read: {some(unread)}."] if unread else []
        whole = triples.drop_nulls()
        if lacking := len(triples) - len(whole):
            notices.append(f"Left out rows of {name} that lack one of their keys ({lacking:,}).")
        how = f"{counted(len(whole), 'edge')} from {keys[0].table} to {keys[1].table}"
        return Statements(whole, notices=tuple(notices)), how

    def _prefix(self, name: str) -> str:
        """Two tables may both have a row 17. The one table that is matched keeps its plain ids."""
        return "" if self.picked == [name] else f"{name}:"

    def _identified(self, name: str) -> tuple[pl.Series, tuple[str, ...]]:
        if name not in self._ids:
            ids, notices = record_ids(self.tables[name].profile, self.tables[name].key)
            self._ids[name] = self._prefix(name) + ids, notices
        return self._ids[name]

    def _targets(self, name: str, key: ForeignKey) -> tuple[pl.Series, list[str]]:
        """The entity that each row refers to, and a notice of those that do not exist."""
        parent, prefix = self.tables[key.table], self._prefix(key.table)
        cells = joined(self.tables[name].profile.table, key.columns)
        ids = self._identified(key.table)[0]
        if cells.dtype == pl.List:
            return cells.list.eval(prefix + pl.element()), []
        if key.targets and key.targets != parent.key:
            known = joined(parent.profile.table, key.targets)
            lookup = (
                pl.DataFrame({"key": known, "id": ids}).drop_nulls().unique("key", keep="first")
            )
            targets = cells.replace_strict(lookup["key"], lookup["id"], default=prefix + cells)
        else:
            targets = prefix + cells
        missing = (~targets.is_in(ids.implode())).sum()
        if not missing or parent.profile.table.file.preview:
            return targets, []
        column = f"{name}.{'+'.join(key.columns)}"
        return targets, [f"{column} refers to rows that {key.table} does not have ({missing:,})."]
