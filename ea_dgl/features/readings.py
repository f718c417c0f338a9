"""What a value says, however it is written: its words and, for a number or a date, a range."""

from collections.abc import Callable
from functools import cache
from html import unescape

import polars as pl

from ea_dgl.features.text import NOT_ASCII, normalised, plain_words, second_reading

_LONGEST_TEXT = 2000
_DATE = r"^\d{4}-\d\d-\d\d$"
_NUMBER = r"^-?\d*\.?\d+$"
_AMOUNT = r"^(?:\p{Sc}\s?)?([+-]?[\d.,' ]*\d)\s?(?:\p{Sc}|%|\s\p{L}{1,4}\.?)?$"
_DURATION = r"^(?:(\d+) ?(?::|h[a-z]* ?))??(\d+) ?(?::|m[a-z]* ?)(\d\d?) ?(?:s[a-z]*)?$"
PLACEHOLDER = (
    r"^(|n ?a|nan|nat|nil|null|none|unk|unknown|undefined|unspecified|missing|empty|blank|tb[acd]"
    r"|no (data|name|value)|not (applicable|available|given|known|provided|set|specified)|x{3,}"
    r"|0{4}[0 ]*|9{4}[9 ]*|9999 12 31|(0001|1900) 01 01|1899 12 3[01])$"
)
_CROWD = 3
_FEW_ROWS = 1000


def read_values(stated: pl.DataFrame) -> pl.DataFrame:
    """Add `words`, `low` and `high` to rows of `column` and `text`, and drop the placeholders.

    A number stands for all that would be rounded to it. A date is counted in years, so that it
    lies within its year's range.
    """
    table = stated.with_columns(pl.col("text").str.head(_LONGEST_TEXT).str.strip_chars())
    table = _by_distinct(table, ["text"], _spellings)
    # A column has one way of writing dates: 01/02/2024 is read as its other values must be.
    first, second = (pl.col(name).str.contains(_DATE) for name in ("key", "second_key"))
    takes_second = second & (second.sum() >= first.sum()).over("column")
    table = table.with_columns(key=pl.when(takes_second).then("second_key").otherwise("key"))
    table = _by_distinct(table.drop("second_key"), ["plain", "key"], _read)
    return table.drop("plain", "key").remove(_is_filler())


def _by_distinct(
    table: pl.DataFrame, columns: list[str], add: Callable[[pl.DataFrame], pl.DataFrame]
) -> pl.DataFrame:
    """`add(table)`, where `add` reads only these columns, and so needs no row twice."""
    if len(table) < _FEW_ROWS:
        return add(table)
    return table.join(add(table.select(columns).unique()), on=columns, nulls_equal=True)


def _spellings(texts: pl.DataFrame) -> pl.DataFrame:
    text = pl.col("text")
    is_numeric = text.str.contains(r"\d") & (text.str.len_bytes() < 40)
    table = texts.with_columns(plain=_unescaped(texts["text"]), is_numeric=is_numeric)
    numeric = _keys(table.filter("is_numeric"))
    return pl.concat([numeric, table.remove("is_numeric")], how="diagonal").drop("is_numeric")


def _unescaped(texts: pl.Series) -> pl.Series:
    escaped = texts.str.contains(r"&#?\w+;").arg_true()
    if escaped.is_empty():
        return texts
    return texts.clone().scatter(escaped, pl.Series(map(unescape, texts[escaped]), dtype=pl.String))


def _keys(numeric: pl.DataFrame) -> pl.DataFrame:
    bare, keys = _key_steps()
    return _collected(
        numeric.lazy().with_columns(bare=bare).with_columns(**keys).drop("bare"), len(numeric)
    )


def _read(values: pl.DataFrame) -> pl.DataFrame:
    parsed, is_placeholder, read = _reading_steps()
    table = values.lazy().with_columns(**parsed).remove(is_placeholder)
    return _collected(table.select(*values.columns, **read), len(values))


