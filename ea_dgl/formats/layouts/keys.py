"""Which column holds the records' ids."""

from ea_dgl.formats.input_files import BY_ROW
from ea_dgl.formats.layouts.profile import Profile
from ea_dgl.formats.streams.distinct import Distinct
from ea_dgl.formats.tables.headings import IDS, OWNERS, among, names_a_key, names_an_id

Key = tuple[str, ...]
"""Empty where the records are numbered by row."""


def stated_key(profile: Profile) -> Key | None:
    """The one that an option or the database gives."""
    table = profile.table
    if not (names := table.file.options.id):
        return table.primary_key or None
    if names == (BY_ROW,) and not table.has_column(BY_ROW):
        return ()
    return tuple(map(table.column, names))


def found_key(profile: Profile, known: Distinct | None = None) -> Key:
    """`known` are the entities of the graph's other files, which these records may describe."""
    headings = [name for name in profile.headings if len(profile[name].sample)]
    if not headings:
        return ()
    plain = among(headings, IDS)
    if known is not None and len(known):
        fits = {
            name: len(profile[name].values) * profile[name].share_in(known) for name in headings
        }
        best = max([*plain, *headings], key=fits.__getitem__)
        if 2 * fits[best] > min(len(known), profile.height):
            return (best,)
    first = headings[0]
    # The first column of a file from pandas or R only counts the rows.
    second = headings[1:2] if first.startswith(("column 1", "Unnamed")) else []
    named = [name for name in headings if names_an_id(name)]
    keyed = [name for name in (*second, first) if names_a_key(name)]
    for name in (*plain, *keyed, *named):
        if profile[name].variety >= (0.8 if name in (*plain, first) else 1):
            return (name,)
    if profile[first].is_unique and profile[first].could_be_ids and len(profile) > 1:
        return (first,)
    for name in among(headings, OWNERS):
        if profile[name].is_unique:
            return (name,)
    for name in headings:
        column = profile[name]
        if column.is_unique and (column.is_coded or names_a_key(name)) and column.is_counter:
            return (name,)
    if plain:
        return (plain[0],)
    return (first,) if _has_several_rows_each(profile, first) else ()


def _has_several_rows_each(profile: Profile, name: str) -> bool:
    """As in the result of a join: an id repeats, and the record's name repeats with it."""
    column = profile[name]
    if column.shape == "iri":
        return True
    if not (names_a_key(name) or among([name], OWNERS) or column.is_coded):
        return False
    others = [other for other in profile.headings if other != name]
    return len(others) == 1 or any(
        profile[other].shape == "words"
        and 2 * len(profile[other].values) > len(column.values)
        and profile.distinct_pairs(name, other) <= 1.05 * len(column.values)
        for other in others
    )


def is_also_a_value(profile: Profile, name: str) -> bool:
    """An ISBN says what a thing is. A number that one system handed out says nothing."""
    # Further right, `tax_id` is likelier one of the facts than the table's own key.
    is_own = name in profile.table.headings[:2] or name in profile.table.primary_key
    if (names_an_id(name) and is_own) or among([name], OWNERS):
        return False
    return not (profile[name].shape == "iri" or profile[name].is_counter)
