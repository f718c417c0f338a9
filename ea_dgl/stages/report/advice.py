"""The errors that the model itself expects, for a user who has no gold links."""

from collections.abc import Mapping

import numpy as np
import polars as pl

_EVEN, _STRICT, _LENIENT = 0.5, 0.9, 0.1
_FEW = 0.01


def with_expected_errors(table: pl.DataFrame, scores: pl.Series, total: float) -> pl.DataFrame:
    """Adds `wrong` and `missed` to rows that each keep so many `links` of the falling `scores`.

    `total` sums the probabilities of all candidate pairs: it is the expected number of true ones.
    """
    correct = np.concatenate([[0], scores.cum_sum()])[table["links"]]
    return table.with_columns(wrong=table["links"] - correct, missed=(total - correct).clip(0))


def advice(
    rows: Mapping[float, Mapping[str, float]],
    own: float,
    probabilities: bool,
    option: str = "--threshold ",
) -> str:
    """One sentence on the threshold. `rows` are those of `with_expected_errors`, by threshold."""
    if not probabilities:
        return (
            "These scores are no probabilities. Without --threshold, a run keeps the links whose "
            "probability is 0.5 or more."
        )
    links, wrong, missed = (rows[own][key] for key in ("links", "wrong", "missed"))
    expected = f"The model expects about {wrong:,.0f} wrong and {missed:,.0f} missed links"

    def at(threshold: float) -> str:
        errors = " and ".join(f"{rows[threshold][key]:,.0f}" for key in ("wrong", "missed"))
        return f"`{option}{threshold:g}` would make that {errors}"

    fewest = rows[_EVEN]["wrong"] + rows[_EVEN]["missed"]
    if wrong + missed > 1.2 * fewest + 1:
        return f"{expected}; for the fewest errors, {at(_EVEN)}."
    if wrong + missed <= max(_FEW * links, 1):
        return f"{expected}, so this threshold can stay."
    other = _STRICT if wrong >= missed else _LENIENT
    if rows[other]["links"] == links:
        return f"{expected}; answering the doubtful pairs in `ea-dgl review` lowers both."
    return f"{expected}; {at(other)}, and answers in `ea-dgl review` lower both."
