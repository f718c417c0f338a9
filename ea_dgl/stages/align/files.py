"""What the `align` stage hands to the user, in their own ids."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

import numpy as np
import polars as pl

from ea_dgl.cache.artifact import Artifact
from ea_dgl.common.ids import with_ids
from ea_dgl.common.settings import SIDES, Side
from ea_dgl.data_contracts import AllLinks, Candidates, Links, Matches
from ea_dgl.data_contracts.writer import TableWriter
from ea_dgl.formats.rdf_links import write_link_files
from ea_dgl.formats.spreadsheet import write_csv
from ea_dgl.results.all_links import all_links, with_ids_and_names
from ea_dgl.results.explain.graph import GraphTables
from ea_dgl.scoring.pairs import places_within
from ea_dgl.stages.align.review import REVIEW_FILE

CANDIDATES_SHOWN = 10
_VALUES_SHOWN = 20
_PAIRS_AT_ONCE = 2**17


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
    best = ranking[order].with_columns(place=places[order])
    return best.with_columns(rank=pl.when(is_new).then(place + 1).forward_fill()).drop("place")


@dataclass(frozen=True)
class ResultFiles:
    """Each method takes a table by entity index."""

    folder: Path
    entities: dict[Side, pl.DataFrame]
    graphs: Sequence[Artifact]
    """The left and the right one."""
    known: Sequence[Artifact]
    """The training and the validation links."""

    def write_candidates(self, ranking: pl.DataFrame) -> pl.DataFrame:
        """Gives each left entity's best pair."""
        ids = {side: table["id"] for side, table in self.entities.items()}
        left, firsts = ranking["left"].to_numpy(), []
        cuts = np.searchsorted(left, left[_PAIRS_AT_ONCE::_PAIRS_AT_ONCE])
        with TableWriter(Candidates, self.folder) as candidates:
            for start, end in pairwise([0, *cuts, len(left)]):
                best = shortlist(ranking[start:end])
                candidates.write(with_ids(best.select(Candidates.column_names()), **ids))
                firsts.append(best.filter(pl.col("left").is_first_distinct()))
        return pl.concat(firsts)

    def write_matches(self, matches: pl.DataFrame) -> None:
        matches = with_ids_and_names(matches, self.entities).select(Matches.column_names())
        matches = matches.sort("score", *SIDES, descending=[True, False, False])
        Matches.write(matches, self.folder)
        write_csv(matches, self.folder / "matches.csv")
        write_link_files(matches.with_columns(score="probability"), self.folder)
        given = pl.concat(Links.read(part.folder) for part in self.known)
        links = all_links(with_ids_and_names(given, self.entities), matches)
        AllLinks.write(links, self.folder)
        write_csv(links, self.folder / "all_links.csv")

    def write_review(self, review: pl.DataFrame) -> None:
        columns = ["answer", *SIDES, "left_name", "right_name", "score", "reason"]
        values = {
            f"{side}_values": GraphTables(graph.folder).in_words(review[side], _VALUES_SHOWN)
            for side, graph in zip(SIDES, self.graphs, strict=True)
        }
        table = with_ids_and_names(review, self.entities).select(*columns, **values)
        write_csv(table, self.folder / REVIEW_FILE, for_editing=True)
