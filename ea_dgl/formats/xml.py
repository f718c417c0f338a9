"""XML, read without touching the network or other files."""

from pathlib import Path

from lxml import etree

from ea_dgl.common.errors import InputError
from ea_dgl.formats.odd_terms import hidden
from ea_dgl.formats.terms import RDF

XML_GROWTH = 10
"""A parsed document takes up to this many times its size."""


def parse_xml(content: bytes, path: Path, cut: bool = False) -> etree._Element:
    """libxml2 honours the declared encoding, and caps entity expansion, depth and text length.

    A document that is `cut` is read as far as it goes.
    """
    parser = etree.XMLParser(
        resolve_entities="internal",
        no_network=True,
        load_dtd=False,
        remove_comments=True,
        recover=cut,
    )
    try:
        return etree.fromstring(content, parser)
    except etree.XMLSyntaxError as error:
        reason = error.msg.rsplit(", line ", 1)[0].strip()
        if "amplification" in reason or "entity reference loop" in reason:
            raise InputError("its XML entities expand beyond the limit.", path) from None
        raise InputError(f"not valid XML ({reason}).", path, error.lineno) from None


def plain_xml(content: bytes, path: Path, cut: bool, odd_iris: bool) -> bytes:
    """The same RDF/XML in UTF-8, with no entities left to expand, and stand-ins in `odd_iris`."""
    root = parse_xml(content, path, cut)
    if cut and len(root) > 1:
        del root[-1]
    for element in root.iter("*") if odd_iris else ():
        for name in (f"{{{RDF}}}about", f"{{{RDF}}}resource"):
            if iri := element.get(name):
                element.set(name, hidden(iri))
    return etree.tostring(root, encoding="utf-8")
