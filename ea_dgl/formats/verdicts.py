"""What a link table's other columns say of each pair: the same, different, or neither."""

import polars as pl

from ea_dgl.common.errors import InputError
from ea_dgl.formats.layouts.columns import Column
from ea_dgl.formats.tables.headings import words
from ea_dgl.formats.tables.table import LINE, Table
from ea_dgl.formats.terms import local_name

YES, NO, NEITHER = "yes", "no", "neither"
_MARKS = {
    YES: "yes y true t 1 +1 ok ✓ ✔ ✅ ja j wahr oui vrai si sí sì sim tak да 是 对 はい",
    NO: "no n false f 0 -1 ✗ ✘ ❌ nein falsch non faux não nie nee нет 否 不是 いいえ",
    NEITHER: "? - unsure notsure maybe unknown skip n/a na",
}
"""What these mean depends on the question, which is the column's heading."""
_SAMENESS = (
    "same match matched matching duplicate dup equal equivalent identical link linked correct"
)
_WORDS = {
    YES: f"{_SAMENESS} matches = == ≡ positive pos accept accepted confirmed approved valid sameas "
    "exact exactmatch equivalence equivrelation equivalentto equivalentclass equivalentproperty "
    "equals truematch samematch fuzzy",
    NO: " ".join(
        f"{no}{word}" for no in ("no", "non", "not", "nota", "un") for word in _SAMENESS.split()
    )
    + " different differentfrom distinct mismatch notthesame wrong incorrect invalid negative neg "
    "reject rejected falsematch != ≠ <> % disjoint disjointwith",
    NEITHER: "broadmatch narrowmatch closematch relatedmatch broader narrower related relatedto "
    "seealso subclassof subpropertyof partof hasdbxref < > <= >= possible possiblematch uncertain "
    "pending undecided broad narrow close",
}
_MEANINGS = {
    word: meaning
    for kind in (_MARKS, _WORDS)
    for meaning, choices in kind.items()
    for word in choices.split()
}
_PLAIN_MARKS = " ".join(_MARKS.values()).split()
_QUESTIONS = {
    *_SAMENESS.split(),
    *("answer", "decision", "verdict", "judgement", "judgment", "predicate", "relation", "ismatch"),
}
_VAGUE_QUESTIONS = {"label", "gold", "truth", "y", "status", "result", "outcome", "target"}
_DENIALS = {
    "no",
    "non",
    "not",
    "different",
    "distinct",
    "mismatch",
    "wrong",
    "rejected",
    "nonmatch",
}
_FILLERS = {"is", "a", "id", "type", "entity", "person", "record", "pair", "thing"}
_PROBABILITIES = {"probability", "prob"}
_SCORES = {"score", "confidence", "measure", "similarity", "sim", *_PROBABILITIES}


def spelling(cells: pl.Expr) -> pl.Expr:
    """`nonmatch` for `Non-Match.`, and `sameas` for `owl:sameAs`."""
    word = local_name(cells).str.to_lowercase().str.replace_all(r"[\s_\x{fe0f}]|[.!]+$", "")
    return word.str.replace_all(r"(\w)-", "${1}").str.replace(r"^([+\-]?[01])[.,]0*$", "${1}")


def meanings(cells: pl.Series) -> pl.Series:
    """Null for an empty cell, and for a word that is unclear."""
    distinct = cells.drop_nulls().unique().to_frame("text")
    found = spelling(pl.col("text")).replace_strict(_MEANINGS, default=None)
    table = distinct.with_columns(meaning=found)
    return cells.replace_strict(*table, default=None, return_dtype=pl.String)


def answers_in(table: Table, heading: str) -> pl.Series:
    """Each row's `YES`, `NO` or `NEITHER`. Any word that is unclear is refused."""
    cells = table.rows[heading]
    said = meanings(cells)
    if len(unclear := table.rows.filter(said.is_null() & cells.is_not_null())):
        raise table.fault(
            f"the answer {unclear[heading][0]!r} is unclear. Write yes, no or nothing. If the "
            f"column {heading!r} is no answer, give {table.option('ignore', [heading])}.",
            unclear[LINE][0],
        )
    if not _DENIALS.isdisjoint(words(heading)):
        is_mark = cells.to_frame("text").select(spelling(pl.col("text")).is_in(_PLAIN_MARKS))
        said = said.replace({YES: NO, NO: YES}).zip_with(is_mark.to_series().fill_null(False), said)
    return said.fill_null(NEITHER)


