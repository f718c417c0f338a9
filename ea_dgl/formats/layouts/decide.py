"""Whether a table's rows are records or edges, from its data and its headings together.

Where both readings are plausible, it stops and names the options that settle it.
"""

from dataclasses import dataclass
from itertools import permutations

from ea_dgl.common.errors import InputError
from ea_dgl.formats.input_files import BY_ROW
from ea_dgl.formats.layouts.columns import FEW_ROWS
from ea_dgl.formats.layouts.keys import found_key
from ea_dgl.formats.layouts.profile import Profile
from ea_dgl.formats.tables import headings as words
from ea_dgl.formats.tables.header import header_evidence
from ea_dgl.formats.tables.headings import among
from ea_dgl.formats.tables.table import LINE

_ENDS = (
    ("head", "tail"),
    ("subject subj s", "object obj o"),
    ("source src", "target tgt dst dest destination"),
    ("entity1 node1 h", "entity2 node2 t"),
    ("from", "to toid tonode"),
    ("start", "end"),
    ("id1 u", "id2 v"),
)
_MOST_HEADINGS = 30
_GEPHI_TYPES = "(?i)^(?:un)?directed$"


@dataclass(frozen=True)
class Edges:
    """The columns of an edge table. Rows of entity, attribute and value are read as edges too."""

    head: str
    relation: str | None
    tail: str

    @property
    def columns(self) -> list[str]:
        return [name for name in (self.head, self.relation, self.tail) if name]


def edge_columns(profile: Profile, of_attributes: bool = False) -> Edges | None:
    """None for records."""
    table = profile.table
    if names := table.file.options.edges:
        head, *middle, tail = map(table.column, names)
        return Edges(head, middle[0] if middle else None, tail)
    if table.file.options.id:
        return None
    if not table.has_header:
        return _without_header(profile, of_attributes)
    return named_edges(profile) or (None if table.primary_key else _by_data(profile, of_attributes))


def named_edges(profile: Profile) -> Edges | None:
    """Edges whose headings say so, unless the data speaks against them."""
    headings = profile.table.headings
    for heads, tails in _ENDS:
        for head, tail in zip(among(headings, heads), among(headings, tails), strict=False):
            if edges := _between(profile, head, tail):
                return edges
    return _statements(profile) or _marked_ends(profile)


def _marked_ends(profile: Profile) -> Edges | None:
    """Such as `Source Name` and `Target Name`: headings that differ only in an end's word."""
    parts = {name: words.words(name) for name in profile.headings[:_MOST_HEADINGS]}
    pairs = [
        (head, tail)
        for head, tail in permutations(parts, 2)
        if len(parts[head]) == len(parts[tail]) > 1
        for differing in [
            [own for own in zip(parts[head], parts[tail], strict=True) if own[0] != own[1]]
        ]
        if len(differing) == 1
        and any(
            differing[0][0] in heads.split() and differing[0][1] in tails.split()
            for heads, tails in _ENDS[:5]
        )
        and not (profile[head].has_nulls or profile[tail].has_nulls)
    ]
    pairs.sort(key=lambda pair: (not words.names_an_id(pair[0]), -len(profile[pair[0]].values)))
    return _between(profile, *pairs[0]) if pairs else None


def _between(profile: Profile, head: str, tail: str) -> Edges | None:
    others = [name for name in profile.headings if name not in (head, tail)]
    if sure := among(others, words.SURE_RELATIONS):
        return Edges(head, sure[0], tail)
    if profile[head].is_measure and (profile[tail].is_measure or profile[head].shape == "quantity"):
        return None
    relations = _relations(profile, others)
    edges = Edges(head, relations[0] if relations else None, tail)
    rest = [name for name in others if name not in (edges.relation, *twin_columns(profile, edges))]
    named = [name for name in rest if profile[name].describes]
    if named and any(profile[name].variety >= 0.8 for name in rest):
        is_span = profile[head].is_numeric and bool(among([head], "from start"))
        if is_span or not profile.overlap(head, tail):
            return None
        if among(named, "name title") or found_key(profile) not in ((), (head,), (tail,)):
            raise _ambiguous(profile, edges)
    return _with_one_relation(profile, edges, relations)


