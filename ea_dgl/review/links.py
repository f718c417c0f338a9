"""A result of `align` in the page. An entity's page id is the user's id."""

from collections.abc import Iterable
from functools import cached_property
from pathlib import Path
from typing import Any, ClassVar

import polars as pl

from ea_dgl.common.errors import InputError
from ea_dgl.common.ids import rows_with_ids
from ea_dgl.common.settings import OTHER, SIDES, Side
from ea_dgl.data_contracts import AllLinks
from ea_dgl.data_contracts.changes import Changes
from ea_dgl.pipeline.record import RunRecord
from ea_dgl.results import answers as saved
from ea_dgl.results.all_links import read_all_links
from ea_dgl.results.explain.decisions import Decisions
from ea_dgl.results.explain.explainer import Explainer
from ea_dgl.results.explain.facts import LEAST_AGREEMENT
from ea_dgl.results.explain.parts import Entity
from ea_dgl.results.wording import counted, score_text, visible
from ea_dgl.review.comparison import Comparer, Correspondences, correspondences
from ea_dgl.review.result import Json, ShownResult, shown_entity, shown_evidence
from ea_dgl.review.search import search


class ShownLinks(ShownResult):
    pair: ClassVar[list[str]] = list(SIDES)
    is_symmetric = False

    def __init__(self, record: RunRecord, out: Path) -> None:
        super().__init__(record, out)
        self._explainer = Explainer(record.artifact)
        self.graphs = self._explainer.run.graphs

    def labelled(self, pairs: pl.DataFrame) -> list[Json]:
        rows = pairs.to_dicts()
        for side, graph in self.graphs.items():
            labels = graph.labels(rows_with_ids(graph.entities, pairs[side])["index"])
            for row, label in zip(rows, labels, strict=True):
                row[side] = shown_entity(Entity(row[side], label))
        return rows

    def find(self, text: str) -> list[Json]:
        return [
            {"side": side, "source": side} | shown_entity(self.graphs[side].entity(index))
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
        ends = {side: shown_entity(self.graphs[side].entity(at)) for side, at in indexes.items()}
        return {side: ends.get(side) for side in SIDES} | self._comparer.compare(indexes)

    def evidence(self, ids: dict[Side, str]) -> Json:
        indexes = {side: self.index(side, id_) for side, id_ in ids.items()}
        if len(indexes) == 1:
            ((side, index),) = indexes.items()
            reason = self._decisions(side, index).on_entity(side, index).reason
            return {"reason": reason, "groups": [], "rivals": []}
        (pair,) = self._explainer.explain_pairs([(indexes["left"], indexes["right"])])
        rivals = zip(("right", "left"), (pair.left_runner_up, pair.right_runner_up), strict=True)
        return {
            "reason": pair.reason,
            "groups": shown_evidence(pair),
            "rivals": [
                {"side": side, "score": score_text(rival.score), "linked": rival.linked}
                | shown_entity(rival.entity)
                for side, rival in rivals
                if rival
            ],
        }

    def answer_row(self, left: str, right: str, answer: bool | None) -> pl.DataFrame:
        if answer is not None:
            # Refuses an unknown id.
            self.index("left", left)
            self.index("right", right)
        row = pl.DataFrame([(answer, left, right)], saved.ANSWER, orient="row")
        return saved.named(row.cast({"answer": pl.Boolean}), self._entities)

    def saved_answers(self) -> pl.DataFrame:
        return saved.load_answers(self.out / self.record.saved_answers)

    def fit(self, answers: pl.DataFrame) -> pl.Series:
        return saved.fit(answers, self._entities)

    def updated(self, earlier: pl.DataFrame, later: pl.DataFrame) -> pl.DataFrame:
        many_to_one = self.record.plan.stage_settings["many_to_one"]
        return saved.updated(earlier, later, many_to_one=many_to_one)

    def index(self, side: Side, id_: str) -> int:
        index = self.graphs[side].entities["id"].index_of(id_)
        if index is None:
            raise InputError(f"The {side} graph has no entity '{visible(id_, 200)}'.")
        return index

    @property
    def _entities(self) -> dict[Side, pl.DataFrame]:
        return {side: graph.entities for side, graph in self.graphs.items()}

    def _found(self) -> str:
        return counted(self.record.link_count, "new link")

    def _changed_pairs(self) -> pl.DataFrame | None:
        return Changes.read(self.out) if Changes.path(self.out).exists() else None

    def _decisions(self, side: Side, index: int) -> Decisions:
        return Decisions(self._explainer.run, {side: [index], OTHER[side]: []})

    @cached_property
    def _comparer(self) -> Comparer:
        path = AllLinks.path(self.out)
        has_file = path.name in self.record.files and path.exists()
        links = AllLinks.scan(self.out) if has_file else read_all_links(self.record.artifact).lazy()
        pairs = links.select(SIDES).collect()
        groups = {side: pairs.select(id=side, key="right") for side in SIDES}
        return Comparer(self.graphs, groups, published_correspondences(self.out))


def published_correspondences(out: Path) -> Correspondences:
    """Those that the model has written into the output folder, if any."""

    def read(noun: str, *more: str) -> Iterable[tuple[Any, ...]]:
        path, columns = out / f"{noun}s.parquet", [f"left_{noun}", f"right_{noun}", *more]
        table = pl.read_parquet(path, glob=False) if path.is_file() else pl.DataFrame()
        if not set(columns) <= set(table.columns):
            return []
        return table.filter(pl.col("score") >= LEAST_AGREEMENT).select(columns).iter_rows()

    return correspondences(read("attribute", "score"), read("relation", "inverse", "score"))
