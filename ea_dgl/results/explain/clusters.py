"""Answers questions about one `resolve` run."""

import math
from collections import defaultdict
from dataclasses import replace
from heapq import heappop, heappush
from typing import Any

import polars as pl

from ea_dgl.common.errors import InputError
from ea_dgl.results.explain.cluster_explanation import ClusterExplanation, ClusterOutcome, Link
from ea_dgl.results.explain.cluster_tables import ClusterTables, keys_frame
from ea_dgl.results.explain.link_evidence import EVIDENCE, compared, weighed
from ea_dgl.results.explain.lookup import find_member
from ea_dgl.results.explain.parts import Key, Member
from ea_dgl.results.resolved import Resolved
from ea_dgl.results.wording import counted, score_text, visible

type _Row = dict[str, Any]
"""One of `ClusterTables.links_of`."""
type _Verdict = tuple[ClusterOutcome, str, list[_Row]]
_EVEN = 0.5
_COST_OF_A_STEP = 0.01


class ClusterExplainer:
    """Keep one for many questions: it reads each table only once."""

    def __init__(self, resolved: Resolved) -> None:
        self.run = ClusterTables(resolved)

    def explain(self, entity: str, other: str | None = None) -> ClusterExplanation:
        """Why an entity is in its cluster, or why two are together or apart. Each is given as
        `SOURCE:ID`, or by id or name."""
        left = find_member(self.run, str(entity))
        if other is None:
            return self.explain_member(left)
        return self.explain_pair(left, find_member(self.run, str(other)))

    def partner(self, member: Member) -> Member | None:
        """Its best link within its cluster, else any other member, else its best link at all."""
        links = self.run.links_of(keys_frame([member.key])).filter(pl.col("kind") != "no")
        inside = links.filter(left_cluster=pl.col("right_cluster"))
        mates = self._clusters_of(member).remove(source=member.source, id=member.id)
        if len(mates) and inside.is_empty():
            return self.run.members(mates[:1])[0]
        best = pl.concat([inside, links]).head(1).to_dicts()
        return self._link(best[0], member).right if best else None

    def explain_member(self, member: Member) -> ClusterExplanation:
        size, score = len(self._clusters_of(member)), score_text(member.score or 0)
        place = f"It is alone in cluster {member.cluster}, and has no partner with a probability"
        if size > 1:
            place = (
                f"It is in cluster {member.cluster} with {counted(size - 1, 'other')}, and belongs "
                "there with a probability"
            )
        if partner := self.partner(member):
            pair = self.explain_pair(member, partner)
            return replace(pair, reason=f"{place} of {score}. {pair.reason}")
        outcome, reason, _ = _excluded(member) or (
            "not_candidate",
            f"{place} of {score}. No other entity stood a chance.",
            [],
        )
        members, nothing = self._described(member), pl.DataFrame(schema=EVIDENCE)
        return ClusterExplanation(member, None, outcome, reason, members, (), None, nothing, None)

    def explain_pair(self, left: Member, right: Member) -> ClusterExplanation:
        if left.key == right.key:
            raise InputError(f"Both are the same entity, {left}. Give each as SOURCE:ID.")
        members = self._described(left, right)
        links = self.run.links_of(members)
        between = links.filter(_joins(left.cluster, right.cluster)).to_dicts()
        own = [row for row in between if set(_ends(row)) == {left.key, right.key}]
        decide = self._together if left.cluster == right.cluster else self._apart
        outcome, reason, path = (
            _excluded(left) or _excluded(right) or decide(left, right, own, between)
        )
        # The pair's own weights, else those of the link that matters most: the weakest.
        scored = [row for row in (*own, *sorted(path, key=_direct)) if row["kind"] == "scored"]
        link = self._link(scored[0], left) if scored else None
        evidence = weighed(self.run, scored[0], (link.left, link.right)) if link else None
        if evidence is None:
            link, evidence = None, compared(self.run, (left, right))
        outside = links.filter(
            pl.col("kind") == "scored", pl.col("left_cluster") != pl.col("right_cluster")
        )
        rivals = (r for r in outside.iter_rows(named=True) if left.key in _ends(r))
        rival = next((row for row in rivals if right.key not in _ends(row)), None)
        return ClusterExplanation(
            left,
            right,
            outcome,
            reason,
            members,
            self._links(path, left),
            link,
            evidence,
            self._link(rival, left) if rival else None,
        )

    def _together(
        self, left: Member, right: Member, own: list[_Row], inside: list[_Row]
    ) -> _Verdict:
        said, kind = f"Together in cluster {left.cluster}", own[0]["kind"] if own else None
        if kind == "seed":
            doubt = " The evidence speaks against it." * (own[-1]["probability"] < _EVEN)
            return "seed", f"{said}: the pair was given as a seed.{doubt}", own[:1]
        if kind == "yes":
            return "confirmed", f"{said}: the pair was answered yes.", own[:1]
        if own and _direct(own[0]) > _EVEN:
            return "matched", f"{said}: {_chances(own[0])}.", own[:1]
        path = _likeliest_path(inside, left.key, right.key)
        if len(path) > 1:
            alone = _chances(own[0]) if own else "the pair has no link of its own"
            return "through_others", f"{said}, through other members: {alone}.", path
        if own:
            return "matched", f"{said}: {_chances(own[0])}.", path
        return "through_others", f"{said}, though no path of links between them was kept.", []

    def _apart(self, left: Member, right: Member, own: list[_Row], between: list[_Row]) -> _Verdict:
        said = f"Apart, in clusters {left.cluster} and {right.cluster}"
        if refusal := next((row for row in (*own, *between) if row["kind"] == "no"), None):
            link = self._link(refusal, left)
            who = "the pair was" if refusal in own else f"{link.left} and {link.right} were"
            return "rejected", f"{said}: {who} answered no.", [refusal]
        if not between:
            return "not_candidate", f"{said}: no link between these clusters stood a chance.", []
        best = (own or between)[0]
        chances = _chances(best)
        if not own:
            link = self._link(best, left)
            chances = (
                f"the pair has no link of its own. The best one between the clusters is that of "
                f"{link.left} and {link.right}: {chances}"
            )
        if _direct(best) <= _EVEN:
            return "unlikely", f"{said}: {chances}.", [best]
        return "outweighed", f"{said}: {chances}. {self._obstacle(left, right)}", [best]

    def _obstacle(self, left: Member, right: Member) -> str:
        in_both = set(self._clusters_of(left)["source"]) & set(self._clusters_of(right)["source"])
        for source in sorted(in_both):
            if self.run.clusters.filter(source=source)["cluster"].is_unique().all():
                return (
                    f"But each cluster has an entity of {visible(source)}, which is taken to have "
                    "no duplicates."
                )
        return "But taken as a whole, the two clusters are not alike enough."

    def _clusters_of(self, *members: Member) -> pl.DataFrame:
        clusters = pl.Series([member.cluster for member in members], dtype=pl.Int64)
        return self.run.clusters.filter(pl.col("cluster").is_in(clusters.implode()))

    def _described(self, *members: Member) -> pl.DataFrame:
        """Cluster by cluster, each starting with those that were asked about."""
        rows = self.run.described(self._clusters_of(*members)).drop("index")
        is_other = [(pl.col("source") != it.source) | (pl.col("id") != it.id) for it in members]
        is_second = pl.col("cluster").ne_missing(members[0].cluster)
        return rows.sort(is_second, *is_other, maintain_order=True)

    def _link(self, row: _Row, start: Member) -> Link:
        return self._links([row], start)[0]

    def _links(self, path: list[_Row], start: Member) -> tuple[Link, ...]:
        """Each is turned to start where the last one ended, or else in that entity's cluster."""
        members = self.run.members(keys_frame([end for row in path for end in _ends(row)]))
        links = []
        for row, one, other in zip(path, members[::2], members[1::2], strict=True):
            is_turned = other == start or (one != start and one.cluster != start.cluster)
            ends = (other, one) if is_turned else (one, other)
            links.append(Link(*ends, row["kind"], row["direct"], row["probability"]))
            start = ends[1]
        return tuple(links)