def verdicts(table: Table, others: list[str], stated: str | None) -> tuple[pl.Series, list[str]]:
    """Each row's verdict, and the columns that gave it. `stated` is the one that the user named."""
    found = {stated: answers_in(table, stated)} if stated else {}
    modifiers = [name for name in others if "modifier" in words(name)]
    for name in (name for name in others if name not in modifiers and not stated):
        if (said := _verdict_of(table, name)) is not None:
            found[name] = said
    for name, said in found.items():
        if not (table.has_header or stated or (said == YES).any()):
            raise _unclear_column(table, name, table.rows[LINE][0])
    verdict = pl.lit(YES)
    for meaning in (NEITHER, NO):
        is_said = pl.any_horizontal(False, *(said == meaning for said in found.values()))
        verdict = pl.when(is_said).then(pl.lit(meaning)).otherwise(verdict)
    for name in modifiers:
        # SSSOM's `Not`: not an exact match is different, but not broader says nothing.
        denial = pl.when(verdict == YES).then(pl.lit(NO)).otherwise(pl.lit(NEITHER))
        verdict = pl.when(pl.col(name).is_not_null()).then(denial).otherwise(verdict)
    return table.rows.with_columns(verdict.alias(LINE))[LINE], [*found, *modifiers]


def _verdict_of(table: Table, heading: str) -> pl.Series | None:
    cells, asked = table.rows[heading], {*words(heading)}
    values = cells.drop_nulls().unique()
    if not len(values):
        return None
    understood = meanings(values)
    numbers = cells.str.replace(",", ".", literal=True).cast(pl.Float64, strict=False)
    is_number = numbers.count() == cells.count()
    is_question = bool(asked & (_QUESTIONS | _VAGUE_QUESTIONS | _DENIALS)) or not table.has_header
    is_fraction = is_number and understood.has_nulls() and numbers.is_between(-1, 1).all()
    if is_number and (asked & _SCORES or (is_question and is_fraction)):
        is_void = numbers < 0.5 if asked & _PROBABILITIES else numbers <= 0
        return pl.select(pl.when(is_void).then(pl.lit(NEITHER)).otherwise(pl.lit(YES))).to_series()
    # Such as `match_method` and `subject_label`.
    if len(asked - _QUESTIONS - _VAGUE_QUESTIONS - _DENIALS - _FILLERS) and table.has_header:
        is_question = False
    spelled = values.to_frame("text").select(spelling(pl.col("text"))).to_series()
    speaks_for_itself = understood.is_not_null() & ~spelled.is_in(_PLAIN_MARKS)
    is_few = len(values) <= 12
    is_known = 2 * meanings(cells).count() > cells.count()
    if is_few and speaks_for_itself.any() and (is_known or (understood == NO).any()):
        return answers_in(table, heading)
    if is_question and (is_known or (is_few and 3 * len(values) <= len(cells))):
        is_constant = len(values) == 1 and not is_known and not asked & _QUESTIONS
        return None if is_constant else answers_in(table, heading)
    if is_question and asked & _QUESTIONS and not is_number and not Column.of(cells).is_coded:
        return answers_in(table, heading)
    # Such as `not a twin`, or record linkage's M and U for matched and unmatched.
    denials = cells.str.contains(r"(?i)^(?:non|not)[\s_\-]")
    denials |= (
        cells.is_in(["U", "N"]) if {*values} in ({"M", "U"}, {"M", "N"}, {"P", "N"}) else False
    )
    if len(values) <= 4 and denials.any():
        raise _unclear_column(table, heading, table.rows.filter(denials)[LINE][0])
    if not understood.has_nulls() and (understood == NO).any():
        if not is_number and len(values) == 1:
            return None
        first = table.rows.filter(meanings(cells) == NO)
        raise _unclear_column(table, heading, first[LINE][0])
    return None


def _unclear_column(table: Table, heading: str, line: int) -> InputError:
    return table.fault(
        f"{heading!r} may say that this pair is no link. If it does, name the three columns with "
        f"{table.file.option('columns=LEFT,RIGHT,ANSWER')}. If not, give "
        f"{table.option('ignore', [heading])}.",
        line,
    )
