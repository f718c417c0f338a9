"""What the `align` stage hands to the user, in their own ids."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import polars as pl

from ea_dgl.common.ids import with_ids
from ea_dgl.common.settings import SIDES, Side
from ea_dgl.data_contracts import Candidates, Matches
from ea_dgl.formats.rdf_links import write_link_files
from ea_dgl.formats.spreadsheet import write_csv
from ea_dgl.scoring.pairs import places_within
from ea_dgl.stages.align.review import REVIEW_FILE

CANDIDATES_SHOWN = 10


def shortlist(ranking: pl.DataFrame) -> pl.DataFrame:
    """Each left entity's best pairs, in order, with their `rank`. Tied scores share one."""
    left, score = ranking["left"].to_numpy(), ranking["score"].to_numpy()
    places = places_within(left, score)
    # The ranking is sorted by left entity, so a pair's row in order is its group's plus its place.
    starts = np.flatnonzero(np.diff(left, prepend=-1))
    order = np.empty(len(left), np.int64)
    order[np.repeat(starts, np.diff(starts, append=len(left))) + places] = np.arange(len(left))
    order = order[places[order] < CANDIDATES_SHOWN]
    place = pl.col("place")
    is_new = (place == 0) | (pl.col("score") != pl.col("score").shift())
    best = ranking.select(*SIDES, "score")[order].with_columns(place=places[order])
    return best.select(*SIDES, "score", rank=pl.when(is_new).then(place + 1).forward_fill())


@dataclass(frozen=True)
class ResultFiles:
    """Each method takes a table by entity index."""

    folder: Path
    entities: dict[Side, pl.DataFrame]

    def write_candidates(self, best: pl.DataFrame) -> None:
        Candidates.write(self._spelled(best), self.folder)

    def write_matches(self, matches: pl.DataFrame) -> None:
        matches = self._named(matches).select(Matches.column_names())
        matches = matches.sort("score", *SIDES, descending=[True, False, False])
        Matches.write(matches, self.folder)
        write_csv(matches, self.folder / "matches.csv")
        write_link_files(matches, self.folder)

    def write_review(self, review: pl.DataFrame) -> None:
        columns = ["answer", *SIDES, "left_name", "right_name", "score", "reason"]
        write_csv(self._named(review).select(columns), self.folder / REVIEW_FILE, for_editing=True)

    def _spelled(self, pairs: pl.DataFrame) -> pl.DataFrame:
        return with_ids(pairs, **{side: table["id"] for side, table in self.entities.items()})

    def _named(self, pairs: pl.DataFrame) -> pl.DataFrame:
        return self._spelled(pairs).with_columns(
            table["name"].gather(pairs[side]).alias(f"{side}_name")
            for side, table in self.entities.items()
        )
