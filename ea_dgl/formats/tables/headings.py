"""The words that people use in headings. They count as evidence beside the data, never alone."""

import re

HEADS = "head subject subj source src from start entity1 node1 s h"
TAILS = "tail object obj target tgt dst dest destination to end entity2 node2 o t"
OWNERS = "id entity uri iri identifier node item ent e"
VALUES = "value val literal v"
SURE_RELATIONS = (
    "relation predicate attribute property relationship rel pred attr prop relationtype "
    "relationshiptype relationname attributename propertyname edgetype metaedge"
)
RELATIONS = f"{SURE_RELATIONS} edge key field variable verb type kind label name p r a"
LEFTS = "left entity1 source id1 ent1 kg1 graph1 uri1 iri1 e1 ltable src from subject ida l"
RIGHTS = "right entity2 target id2 ent2 kg2 graph2 uri2 iri2 e2 rtable tgt dst to object idb r"
ANSWERS = "answer ismatch match same correct decision verdict label"
IDS = "id uri iri identifier"
TAGS = {"language": "language lang", "datatype": "datatype"}
_OTHERS = "title description city country date year address email phone score weight"

_KNOWN = frozenset(
    " ".join((HEADS, TAILS, OWNERS, VALUES, RELATIONS, LEFTS, RIGHTS, ANSWERS, _OTHERS)).split()
)
_ID_WORDS = frozenset(("id", "uri", "iri", "identifier", "uuid", "guid", "pk"))
_KEY_WORDS = frozenset(("no", "nr", "num", "number", "key", "code", "ref", "index", "idx"))


def plain(heading: str) -> str:
    """`left` for `Left ID`, `id_left` and `?leftUri`."""
    word = re.sub(r"[\W_]", "", heading.casefold())
    return re.sub(r"^id(?=left|right)|(?<=[a-z]{3})(?:id|uri|iri|entity|node)$", "", word)


def words(heading: str) -> list[str]:
    """`customer` and `id`, for `customerID` and `Customer_Id`."""
    return re.findall(r"[^\W_\d]+|\d+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", heading).casefold())


def among(headings: list[str], choices: str) -> list[str]:
    """The headings that are one of these words, best first."""
    spelled = [(plain(heading), heading) for heading in headings]
    return [heading for word in choices.split() for own, heading in spelled if own == word]


def is_usual(heading: str) -> bool:
    return plain(heading) in _KNOWN or names_an_id(heading)


def names_an_id(heading: str) -> bool:
    parts = words(heading)
    return bool(parts) and not _ID_WORDS.isdisjoint((parts[0], parts[-1]))


def names_a_key(heading: str) -> bool:
    """Weaker: `customer_no` is an id, but `phone_no` is a value."""
    parts = words(heading)
    return names_an_id(heading) or (bool(parts) and parts[-1] in _KEY_WORDS)
