"""What the page shows of one published result. Entities go by the user's ids.

The questions and the records read only small files and the graphs, so that the page opens at once
on a large run. The evidence needs the model and the ranking, and is asked for afterwards.
"""

from functools import cached_property
from pathlib import Path
from typing import Any, TypeAlias

import polars as pl

from ea_dgl.common.errors import InputError
from ea_dgl.common.ids import rows_with_ids
from ea_dgl.common.settings import OTHER, SIDES, Side
from ea_dgl.data_contracts import AllLinks
from ea_dgl.data_contracts.changes import Changes
from ea_dgl.formats.spreadsheet import unguarded
from ea_dgl.pipeline.answers import REVIEW_FILE
from ea_dgl.pipeline.naming import input_names
from ea_dgl.pipeline.record import RunRecord
from ea_dgl.results.all_links import read_all_links
from ea_dgl.results.explain.decisions import Decisions
from ea_dgl.results.explain.explainer import Explainer
from ea_dgl.results.explain.parts import Entity, Line
from ea_dgl.results.wording import fact_parts, score_text, visible
from ea_dgl.review.comparison import Comparer
from ea_dgl.review.search import search

Json: TypeAlias = dict[str, Any]
_EVIDENCE_LINES, _CHANGES_SHOWN = 8, 200


class ShownResult:
    def __init__(self, out: Path) -> None:
        self.record = RunRecord.read(out)
        self._out = out
        self._explainer = Explainer(self.record.artifact)
        self.graphs = self._explainer.run.graphs

    @property
    def entities(self) -> dict[Side, pl.DataFrame]:
        return {side: graph.entities for side, graph in self.graphs.items()}

    @cached_property
    def review_rows(self) -> pl.DataFrame:
        """The review file as the run wrote it, in its order."""
        path = self.record.intact_files([REVIEW_FILE]).get(REVIEW_FILE)
        path = path or self.record.artifact("alignment").folder / REVIEW_FILE
        rows = pl.read_csv(path, infer_schema=False, glob=False)
        return rows.with_columns(unguarded(pl.col(*SIDES, "reason")))

    def overview(self) -> Json:
        names = input_names(self.record.job)
        asked = self.review_rows.filter(pl.col("answer").is_null())
        return {
            "title": visible(" and ".join(names[side] for side in SIDES if side in names), 200),
            "links": self.record.summaries["alignment"]["matches"],
            "notices": [visible(notice) for notice in self.record.notices],
            "questions": self.labelled(asked.select(*SIDES, "reason")),
        }

    def changes(self) -> Json | None:
        counts = self.record.changes
        if not (counts and Changes.path(self._out).exists()):
            return None
        rows = Changes.read(self._out).filter(
            pl.int_range(pl.len()).over("change") < _CHANGES_SHOWN
        )
        return counts.model_dump() | {
            "rows": self.labelled(rows.select(*SIDES, "change")),
            "go_back": self.record.way_back(Path.cwd()),
        }

    def labelled(self, pairs: pl.DataFrame) -> list[Json]:
        rows = pairs.to_dicts()
        for side, graph in self.graphs.items():
            labels = graph.labels(rows_with_ids(graph.entities, pairs[side])["index"])
            for row, label in zip(rows, labels, strict=True):
                row[side] = _entity(Entity(row[side], label))
        return rows

    def find(self, text: str) -> list[Json]:
        return [
            {"side": side} | _entity(self.graphs[side].entity(index))
            for side, index in search(self.graphs, text)
        ]

    def partner(self, side: Side, id_: str) -> str | None:
        """The entity that it is linked to, or else its best candidate."""
        index = self.index(side, id_)
        other = self._decisions(side, index).best_partner(side, index)
        return None if other is None else self.graphs[OTHER[side]].entity(other).id

    def records(self, ids: dict[Side, str]) -> Json:
        """One entity, or two side by side."""
        indexes = {side: self.index(side, id_) for side, id_ in ids.items()}
        ends = {side: _entity(self.graphs[side].entity(at)) for side, at in indexes.items()}
        return {side: ends.get(side) for side in SIDES} | self._comparer.compare(indexes)

    def evidence(self, ids: dict[Side, str]) -> Json:
        indexes = {side: self.index(side, id_) for side, id_ in ids.items()}
        if len(indexes) == 1:
            ((side, index),) = indexes.items()
            reason = self._decisions(side, index).on_entity(side, index).reason
            return {"reason": reason, "groups": [], "rivals": []}
        (pair,) = self._explainer.explain_pairs([(indexes["left"], indexes["right"])])
        groups = [pair.lines(supporting=way, limit=_EVIDENCE_LINES) for way in (True, False)]
        rivals = zip(("right", "left"), (pair.left_runner_up, pair.right_runner_up), strict=True)
        return {
            "reason": pair.reason,
            "groups": [{"lines": list(map(_line, lines)), "more": more} for lines, more in groups],
            "rivals": [
                {"side": side, "score": score_text(rival.score), "linked": rival.linked}
                | _entity(rival.entity)
                for side, rival in rivals
                if rival
            ],
        }

    def index(self, side: Side, id_: str) -> int:
        index = self.graphs[side].entities["id"].index_of(id_)
        if index is None:
            raise InputError(f"The {side} graph has no entity '{visible(id_, 200)}'.")
        return index

    def _decisions(self, side: Side, index: int) -> Decisions:
        return Decisions(self._explainer.run, {side: [index], OTHER[side]: []})

    @cached_property
    def _comparer(self) -> Comparer:
        path = AllLinks.path(self._out)
        has_file = path.name in self.record.files and path.exists()
        links = (
            AllLinks.scan(self._out) if has_file else read_all_links(self.record.artifact).lazy()
        )
        return Comparer(self.graphs, links.select(SIDES).collect(), self._out)


def _entity(entity: Entity) -> Json:
    return {"id": entity.id, "label": entity.label, "shown_id": visible(entity.id)}


def _line(line: Line) -> Json:
    facts = {side: (fact := getattr(line, side)) and fact_parts(fact) for side in SIDES}
    return {"weight": f"{line.weight:+.1f}", "finding": line.finding} | facts
