"""A result of `resolve` in the page. An entity's page id is `SOURCE:ID`."""

from pathlib import Path

import polars as pl

from ea_dgl.common.errors import InputError
from ea_dgl.common.settings import OTHER, SIDES, Side
from ea_dgl.data_contracts.clusters import Clusters
from ea_dgl.pipeline.record import ResolveRecord
from ea_dgl.results import cluster_answers as saved
from ea_dgl.results.explain.cluster_explanation import ClusterExplanation
from ea_dgl.results.explain.cluster_tables import KEY, keys_frame
from ea_dgl.results.explain.clusters import ClusterExplainer
from ea_dgl.results.explain.parts import Entity, Key, Member
from ea_dgl.results.wording import counted, score_text, short_id, visible
from ea_dgl.review.comparison import Comparer, correspondences
from ea_dgl.review.result import Json, ShownResult, shown_entity, shown_evidence
from ea_dgl.review.search import search

_LISTED = 10


class ShownClusters(ShownResult):
    pair = saved.PAIR
    is_symmetric = True

    def __init__(self, record: ResolveRecord, out: Path) -> None:
        super().__init__(record, out)
        self._explainer = ClusterExplainer(record.resolved())
        self._run = self._explainer.run

    def labelled(self, pairs: pl.DataFrame) -> list[Json]:
        rows = pairs.drop("left_source", "right_source").to_dicts()
        for side in SIDES:
            ends = self._run.members(pairs.select(source=f"{side}_source", id=side))
            for row, shown in zip(rows, self._shown(ends), strict=True):
                row[side] = shown
        return rows

    def find(self, text: str) -> list[Json]:
        graphs = self._run.graphs
        keys = [(name, graphs[name].entities["id"][at]) for name, at in search(graphs, text)]
        members = self._run.members(
            keys_frame(self._keys(text.strip()) + keys).unique(maintain_order=True)
        )
        return [
            {"side": "left", "source": visible(member.source)} | shown
            for member, shown in zip(members, self._shown(members), strict=True)
        ]

    def partner(self, side: Side, id_: str) -> str | None:
        other = self._explainer.partner(self._member(id_))
        return other.address if other else None

    def records(self, ids: dict[Side, str]) -> Json:
        ends = {side: self._member(id_) for side, id_ in ids.items()}
        comparer = self._comparer({s: (ends.get(s) or ends[OTHER[s]]).source for s in SIDES})
        compared = comparer.compare({side: end.index for side, end in ends.items()})
        for row in compared["neighbours"]:
            for side, end in ends.items():
                for item in row[side]["items"] if row[side] else ():
                    item["id"] = f"{end.source}:{item['id']}"
        shown = dict(zip(ends, self._shown(list(ends.values())), strict=True))
        return {side: shown.get(side) for side in SIDES} | compared

    def evidence(self, ids: dict[Side, str]) -> Json:
        first, *others = map(self._member, ids.values())
        explainer = self._explainer
        said = explainer.explain_pair(first, *others) if others else explainer.explain_member(first)
        rival, path = said.runner_up, said.path if len(said.path) > 1 else ()
        is_of_others = said.link and (said.link.left, said.link.right) != (said.left, said.right)
        steps = [str(link) for link in path[:_LISTED]]
        return {
            "reason": said.reason,
            "clusters": self._clusters(said),
            "path": steps + [f"and {len(path) - _LISTED:,} more"] * (len(path) > _LISTED),
            "source": f"{said.evidence_title}." if is_of_others else None,
            # The page already has the two records side by side.
            "groups": shown_evidence(said) if said.link else [],
            "rivals": [
                {"side": "right", "score": score_text(rival.direct), "linked": False} | shown
                for shown in self._shown([rival.right])
            ]
            if rival
            else [],
        }

    def answer_row(self, left: str, right: str, answer: bool | None) -> pl.DataFrame:
        ends = self._member(left), self._member(right)
        if ends[0] == ends[1]:
            raise InputError("Both sides show the same entity.")
        for end in ends:
            if answer is not None and end.cluster is None:
                raise InputError(f"{end} is not of a kind that the run matches (see --type).")
        row = pl.DataFrame([(answer, *ends[0].key, *ends[1].key)], saved.ANSWER, orient="row")
        names = {
            f"{side}_name": pl.lit(end.name, pl.String)
            for side, end in zip(SIDES, ends, strict=True)
        }
        return saved.ordered(row.cast({"answer": pl.Boolean}).with_columns(**names))

    def saved_answers(self) -> pl.DataFrame:
        return saved.load_answers(self.out / self.record.saved_answers)

    def fit(self, answers: pl.DataFrame) -> pl.Series:
        if answers.is_empty():
            return pl.Series(dtype=pl.Boolean)
        return saved.fit(answers, {name: own.entities for name, own in self._run.graphs.items()})

    def updated(self, earlier: pl.DataFrame, later: pl.DataFrame) -> pl.DataFrame:
        return saved.updated(earlier, later)

    def _found(self) -> str:
        return counted(self.record.summaries["clusters"]["clusters"], "cluster")

    def _changed_pairs(self) -> pl.DataFrame | None:
        """For each cluster that was joined or cut, one pair across each seam."""
        if not (earlier := self.record.earlier_result) or not Clusters.path(earlier).exists():
            return None
        before = Clusters.read(earlier).select(*KEY, earlier="cluster")
        both = self._run.clusters.join(before, on=KEY, maintain_order="left")
        parts = both.unique(["earlier", "cluster"], keep="first", maintain_order=True)
        return pl.concat(
            parts.with_columns(pl.col(KEY).first().over(whole).name.prefix("first_"))
            .filter(~pl.col(whole).is_first_distinct())
            .select(
                left_source="first_source",
                left="first_id",
                right_source="source",
                right="id",
                change=pl.lit(change),
            )
            for change, whole in (("appeared", "cluster"), ("vanished", "earlier"))
        )

    def _one_way(self, pairs: pl.DataFrame) -> pl.DataFrame:
        return saved.ordered(pairs)

    def _keys(self, address: str) -> list[Key]:
        """A source's name may hold a colon too, so each is tried."""
        return [
            (source, id_)
            for source, graph in self._run.graphs.items()
            if address.startswith(f"{source}:")
            and (id_ := address[len(source) + 1 :]) in graph.entities["id"]
        ]

    def _member(self, address: str) -> Member:
        if not (keys := self._keys(address)):
            raise InputError(f"The sources have no entity '{visible(address, 200)}'.")
        return self._run.members(keys_frame(keys))[0]

    def _shown(self, members: list[Member]) -> list[Json]:
        for source, graph in self._run.graphs.items():
            graph.describe([member.index for member in members if member.source == source])
        shown = []
        for member in members:
            own = self._run.graphs[member.source].entity(member.index)
            label = own.name or own.description or short_id(own.id)
            shown.append(shown_entity(Entity(member.address, label)))
        return shown

    def _clusters(self, said: ClusterExplanation) -> list[Json]:
        """A member's `side` is where a click puts it, beside the entity that stays."""
        clusters = []
        for (cluster,), rows in said.members.group_by("cluster", maintain_order=True):
            members = self._run.members(rows.head(_LISTED))
            side = "left" if said.right and said.right.cluster != cluster else "right"
            listed = [
                shown
                | {"side": None if member in (said.left, said.right) else side}
                | {"score": score_text(member.score or 0)}
                for member, shown in zip(members, self._shown(members), strict=True)
            ]
            more = len(rows) - len(members)
            clusters.append({"title": f"Cluster {cluster}", "members": listed, "more": more})
        return clusters

    def _comparer(self, sources: dict[Side, str]) -> Comparer:
        run = self._run

        def paired(shared: pl.DataFrame) -> pl.DataFrame:
            left, right = (shared.filter(source=source) for source in sources.values())
            return left.join(right, on="shared").with_columns(score=1.0)

        attributes = paired(run.shared_attributes).select("attribute", "attribute_right", "score")
        relations = paired(run.shared_relations).select(
            "relation", "relation_right", pl.col("inverse") != pl.col("inverse_right"), "score"
        )
        return Comparer(
            {side: run.graphs[source] for side, source in sources.items()},
            {
                side: run.clusters.filter(source=source).select("id", key="cluster")
                for side, source in sources.items()
            },
            correspondences(attributes.iter_rows(), relations.iter_rows()),
        )
