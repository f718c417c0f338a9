"""What the run decided about a pair, and in favour of whom."""

import re
from dataclasses import dataclass
from typing import NamedTuple

import polars as pl

from ea_dgl.common.settings import OTHER, SIDES, Side
from ea_dgl.formats.terms import IRI
from ea_dgl.results.explain.parts import Entity, Outcome, Rival
from ea_dgl.results.explain.tables import RunTables
from ea_dgl.results.wording import score_text


class _Option(NamedTuple):
    """A partner that an entity had or could have had."""

    partner: int
    score: float
    linked: bool
    chosen: bool


@dataclass(frozen=True)
class _End:
    entity: Entity
    linkable: bool
    given: dict[int, str]
    """The partners that the user gave it, and where: seed or answer."""
    options: list[_Option]
    """The one it was linked to, then its other candidates, best first."""


@dataclass(frozen=True)
class Decision:
    outcome: Outcome
    reason: str
    score: float | None = None
    rivals: tuple[Rival | None, Rival | None] = (None, None)


class Decisions:
    """The run's links and ranking, narrowed once to the entities that will be asked about."""

    def __init__(self, run: RunTables, entities: dict[Side, list[int]]) -> None:
        self._run = run
        self._ends = {side: self._read_ends(side, entities[side]) for side in SIDES}

    def best_partner(self, side: Side, index: int) -> int | None:
        end = self._ends[side][index]
        return next(iter([*end.given, *(option.partner for option in end.options)]), None)

    def on_entity(self, side: Side, index: int) -> Decision:
        """For an entity that has no partner to show."""
        end = self._ends[side][index]
        if not end.linkable:
            return _excluded(end)
        return Decision("not_candidate", "Not linked: the model found no candidate for it.")

    def on_pair(self, left: int, right: int) -> Decision:
        rivals = self._rival("left", left, right), self._rival("right", right, left)
        options = self._ends["left"][left].options
        own = next((option for option in options if option.partner == right), None)
        decision = self._by_the_user(left, right) or self._by_the_model(left, right, own, rivals)
        reason, id_ = decision.reason, self._ends["left"][left].entity.id
        if id_ == self._ends["right"][right].entity.id and re.match(IRI, id_):
            reason += " Both graphs use this IRI."
        return Decision(decision.outcome, reason, own.score if own else None, rivals)

    def _by_the_user(self, left: int, right: int) -> Decision | None:
        ends = {side: self._ends[side][at] for side, at in zip(SIDES, (left, right), strict=True)}
        source = ends["left"].given.get(right)
        if source == "seed":
            return Decision("seed", "Linked: the pair was given as a seed.")
        if source == "answer":
            return Decision("confirmed", "Linked: the pair was answered yes in the review file.")
        if ((self._run.rejected["left"] == left) & (self._run.rejected["right"] == right)).any():
            return Decision("rejected", "Not linked: the pair was answered no in the review file.")
        for side, end in ends.items():
            if not end.linkable:
                return _excluded(end)
            for partner, source in end.given.items():
                by = "A seed" if source == "seed" else "An answer"
                other = self._run.graphs[OTHER[side]].entity(partner)
                return Decision("taken", f"Not linked. {by} gives {end.entity} to {other}.")
        return None

    def _by_the_model(
        self, left: int, right: int, own: _Option | None, rivals: tuple[Rival | None, ...]
    ) -> Decision:
        if own is None:
            reason = "Not linked: the pair was not among the candidates that the decoder saw."
            return Decision("not_candidate", reason)
        score, threshold = score_text(own.score), self._run.decoding["threshold"]
        if own.chosen and (least := self._run.min_probability) is not None:
            chance = score_text(self._run.ranking.filter(left=left, right=right)["probability"][0])
            if own.linked:
                reason = f"Linked, with a score of {score} and a probability of {chance}."
                return Decision("matched", reason)
            return Decision(
                "below_threshold",
                f"Not linked: it is the decoder's choice, but its probability of {chance} is under "
                f"the min_probability of {least:g}.",
            )
        if own.linked:
            return Decision("matched", f"Linked, with a score of {score}.")
        if own.chosen:
            return Decision(
                "below_threshold",
                f"Not linked: it is the decoder's choice, but its score of {score} is under the "
                f"threshold of {threshold:g}.",
            )
        ends = self._ends["left"][left].entity, self._ends["right"][right].entity
        runners_up = [(end, rival) for end, rival in zip(ends, rivals, strict=True) if rival]
        for end, rival in sorted(runners_up, key=lambda pair: not pair[1].linked):
            if rival.linked or rival.score > own.score:
                verb = "was linked to" if rival.linked else "scores higher with"
                return Decision(
                    "outranked",
                    f"Not linked: the pair scores {score}, and {end} {verb} {rival.entity}, at "
                    f"{score_text(rival.score)}.",
                )
        for end, rival in runners_up:
            if rival.score == own.score:
                reason = f"Not linked: {end} scores {score} with {rival.entity} too."
                return Decision("tied", f"{reason} Choosing would be a guess.")
        decoder = self._run.decoding["decoder"]
        reason = f"Not linked: the {decoder} decoder passed over the pair, at a score of {score}."
        return Decision("not_chosen", reason)

    def _rival(self, side: Side, index: int, besides: int) -> Rival | None:
        for option in self._ends[side][index].options:
            if option.partner != besides:
                entity = self._run.graphs[OTHER[side]].entity(option.partner)
                return Rival(entity, option.score, option.linked)
        return None

    def _read_ends(self, side: Side, indexes: list[int]) -> dict[int, _End]:
        run, other = self._run, OTHER[side]
        graph, asked = run.graphs[side], pl.col(side).is_in(indexes)
        ends = {
            index: _End(graph.entity(index), graph.entities["linkable"][index], {}, [])
            for index in indexes
        }
        given = run.links.filter(asked, pl.col("source") != "match")
        for index, partner, source in given.select(side, other, "source").iter_rows():
            ends[index].given[partner] = source
        options = run.ranking.filter(asked).sort(
            "matched", "score", other, descending=[True, True, False]
        )
        for index, *option in options.select(side, other, "score", "matched", "chosen").iter_rows():
            ends[index].options.append(_Option(*option))
        return ends


def _excluded(end: _End) -> Decision:
    reason = f"Not linked: {end.entity} is not of a kind that the run matches (see --type)."
    return Decision("excluded", reason)