def _statements(profile: Profile) -> Edges | None:
    """Such as `entity, attribute, value`, of which `id, name, value` only has the looks."""
    tags = among(profile.headings, " ".join(words.TAGS.values()))
    headings = [name for name in profile.table.headings if name not in tags]
    heads = among(headings, f"{words.HEADS} {words.OWNERS}")
    tails = among(headings, f"{words.TAILS} {words.VALUES}")
    sure = among(headings, words.SURE_RELATIONS)
    if (
        len(headings) == 3
        and sure == headings[1:2]
        and {headings[0], headings[2]} & {*heads, *tails}
    ):
        is_record = not tails and profile[headings[0]].is_unique and profile.height >= FEW_ROWS
        return None if is_record else Edges(*headings)
    relations = among(headings, words.RELATIONS)
    if not (heads and tails and relations):
        return None
    # Beside `entity`, an `id` only numbers the rows.
    head = next((name for name in heads if profile[name].variety < 0.8), heads[0])
    edges = Edges(head if len(headings) == 4 else heads[0], relations[0], tails[0])
    is_unique = profile[edges.head].variety >= 0.8 and profile.height > 1
    if sure or among(relations, "key field variable p r a"):
        is_id = bool(among([edges.head], words.OWNERS))
        return None if len(headings) > 3 and is_unique and is_id else edges
    fits = len(headings) == 3 and not is_unique and profile[relations[0]].could_be_relation
    return edges if fits else None


def _relations(profile: Profile, others: list[str]) -> list[str]:
    """The columns that could name the relation. A heading that says so leaves just one."""
    possible = [
        name
        for name in others
        if profile[name].could_be_relation and not profile[name].mostly(_GEPHI_TYPES)
    ]
    return among(possible, words.RELATIONS)[:1] or [
        name
        for name in possible
        if not profile[name].is_numeric
        and not profile[name].has_nulls
        and not words.names_an_id(name)
    ]


def _with_one_relation(profile: Profile, edges: Edges, relations: list[str]) -> Edges:
    twins = twin_columns(profile, edges)
    relations = [name for name in relations if name not in twins]
    varied = [name for name in relations if len(profile[name].values) > 1] or relations[:1]
    if len(varied) > 1:
        option = profile.table.option("edges", [edges.head, varied[0], edges.tail])
        problem = f"the relation could be {' or '.join(map(repr, varied))}. Say which: {option}"
        raise profile.table.fault(problem)
    return Edges(edges.head, varied[0] if varied else None, edges.tail)


def twin_columns(profile: Profile, edges: Edges) -> dict[str, tuple[str, str]]:
    """The end and the attribute of columns such as `x_name` and `y_name`, beside the ends' ids."""
    ends = {end: words.words(end) for end in (edges.head, edges.tail)}
    shared = {*ends[edges.head]} & {*ends[edges.tail]}
    twins: dict[str, dict[str, str]] = {}
    for end, parts in ends.items():
        marks = {*parts} - shared
        for name in profile.headings:
            rest = [word for word in words.words(name) if word not in marks]
            if marks and marks <= {*words.words(name)} and rest and name not in edges.columns:
                twins.setdefault("_".join(rest), {})[end] = name
    return {
        name: (end, attribute)
        for attribute, pair in twins.items()
        for end, name in pair.items()
        if len(pair) == 2 and profile.table.has_header
    }


def _by_data(profile: Profile, of_attributes: bool) -> Edges | None:
    headings = profile.headings
    if len(profile) < 2 or len(headings) < len(profile):
        return None
    unique = [name for name in headings if profile[name].variety >= 0.8]
    if among(unique, words.IDS) and among(unique, "name title label"):
        return None
    if len(headings) == 3 and (edges := _three_columns(profile, of_attributes)):
        return edges
    first, last = headings[0], headings[-1]
    has_ids = profile[first].is_unique or (first in unique and words.names_a_key(first))
    if len(headings) == 2 and not of_attributes and not has_ids:
        is_pair = all(profile[name].could_be_ids or words.names_a_key(name) for name in headings)
        if is_pair:
            return Edges(first, None, last)
    # A column that refers to the ids is a foreign key of records.
    key = found_key(profile)
    pairs = [pair for pair in profile.alike_pairs if not {*pair} & {*key} & {*unique}]
    paired = {name for pair in pairs for name in pair}
    others = [name for name in headings if name not in paired]
    if any(profile[name].describes for name in others):
        return None
    if not pairs:
        # Edges between two kinds of thing, after a column that numbers them.
        rest = [name for name in headings if name not in unique]
        is_shaped = len(rest) == 3 and all(profile[name].is_coded for name in rest[::2])
        if is_shaped and len(headings) == 4 and _relations(profile, rest[1:2]):
            raise _ambiguous(profile, Edges(*rest))
        return None
    head, tail = max(pairs, key=lambda pair: min(len(profile[name].values) for name in pair))
    relations = _relations(profile, others)
    edges = Edges(head, relations[0] if relations else None, tail)
    are_ids = profile[head].is_coded or all(map(words.names_a_key, (head, tail)))
    is_plain = not {*unique} & {*others} and (len(headings) <= 3 or not profile[head].is_numeric)
    if len(pairs) > 1 or not (are_ids or is_plain):
        raise _ambiguous(profile, edges)
    if profile[head].shape == "words" and any("name" in words.words(name) for name in paired):
        # Given names and family names overlap, and so do the names of an edge's two ends.
        raise _ambiguous(profile, edges)
    return _with_one_relation(profile, edges, relations)


