"""What values look like. Values of one column usually share a shape."""

import polars as pl

from ea_dgl.formats.terms import BLANK, IRI

WHOLE_NUMBER = r"^[0-9]+$"
_SHAPES = {
    "iri": rf"{IRI}|^{BLANK}|^<\S+>$|^[A-Za-z][\w.\-]*:[^\s_]\S*$",
    "whole number": WHOLE_NUMBER,
    "quantity": r"^[+\-(]?[0-9][0-9.,:/+\-()eETZ ]*$",
    "code": r"^\S*[0-9]\S*$",
}
"""The first that fits. Anything else is words."""
NUMBERS = ("whole number", "quantity")


def shape(text: pl.Expr) -> pl.Expr:
    fits = (pl.when(text.str.contains(rule)).then(pl.lit(name)) for name, rule in _SHAPES.items())
    return pl.coalesce(*fits, pl.lit("words"))


def pattern(text: pl.Expr) -> pl.Expr:
    """`rec-9-org` for `rec-1070-org`."""
    return text.str.replace_all("[0-9]+", "9")
