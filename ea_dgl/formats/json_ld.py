"""JSON-LD, made to stand alone: no context is ever fetched."""

import json
import re
from typing import Any

from ea_dgl.formats.content import PREVIEW
from ea_dgl.formats.odd_terms import hidden
from ea_dgl.formats.tables.json_tables import whole_json
from ea_dgl.formats.text import Text

_SCHEMA_ORG = re.compile(
    r"(?i)(?:https?://)?(?:www\.)?schema\.org(?:/|/docs/jsonldcontext\.json\w*)?"
)
_SCHEMA_ORG_CONTEXT = {
    "@vocab": "http://schema.org/",
    "schema": "http://schema.org/",
    "id": "@id",
    "type": "@type",
}
"""What matters of the published one. URLs and dates stay values, and so count as evidence."""
_START = re.compile(rb'(?:\xef\xbb\xbf)?\s*(?:\[\s*)?\{\s*"')
_KEYWORD = re.compile(rb'"@(?:context|graph)"\s*:|"@id"\s*:\s*"(?:\w+://|_:|urn:)')


def is_json_ld(content: bytes) -> bool:
    start = content[:PREVIEW]
    if start.startswith((b"\xff\xfe", b"\xfe\xff")):
        start = start.decode("utf-16", "ignore").encode()
    return bool(_START.match(start) and _KEYWORD.search(start))


def self_contained(text: Text, vocabulary: str) -> bytes:
    """One document for all in the file. Keys that no context defines are kept, in `vocabulary`."""
    file, documents = text.file, whole_json(text, typed=True)

    def context(given: Any) -> list[Any]:
        parts = given if isinstance(given, list) else [given]
        for part in parts:
            remote = part.get("@import") if isinstance(part, dict) else part
            if isinstance(remote, str) and (remote != part or not _SCHEMA_ORG.fullmatch(remote)):
                raise file.fault(
                    f"its context {remote[:200]!r} is not in the file, and is never fetched. "
                    "Put the context itself in place of that address."
                )
        return [_SCHEMA_ORG_CONTEXT if isinstance(part, str) else part for part in parts]

    def mended(value: Any, labels: str) -> Any:
        if isinstance(value, list):
            return [mended(item, labels) for item in value]
        if isinstance(value, float) and not value.is_integer():
            # The parser would respell 4.5 as 4.5E0.
            return repr(value)
        if not isinstance(value, dict):
            return value
        own = {key: mended(item, labels) for key, item in value.items() if key != "@context"}
        own = {hidden(key): item for key, item in own.items()}
        for key in own.keys() & {"@id", "id", "@type"}:
            if isinstance(own[key], str):
                own[key] = re.sub("^_:", f"_:{labels}", hidden(own[key].strip()))
            elif isinstance(own[key], int) and key != "@type":
                own[key] = str(own[key])
        return {"@context": context(value["@context"])} | own if "@context" in value else own

    try:
        # On each line of JSON Lines, the labels of blank nodes start afresh.
        nodes = [mended(own, f"{line}n" if len(documents) > 1 else "") for line, own in documents]
        flat = [node for own in nodes for node in (own if isinstance(own, list) else [own])]
        return json.dumps({"@context": {"@vocab": vocabulary}, "@graph": flat}).encode()
    except RecursionError:
        raise file.fault("nested deeper than the limit.") from None
