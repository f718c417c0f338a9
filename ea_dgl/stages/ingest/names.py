"""What each entity is called: its label, else the end of its id if that reads as words."""

from urllib.parse import unquote

import polars as pl

from ea_dgl.formats.terms import BLANK, IRI, called, local_name

_WORD = r"(?:^|[^\p{L}\p{N}])\p{L}{2,}(?:$|[^\p{L}\p{N}])|[\p{L}--\p{Latin}]|%[C-F]"
_CODE = (
    r"[0-9]{5}|(?i:[0-9a-f]{8}-[0-9a-f]{4}-[0-9a-f]{4}|[0-9a-f]{16})"  # serial, UUID or hash
    r"|^[a-z]+[ \-.]?[0-9]+$"  # person_12
)
_CROWD = 10
"""From this many ids on, a shared pattern is no coincidence."""


def name_ranks(attribute_ids: pl.Series, chosen: tuple[str, ...]) -> dict[str, int]:
    """The attributes that hold names, each with its place in the order of preference."""
    return {
        attribute: rank
        for rank, name in reversed(list(enumerate(chosen)))
        for attribute in called(attribute_ids, [name])
    }


def labels(attributes: pl.DataFrame, ranks: dict[int, int]) -> pl.DataFrame:
    """`index` and `label`, from attributes by their own and their entity's index.

    Of several, English wins, since the other graph most likely has it too."""
    language = pl.col("language")
    rows = attributes.filter(pl.col("attribute").is_in(list(ranks))).select(
        index="entity",
        label=pl.col("value").str.strip_chars(),
        rank=pl.col("attribute").replace_strict(ranks, default=None, return_dtype=pl.Int32),
        foreign=~language.str.contains("^en(-|$)").fill_null(True),
        language=language,
    )
    rows = rows.filter(pl.col("label") != "")
    has_rivals = rows["index"].is_duplicated()
    ranked = rows.filter(has_rivals).sort("rank", "foreign", "language", "label")
    best = pl.concat([rows.filter(~has_rivals), ranked.unique("index", keep="first")])
    return best.select("index", "label")


def stated_names(entities: pl.DataFrame) -> pl.Series:
    """From the columns `name` (a benchmark's list) and `label`, unless that repeats the `iri`."""
    label = pl.col("label")
    # Exports often fill a missing label with the id itself.
    iri = pl.when(label.is_not_null()).then("iri")
    is_the_id = (label == iri) | (label == local_name(iri))
    return entities.select(pl.coalesce("name", pl.when(~is_the_id).then(label))).to_series()


def names_in_ids(ids: pl.Series) -> pl.Series:
    """The words that each id ends in, or null where it is a code.

    `Apollo_11` and `Person_11` look alike, so an id is also judged by the others in its namespace.
    """
    id_, end = pl.col("id"), pl.col("end")
    names = pl.repeat(None, len(ids), dtype=pl.String, eager=True)
    table = ids.to_frame("id").with_row_index().remove(id_.str.starts_with(BLANK))
    table = table.with_columns(described=id_.str.replace(r"#(?:id|this|me|it)$", ""))
    table = table.with_columns(end=local_name(pl.col("described")))
    if not table["end"].str.contains(_WORD).any():
        return names
    # A title in a wiki's IRI may itself hold slashes.
    title = id_.str.extract(r"://[^/]+/(?:resource|wiki)/(.*[^/]/[^/]+)$")
    namespace = pl.when(id_.str.contains(IRI)).then(pl.col("described").str.strip_suffix(end))
    table = table.with_columns(end=pl.coalesce(title, end)).with_columns(namespace=namespace)
    table = table.with_columns(
        peers=pl.len().over("namespace"), same_width=pl.len().over("namespace", end.str.len_bytes())
    )
    table = table.with_columns(_unescaped(table["end"]).str.replace_all("_", " ").str.strip_chars())
    table = table.filter(end.str.contains(_WORD) & ~end.str.contains(_CODE))
    # As in `people/17/profile`.
    is_generic = pl.len().over(end) >= _CROWD
    kept = table.remove(_is_counter() | _is_fixed_width_code() | is_generic)
    return names.scatter(kept["index"], kept["end"])


def _is_counter() -> pl.Expr:
    """Many ids differ from this one in their digits alone."""
    end = pl.col("end")
    family = pl.len().over("namespace", end.str.replace_all("[0-9]+", "0"))
    share = family / pl.col("peers")
    common = ((family >= _CROWD) & (share >= 0.02)) | ((family > 1) & (share > 0.5))
    return end.str.contains("[0-9]") & common


def _is_fixed_width_code() -> pl.Expr:
    """Random letters can look like a word, but words do not all have one length."""
    width = pl.col("same_width")
    plain = pl.col("end").str.contains(r"^[[:ascii:]]+$")
    capitalised = pl.col("end").str.contains(r"^(?:[A-Z][a-z]{2,} ?)+$")
    is_usual = (width >= _CROWD) & (width > 0.8 * pl.col("peers"))
    return is_usual & plain & (capitalised.mean().over("namespace") < 0.5)


def _unescaped(ends: pl.Series) -> pl.Series:
    escaped = ends.str.contains("%", literal=True).arg_true()
    texts = pl.Series([unquote(text) for text in ends.gather(escaped)], dtype=pl.String)
    return ends.clone().scatter(escaped, texts)
