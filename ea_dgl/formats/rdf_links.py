"""Matches as RDF: owl:sameAs triples, and an alignment in the OAEI's format."""

from pathlib import Path

import polars as pl

from ea_dgl.common.settings import SIDES
from ea_dgl.formats.terms import BLANK, IRI, OWL, RDF, XSD, strict_iri

_ALIGNMENT_START = f"""\
<?xml version="1.0" encoding="utf-8"?>
<rdf:RDF xmlns="http://knowledgeweb.semanticweb.org/heterogeneity/alignment#"
         xmlns:rdf="{RDF}">
<Alignment>
  <xml>yes</xml>
  <level>0</level>
  <type>**</type>
"""
_CELL = f"""\
  <map>
    <Cell>
      <entity1 rdf:resource="{{}}"/>
      <entity2 rdf:resource="{{}}"/>
      <relation>=</relation>
      <measure rdf:datatype="{XSD}float">{{}}</measure>
    </Cell>
  </map>
"""
_ALIGNMENT_END = "</Alignment>\n</rdf:RDF>\n"


def write_link_files(matches: pl.DataFrame, folder: Path) -> None:
    """Write `matches.nt` and `matches.rdf`, if every `left` and `right` is an IRI.

    No other file can name a blank node, so their links stand only in the tables.
    """
    found = len(matches)
    matches = matches.remove(pl.any_horizontal(pl.col(SIDES).str.starts_with(BLANK)))
    if (found and matches.is_empty()) or not all(
        matches[side].str.contains(IRI).all() for side in SIDES
    ):
        return
    links = matches.with_columns(strict_iri(pl.col(side)) for side in SIDES)
    triples = links.select(pl.format(f"<{{}}> <{OWL}sameAs> <{{}}> .\n", *SIDES))
    (folder / "matches.nt").write_bytes(_joined(triples).encode())
    ends = (pl.col(side).str.replace_all("&", "&amp;", literal=True) for side in SIDES)
    # The format's measure is a confidence, and some decoders' scores are not.
    cells = links.select(pl.format(_CELL, *ends, pl.col("score").clip(0, 1)))
    alignment = _ALIGNMENT_START + _joined(cells) + _ALIGNMENT_END
    (folder / "matches.rdf").write_bytes(alignment.encode())


def _joined(texts: pl.DataFrame) -> str:
    return "".join(texts.to_series().to_list())
