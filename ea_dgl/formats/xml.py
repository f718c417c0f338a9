"""XML, read without touching the network or other files."""

from pathlib import Path

from lxml import etree

from ea_dgl.common.errors import InputError


def parse_xml(content: bytes, path: Path) -> etree._Element:
    """libxml2 honours the declared encoding, and caps entity expansion, depth and text length."""
    parser = etree.XMLParser(
        resolve_entities="internal", no_network=True, load_dtd=False, remove_comments=True
    )
    try:
        return etree.fromstring(content, parser)
    except etree.XMLSyntaxError as error:
        reason = error.msg.rsplit(", line ", 1)[0].strip()
        if "amplification" in reason or "entity reference loop" in reason:
            raise InputError("its XML entities expand beyond the limit.", path) from None
        raise InputError(f"not valid XML ({reason}).", path, error.lineno) from None


def plain_xml(content: bytes, path: Path) -> bytes:
    """The same document in UTF-8, with no entities left to expand."""
    return etree.tostring(parse_xml(content, path), encoding="utf-8")
