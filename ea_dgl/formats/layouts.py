"""The columns of each kind of table, and the headings that people give them."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field


@dataclass(frozen=True)
class Layout:
    """Each column comes with its headings, best first, as `plain` spells them."""

    required: dict[str, str]
    optional: dict[str, str] = field(default_factory=dict)
    may_be_empty: tuple[str, ...] = ()
    may_be_wide: bool = False
    """A row for each entity and a column for each attribute is accepted too."""

    @property
    def description(self) -> str:
        return ", ".join(self.required)

    def places(self, header: Sequence[str]) -> dict[str, int] | None:
        """Where each column stands, if this row is a header."""
        headings = [plain(cell) for cell in header]
        places: dict[str, int] = {}
        for column, words in (self.required | self.optional).items():
            free = {word: at for at, word in enumerate(headings) if at not in places.values()}
            if found := [free[word] for word in words.split() if word in free]:
                places[column] = found[0]
        if places.keys() >= self.required.keys():
            return places
        # One odd heading among three, as in `subject, verb, object`.
        filled = [at for at, cell in enumerate(header) if cell]
        in_order = dict(zip(self.required, filled, strict=False))
        agreeing = [headings[at] for column, at in places.items() if in_order.get(column) == at]
        if len(filled) == 3 and len(agreeing) == 2 and _UNMISTAKABLE.intersection(agreeing):
            return in_order
        return None

    def id_place(self, header: Sequence[str]) -> int | None:
        """Where the ids stand, if this row heads a wide table."""
        headings = [plain(cell) for cell in header]
        filled = [heading for heading in headings if heading]
        names_edges = {"source", "target"} <= {*filled} or _UNMISTAKABLE.intersection(filled)
        if not self.may_be_wide or len(filled) < 2:
            return None
        if names_edges and (len(filled) <= 3 or self.places(header)):
            return None
        # Further right in a row of three, `id` is likelier an attribute than a heading.
        eligible = filled[:1] if len(filled) == 3 else filled
        return next((headings.index(word) for word in _IDS.split() if word in eligible), None)


def plain(heading: str) -> str:
    """`left` for `Left ID`, `id_left` and `?leftUri`."""
    word = re.sub(r"[\W_]", "", heading.casefold())
    return re.sub(r"^id(?=left|right)|(?<=[a-z]{3})(?:id|uri|iri|entity|node)$", "", word)


_UNMISTAKABLE = frozenset(("head", "subject", "relation", "predicate", "attribute", "property"))
_IDS = "id entity uri iri identifier"
_SUBJECTS = f"head subject subj source src from start entity1 node1 {_IDS} node item ent s h e"
_PREDICATES = (
    "relation predicate attribute property relationship rel pred attr prop relationtype "
    "relationname attributename propertyname edgetype edge key field variable type label name p r a"
)
_OBJECTS = "tail object obj value val target dst destination to end entity2 node2 literal o t v"
_LEFTS = "left entity1 source id1 ent1 kg1 graph1 uri1 iri1 e1 ltable src from subject ida l"
_RIGHTS = "right entity2 target id2 ent2 kg2 graph2 uri2 iri2 e2 rtable tgt dst to object idb r"
_ANSWERS = "answer ismatch match same correct decision verdict label"
_TAGS = {"language": "language lang", "datatype": "datatype"}

STATEMENTS = Layout(
    {"head": _SUBJECTS, "relation": _PREDICATES, "tail": _OBJECTS},
    _TAGS,
    may_be_wide=True,
)
ATTRIBUTES = Layout(
    {"entity": _SUBJECTS, "attribute": _PREDICATES, "value": _OBJECTS},
    _TAGS,
    may_be_empty=("value",),
    may_be_wide=True,
)
LINKS = Layout(
    {"left": _LEFTS, "right": _RIGHTS},
    {"answer": _ANSWERS, "left_name": "leftname"},
    may_be_empty=("left", "right"),
)
ANSWERS = Layout(
    {"left": _LEFTS, "right": _RIGHTS, "answer": _ANSWERS},
    may_be_empty=("left", "right", "answer"),
)
