"""Conflicts that many likely links share: what to tell the user, and which pairs to ask about."""

import polars as pl

from ea_dgl.cache.artifact import Artifact
from ea_dgl.common.ids import with_indexes
from ea_dgl.common.settings import SIDES, Side
from ea_dgl.results.wording import short_id, visible
from ea_dgl.train.exports import read_export

_ATTRIBUTES = [f"{side}_attribute" for side in SIDES]
_QUESTIONS_PER_PATTERN = 5
_MOSTLY_WRONG, _MOSTLY_RIGHT = 0.02, 0.99


def pattern_questions(
    model: Artifact, entities: dict[Side, pl.DataFrame], ranking: pl.DataFrame
) -> tuple[pl.DataFrame, list[str]]:
    """A few pairs of each pattern that no answers have settled, by entity index, and notices."""
    table = read_export(model.folder, "patterns", *SIDES, *_ATTRIBUTES, "share_right")
    asked = [ranking.clear().select(*SIDES, "score", reason=pl.lit(""))]
    notices: list[str] = []
    if table is None:
        return asked[0], notices
    table = with_indexes(table, **entities).join(ranking, on=SIDES, maintain_order="left")
    for attributes, pairs in table.group_by(_ATTRIBUTES, maintain_order=True):
        names = dict.fromkeys(visible(short_id(str(name or "name"))) for name in attributes)
        what, share = " / ".join(names), pairs["share_right"][0]
        if share < _MOSTLY_WRONG:
            notices.append(
                f"Your answers say that {len(pairs):,} pairs that differ in {what} are no links."
            )
        elif share < _MOSTLY_RIGHT:
            notices.append(
                f"{len(pairs):,} likely links differ outright in {what}, where the others agree. "
                "They may be look-alikes, such as twins, and the data cannot tell. Answer the "
                "first few in review.csv, and the rest will follow."
            )
            first = pairs.head(_QUESTIONS_PER_PATTERN)
            asked.append(first.select(*SIDES, "score", reason=pl.lit(f"pattern: other {what}")))
    return pl.concat(asked, how="vertical_relaxed").unique(
        SIDES, keep="first", maintain_order=True
    ), notices