def _three_columns(profile: Profile, of_attributes: bool) -> Edges | None:
    """Triples under headings in other words."""
    head, relation, tail = profile.headings
    if not profile[relation].could_be_relation:
        return None
    if profile[relation].is_numeric:
        is_numbered = all(profile[name].could_be_ids for name in profile.headings)
        if is_numbered and not profile[head].is_unique:
            raise _ambiguous(profile, Edges(head, relation, tail))
        return None
    heads = len(profile[head].values)
    if heads < 2 * len(profile[relation].values) and heads == profile.distinct_pairs(
        head, relation
    ):
        # Each id comes with its own name, as in the result of a join.
        return None
    if profile[head].variety >= 0.8:
        is_tree = not words.names_a_key(head) and (head, tail) in profile.alike_pairs
        return Edges(head, relation, tail) if is_tree else None
    if of_attributes or profile[head].is_coded or (head, tail) in profile.alike_pairs:
        return Edges(head, relation, tail)
    if profile.alike_pairs or among(profile.headings, "name title"):
        return None
    raise _ambiguous(profile, Edges(head, relation, tail))


def _without_header(profile: Profile, of_attributes: bool) -> Edges | None:
    table, headings = profile.table, profile.table.headings
    if len(headings) == 3:
        edges = _triples(profile)
    elif len(headings) > 3 and not any(column.variety >= 0.8 for column in profile.values()):
        raise _ambiguous(profile, Edges(*headings[:3]))
    else:
        edges = _by_data(profile, of_attributes)
    if edges or table.file.options.header is not None:
        return edges
    first = next(iter(table.batches))
    rows = first.select(profile.headings)
    if len(headings) == 1 or header_evidence(rows.row(0), rows[1:]) > -1:
        advice = f" If a row has several cells, give {table.file.option('separator=MARK')}."
        raise table.fault(
            "this row could be a header or a record. Say which: "
            f"{table.file.option('header=true')} or {table.file.option('header=false')}."
            + (advice if len(headings) == 1 else ""),
            first[LINE][0],
        )
    return None


def _triples(profile: Profile) -> Edges | None:
    head, relation, tail = profile.table.headings
    edges = Edges(head, relation, tail)
    if profile[relation].variety <= 0.05 and profile[relation].shape != "quantity":
        return edges
    is_varied = profile[relation].variety > 0.5 and profile.height >= FEW_ROWS
    # A relation is a lower-case word, a code or an IRI. Names and dates are values of records.
    are_values = profile[relation].is_measure or (
        profile[relation].shape == "words"
        and profile[relation].mostly(r"^[\p{Lu}\p{Lo}]\p{Ll}*(?:$|[\s,.\-])|\s.*\s.*\s")
    )
    if profile[head].is_unique and not profile.overlap(head, tail) and profile.height > 1:
        if profile[relation].describes if profile.height < FEW_ROWS else is_varied and are_values:
            return None
        if (are_values and len(profile[relation].values) >= FEW_ROWS) or (
            profile[relation].variety > 0.8 and profile.height > 100
        ):
            raise _ambiguous(profile, edges)
        return edges
    # Some tools write the relation last.
    fewer = 4 * len(profile[tail].values) < len(profile[relation].values)
    if fewer and (head, relation) in profile.alike_pairs and profile.height >= FEW_ROWS:
        raise _ambiguous(profile, Edges(head, tail, relation))
    if is_varied and are_values:
        raise _ambiguous(profile, edges)
    return edges


def _ambiguous(profile: Profile, edges: Edges) -> InputError:
    table = profile.table
    if not (table.has_header or edges.relation) and len(table.headings) > 2:
        edges = Edges(*table.headings[:3])
    key = [name for name in found_key(profile) if profile[name].variety >= 0.8]
    return table.fault(
        "its rows could be edges or records. For edges, name the columns of the head, the "
        f"relation and the tail, as in {table.option('edges', edges.columns)}. For records, give "
        f"{table.option('id', key or [BY_ROW])}."
    )