def _collected(table: pl.LazyFrame, rows: int) -> pl.DataFrame:
    """The streaming engine uses all cores, but takes a while to start."""
    return table.collect(engine="in-memory" if rows < _FEW_ROWS else "auto")


# Building these expressions takes longer than running them on one new row.
@cache
def _key_steps() -> tuple[pl.Expr, dict[str, pl.Expr]]:
    text = pl.col("text")
    keys = {"key": normalised(pl.col("bare")), "second_key": second_reading(text)}
    return pl.coalesce(text.str.extract(_AMOUNT), text), keys


@cache
def _reading_steps() -> tuple[dict[str, pl.Expr], pl.Expr, dict[str, pl.Expr]]:
    text, key, spaced = pl.col("plain"), pl.col("key"), pl.col("spaced")
    is_date, seconds = pl.col("date").is_not_null(), pl.col("seconds")
    parts = pl.when(key.is_not_null()).then(text).str.extract_groups(_DURATION)
    hours, minutes, rest = (parts.struct[at].cast(pl.Float64) for at in range(3))
    parsed = {
        "spaced": plain_words(_with_codes_joined(text)),
        "date": pl.when(key.str.contains(_DATE)).then(key).str.to_date("%F", strict=False),
        "number": pl.when(key.str.contains(_NUMBER)).then(key).cast(pl.Float64, strict=False),
        "seconds": 3600 * hours.fill_null(0) + 60 * minutes + rest,
    }
    date, number = pl.col("date"), pl.col("number")
    digits = key.str.replace_all(r"\D", "")
    time = text.str.extract(r"[T ](\d\d:\d\d(?::\d\d)?)").str.replace_all(":", "")
    words = (
        pl.when(is_date)
        .then(pl.concat_str(key.str.head(4), digits, time.replace(["0000", "000000"], [None] * 2),
                            separator=" ", ignore_nulls=True))
        .when(seconds.is_not_null())
        .then(seconds.cast(pl.Int64, strict=False).cast(pl.String))
        .when(number.is_not_null())
        .then(digits)
        .otherwise(spaced)
    )  # fmt: skip
    decimals = key.str.extract(r"\.(\d+)$").str.len_bytes().fill_null(0).cast(pl.Float64)
    middle = pl.coalesce(
        date.dt.year() + (date.dt.ordinal_day() - 0.5) / 366 - 0.5, seconds, number
    )
    half = pl.when(is_date).then(0.5 / 366).otherwise(0.5 * 10.0**-decimals)
    is_placeholder = pl.any_horizontal(
        spaced.str.contains(PLACEHOLDER) & ~text.str.contains(NOT_ASCII) | (spaced == ""),
        key.str.replace_all("-", " ").str.contains(PLACEHOLDER) & is_date,
    )
    words = words.str.replace_all(r"\b0+(\d)", "${1}")
    return parsed, is_placeholder, {"words": words, "low": middle - half, "high": middle + half}


def _with_codes_joined(text: pl.Expr) -> pl.Expr:
    """DSC-H10/B becomes DSCH10B, as shops put such marks wherever they like."""
    joined = pl.when(text.str.contains(r"\d")).then(text).str.replace_all(r"(\d)\.0+\b", "${1}")
    for pattern in (r"(\w)[-/.](\w*\d)", r"(\w)[-/.](\w*\d)", r"(\p{L}\d+)[-/](\w{1,3}\b)"):
        joined = joined.str.replace_all(pattern, "${1}${2}")
    return pl.coalesce(joined, text)


@cache
def _is_filler() -> pl.Expr:
    """A number that repeats in a column where the others are nearly all unique, such as 0 for a
    phone. Words are spared: a common name is still a name."""
    repeats = pl.len().over("column", "words")
    is_key_column = (repeats == 1).mean().over("column") > 0.8
    return is_key_column & (repeats >= _CROWD) & pl.col("words").str.contains(r"^[019]?$|^9+$")
