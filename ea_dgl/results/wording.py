"""How users' ids, names and scores are shown, in the terminal and in the report."""

import re
from urllib.parse import unquote

from ea_dgl.formats.terms import IRI

LOCAL_NAME = r"([^/#<>]+)[/#]*>?$"
_SELF_REFERENCE = re.compile(r"#(?:id|this|me|it|self|_)>?$", re.IGNORECASE)
# Control characters and direction overrides would rewrite the text around them.
_UNSAFE = re.compile("[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ufffe\uffff]")


def visible(text: str, longest: int = 2000) -> str:
    """On one line, with control characters spelt out, and cut to `longest` letters."""
    cut = text if len(text) <= longest else text[: longest - 1] + "…"
    return _UNSAFE.sub(lambda found: ascii(found[0])[1:-1], cut)


def short_id(id_: str) -> str:
    """An IRI's last part, or the part before an ending such as `#id`. Other ids stay whole."""
    found = re.search(LOCAL_NAME, _SELF_REFERENCE.sub("", id_)) if re.match(IRI, id_) else None
    return unquote(found[1]) if found else id_


def score_text(score: float) -> str:
    return f"{score:.3f}" if score == 0 or abs(score) >= 0.001 else f"{score:.1e}"


def counted(count: int, noun: str, plural: str = "") -> str:
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def fact_parts(fact: tuple[str, str]) -> tuple[str, str, str]:
    """A property, its sign and its value. Right-to-left text would carry off a sign inside it."""
    name, _, sign = fact[0].rpartition(" ")
    return (name, sign, fact[1]) if sign in ("=", "→", "←") else (fact[0], "", fact[1])
