"""The fused graph as N-Triples, which is also Turtle."""

from pathlib import Path

import polars as pl

from ea_dgl.formats.terms import BLANK, IRI, OWL, XSD, is_language_tag, strict_iri
from ea_dgl.results.merge.canonical import generated_iris
from ea_dgl.results.merge.fuse import Fused

_ESCAPES = {chr(code): f"\\u{code:04X}" for code in range(0x20)} | {
    "\\": "\\\\",
    '"': '\\"',
    "\n": "\\n",
    "\r": "\\r",
    "\t": "\\t",
}


def write_ntriples(fused: Fused, path: Path) -> None:
    """Each link is kept too, as owl:sameAs from the canonical id to the id that it replaces."""
    edges = _with_predicates(fused.triples, "relation")
    values = _with_predicates(fused.attributes, "attribute")
    replaced = fused.entities.filter(pl.col("own") != pl.col("canonical"))
    spelled = values["language"].drop_nulls().unique().str.replace_all("_", "-", literal=True)
    tags = list(filter(is_language_tag, spelled))
    lines = pl.concat(
        [
            edges.lazy().select(_line(_node("head"), _node("relation"), _node("tail"))),
            values.lazy().select(_line(_node("entity"), _node("attribute"), _literal(tags))),
            replaced.lazy().select(
                _line(_node("canonical"), pl.lit(f"<{OWL}sameAs>"), _node("own"))
            ),
        ]
    )
    lines.collect().unique().sort("line").write_csv(path, include_header=False, quote_style="never")


def _with_predicates(rows: pl.DataFrame, column: str) -> pl.DataFrame:
    """A relation that is no IRI gets one for each source: `5` need not mean the same in two."""
    parts = [rows.clear().explode("sources")]
    for (source,), own in rows.explode("sources").group_by("sources"):
        bare = own.filter(~pl.col(column).str.contains(IRI))[column].unique()
        iris = generated_iris(bare, f"{source}-{column}")
        parts.append(own.with_columns(pl.col(column).replace(bare, iris)))
    return pl.concat(parts)


def _line(*terms: pl.Expr) -> pl.Expr:
    return pl.concat_str(*terms, pl.lit("."), separator=" ").alias("line")


def _node(column: str) -> pl.Expr:
    id_ = pl.col(column)
    return pl.when(id_.str.starts_with(BLANK)).then(id_).otherwise("<" + strict_iri(id_) + ">")


def _literal(tags: list[str]) -> pl.Expr:
    """`tags` are the valid language tags. Any other is left off."""
    language = pl.col("language").str.replace_all("_", "-", literal=True)
    datatype = pl.col("datatype").str.replace("^xsd:", XSD)
    suffix = (
        pl.when(language.is_in(tags))
        .then("@" + language)
        .when(datatype.str.contains(IRI))
        .then("^^<" + strict_iri(datatype) + ">")
        .otherwise(pl.lit(""))
    )
    return '"' + pl.col("value").fill_null("").str.replace_many(_ESCAPES) + '"' + suffix
