"""What the page needs of a published result. It knows an entity by one text, its page id.

The questions and the records read only small files and the graphs, so that the page opens at once
on a large run. The evidence needs the model's weights, and is asked for afterwards.
"""

from abc import ABC, abstractmethod
from functools import cached_property
from pathlib import Path
from typing import Any, ClassVar

import polars as pl

from ea_dgl.common.settings import SIDES, Side
from ea_dgl.formats.spreadsheet import unguarded
from ea_dgl.pipeline.answers import REVIEW_FILE
from ea_dgl.pipeline.naming import input_names
from ea_dgl.pipeline.record import BaseRecord
from ea_dgl.results.explain.cluster_explanation import ClusterExplanation
from ea_dgl.results.explain.explanation import Explanation
from ea_dgl.results.explain.parts import Entity, Line
from ea_dgl.results.wording import fact_parts, visible

type Json = dict[str, Any]
_EVIDENCE_LINES, _CHANGES_SHOWN = 8, 200


class ShownResult(ABC):
    """Frames of pairs and of answers have the columns of the command's own files."""

    pair: ClassVar[list[str]]
    """The columns that name two entities."""
    is_symmetric: ClassVar[bool]
    """Whether any entity may stand on either side."""

    def __init__(self, record: BaseRecord, out: Path) -> None:
        self.record, self.out = record, out

    @cached_property
    def review_rows(self) -> pl.DataFrame:
        """The review file as the run wrote it, in its order."""
        path = self.record.intact_files([REVIEW_FILE]).get(REVIEW_FILE)
        path = path or self.record.artifact(self.record.review_artifact).folder / REVIEW_FILE
        rows = pl.read_csv(path, infer_schema=False, glob=False)
        return self._one_way(rows.with_columns(unguarded(pl.col(*self.pair, "reason"))))

    def overview(self) -> Json:
        names = input_names(self.record.job)
        asked = self.review_rows.filter(pl.col("answer").is_null())
        sources = [names[role] for role in self.record.graphs if role in names]
        return {
            "title": visible((" and " if len(sources) == 2 else ", ").join(sources), 200),
            "found": self._found(),
            "symmetric": self.is_symmetric,
            "notices": [visible(notice) for notice in self.record.notices],
            "questions": self.labelled(asked.select(*self.pair, "reason")),
        }

    def changes(self) -> Json | None:
        counts = self.record.changes
        if not counts or (rows := self._changed_pairs()) is None:
            return None
        rows = rows.filter(pl.int_range(pl.len()).over("change") < _CHANGES_SHOWN)
        return counts.model_dump() | {
            "rows": self.labelled(rows.select(*self.pair, "change")),
            "go_back": self.record.way_back(Path.cwd()),
        }

    @abstractmethod
    def labelled(self, pairs: pl.DataFrame) -> list[Json]:
        """The rows, with each of `left` and `right` as `shown_entity` gives it."""

    @abstractmethod
    def find(self, text: str) -> list[Json]:
        """Entities, each with the `side` on which it is shown and the `source` that it is from."""

    @abstractmethod
    def partner(self, side: Side, id_: str) -> str | None:
        """The entity that it is linked to, or else its best candidate."""

    @abstractmethod
    def records(self, ids: dict[Side, str]) -> Json:
        """One entity, or two side by side."""

    @abstractmethod
    def evidence(self, ids: dict[Side, str]) -> Json:
        """The `reason`, the `groups` of `shown_evidence`, and the `rivals`."""

    @abstractmethod
    def answer_row(self, left: str, right: str, answer: bool | None) -> pl.DataFrame:
        """From page ids. Only a withdrawal may name an entity that is gone."""

    @abstractmethod
    def saved_answers(self) -> pl.DataFrame: ...

    @abstractmethod
    def fit(self, answers: pl.DataFrame) -> pl.Series:
        """Whether each answer's entities are still there, and still the same things."""

    @abstractmethod
    def updated(self, earlier: pl.DataFrame, later: pl.DataFrame) -> pl.DataFrame:
        """Both, less the earlier answers that the later ones contradict."""

    @abstractmethod
    def _found(self) -> str:
        """What the result holds, in a few words."""

    @abstractmethod
    def _changed_pairs(self) -> pl.DataFrame | None:
        """Those whose `change` is that they appeared or vanished."""

    def _one_way(self, pairs: pl.DataFrame) -> pl.DataFrame:
        """Each pair as the saved answers would spell it."""
        return pairs


def shown_entity(entity: Entity) -> Json:
    return {"id": entity.id, "label": entity.label, "shown_id": visible(entity.id)}


def shown_evidence(explanation: Explanation | ClusterExplanation) -> list[Json]:
    """For and against."""
    groups = (explanation.lines(supporting=way, limit=_EVIDENCE_LINES) for way in (True, False))
    return [{"lines": list(map(_line, lines)), "more": more} for lines, more in groups]


def _line(line: Line) -> Json:
    facts = {side: (fact := getattr(line, side)) and fact_parts(fact) for side in SIDES}
    return {"weight": line.signed_weight, "finding": line.finding} | facts