def _excluded(member: Member) -> _Verdict | None:
    reason = f"{member} is in no cluster: it is not of a kind that the run matches (see --type)."
    return ("excluded", reason, []) if member.cluster is None else None


def _joins(one: int | None, other: int | None) -> pl.Expr:
    """Whether a link runs between these two clusters."""
    left, right = pl.col("left_cluster"), pl.col("right_cluster")
    return (left.eq_missing(one) & right.eq_missing(other)) | (
        left.eq_missing(other) & right.eq_missing(one)
    )


def _ends(row: _Row) -> list[Key]:
    return [(row["left_source"], row["left"]), (row["right_source"], row["right"])]


def _direct(row: _Row) -> float:
    return float(row["direct"])


def _chances(row: _Row) -> str:
    direct, overall = score_text(row["direct"]), score_text(row["probability"])
    said = f"their own evidence gives a probability of {direct}"
    return said if direct == overall else f"{said}, and all links together {overall}"


def _likeliest_path(links: list[_Row], start: Key, goal: Key) -> list[_Row]:
    """Dijkstra's search for the highest product of probabilities. Empty if there is no path."""
    around = defaultdict(list)
    for number, row in enumerate(links):
        if row["direct"] > 0:
            for one, other in (_ends(row), _ends(row)[::-1]):
                around[one].append((other, number))
    queue: list[tuple[float, Key, Key, int]] = [(0, start, start, -1)]
    came_from: dict[Key, tuple[Key, int]] = {}
    while queue and goal not in came_from:
        cost, at, before, number = heappop(queue)
        if at not in came_from:
            came_from[at] = before, number
            for other, number in around[at]:
                step = _COST_OF_A_STEP - math.log(links[number]["direct"])
                heappush(queue, (cost + step, other, at, number))
    path = []
    while goal in came_from and goal != start:
        goal, number = came_from[goal]
        path.append(links[number])
    return path[::-1]
