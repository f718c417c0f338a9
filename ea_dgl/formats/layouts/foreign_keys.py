"""Which columns refer to the records of which table, where no database declares it."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import polars as pl

from ea_dgl.common.errors import unknown_name
from ea_dgl.formats.layouts.columns import FEW_ROWS
from ea_dgl.formats.layouts.keys import Key
from ea_dgl.formats.layouts.profile import Profile
from ea_dgl.formats.tables.headings import IDS, among, names_a_key, names_an_id, words
from ea_dgl.formats.tables.table import ForeignKey

_SUPERIORS = frozenset(("parent", "manager", "boss", "supervisor", "reports", "mother", "father"))


@dataclass(frozen=True)
class Keyed:
    profile: Profile
    key: Key


def foreign_keys(name: str, tables: Mapping[str, Keyed]) -> list[ForeignKey]:
    """Those that an option or the database gives, or else those that the data shows."""
    table = tables[name].profile.table
    if table.file.options.references is not None:
        stated = list(_stated(name, tables))
        named = {key.columns for key in stated}
        return [key for key in table.foreign_keys if key.columns not in named] + stated
    if any(other.profile.table.foreign_keys for other in tables.values()):
        return list(table.foreign_keys)
    targets = {column: _target(name, column, tables) for column in table.headings}
    return [ForeignKey((column,), own) for column, own in targets.items() if own is not None]


def _stated(name: str, tables: Mapping[str, Keyed]) -> Iterator[ForeignKey]:
    table = tables[name].profile.table
    spelled = {other.casefold(): other for other in tables}
    own = {key.casefold() for key in table.file.options.tables}
    for reference in table.file.options.references or ():
        column, _, target = map(str.strip, reference.rpartition(":"))
        if len(tables) > 1 and target.casefold() not in spelled:
            raise unknown_name("table", target, tables)
        # An option of the whole input is for the tables that have the column.
        if len(tables) == 1 or name.casefold() in own or table.has_column(column):
            yield ForeignKey((table.column(column),), spelled.get(target.casefold(), name))


def _target(name: str, heading: str, tables: Mapping[str, Keyed]) -> str | None:
    own = tables[name]
    column = own.profile[heading]
    if not len(column.sample) or column.shape == "quantity":
        return None
    keys = {
        other: keyed.profile[keyed.key[0]]
        for other, keyed in tables.items()
        if len(keyed.key) == 1
        and not (other == name and keyed.key == (heading,))
        and not _extends_another(other, tables)
    }
    hinted = [
        other
        for other in keys
        if _says(heading, other)
        or (other == name and not _SUPERIORS.isdisjoint(words(heading)))
        or (own.key != (heading,) == tables[other].key and not among([heading], IDS))
    ]
    if named := [other for other in hinted if column.share_in(keys[other].values) >= 0.5]:
        return max(named, key=lambda other: (column.share_in(keys[other].values), -len(other)))
    if own.key == (heading,):
        return None
    could_join = not own.key and len(own.profile) <= 3 and heading in own.profile.headings[:2]
    if column.is_numeric and not (len(tables) > 1 and (names_an_id(heading) or could_join)):
        return None
    holding = [
        other
        for other, ids in keys.items()
        if (ids.shape == column.shape or len(column.sample) < FEW_ROWS)
        and column.share_in(ids.values) >= 0.9
        and not (other == name and _are_equal(own.profile, heading, ids.name))
    ]
    if column.is_numeric:
        # Any small number is also some row's id, so numbers alone can only raise the question.
        holding = [other for other in holding if 2 * len(column.values) >= len(keys[other].values)]
    if len(holding) > (0 if column.is_numeric else 1):
        table = own.profile.table
        option = f"--read {table.file.role or 'left'}.{name}.references={heading}:{holding[0]}"
        raise table.fault(
            f"the column {heading!r} could refer to {' or '.join(holding)}. "
            f"Name all the table's foreign keys, as in {option}. "
            "With nothing after the =, it has none."
        )
    return holding[0] if holding else None


def _are_equal(profile: Profile, one: str, other: str) -> bool:
    if profile[one].holds_lists or profile[other].holds_lists:
        return False
    return not profile.table.batches.any(pl.col(one).ne_missing(pl.col(other)))


def _extends_another(name: str, tables: Mapping[str, Keyed]) -> bool:
    """As `details` does, if its key is `paper_id`."""
    (key,) = tables[name].key
    return not _says(key, name) and any(_says(key, other) for other in tables)


def _says(heading: str, table: str) -> bool:
    """Whether a heading such as `company_id` names the table `companies`."""

    def singular(word: str) -> str:
        word = {"people": "person"}.get(word, word)
        return word[:-3] + "y" if word.endswith("ies") else word.rstrip("s").removesuffix("e")

    parts = [singular(word) for word in words(heading)]
    wanted = [singular(word) for word in words(table.rpartition(".")[2])]
    if not parts or not wanted:
        return False
    stem = parts[:-1] if len(parts) > 1 and (names_a_key(heading) or parts[-1] == "id") else parts
    joined = {"".join(stem), "".join(parts).removesuffix("id")}
    return stem[-len(wanted) :] == wanted or "".join(wanted) in joined
