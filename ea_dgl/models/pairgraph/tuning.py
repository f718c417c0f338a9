"""Every constant of `pairgraph` that was chosen by experiment. Each is a `--set` key, so a
benchmark grid can sweep it. Limits that only bound time or memory stand beside their code."""

from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field

from ea_dgl.common.settings import ModelSettings

Evidence = Literal["neighbours", "two_hop", "types", "cells", "numbers", "dictionary", "learning"]


def _listed(value: object) -> object:
    return value.split("+") if isinstance(value, str) else value


def _share(default: float, description: str) -> Any:
    return Field(default, gt=0, lt=1, description=description)


def _amount(default: float, description: str) -> Any:
    return Field(default, ge=0, description=description)


class PairGraphSettings(ModelSettings):
    rounds: int = Field(30, ge=1, description="The most rounds in which links spread.")
    candidates: int = Field(20, ge=1, le=1000, description="Partners proposed by the neighbours.")
    many_to_one: bool = Field(False, description="Several left entities may share a partner.")
    without: Annotated[tuple[Evidence, ...], BeforeValidator(_listed)] = Field(
        (), description="Evidence to leave out, for ablations. Join several with +."
    )

    # The schedule
    hidden_share: float = _share(0.25, "Of the seeds, those that teach the structure network.")
    least_growth: float = _amount(0.03, "Spreading stops when a round adds fewer sure links.")
    spreading_prior: float = Field(-7.5, description="The least match prior while links spread.")
    overlap_boost: float = _amount(1.2, "Added to it where hidden seeds show nearly full overlap.")
    sharpness: float = _share(0.82, "Multiplies the log-odds between rounds, to stay wary.")
    damping: float = _amount(0.2, "How much of a pair's earlier score it keeps.")
    least_change: float = _share(0.05, "Rescore an entity when its neighbours' beliefs move so.")
    settled: float = _share(0.995, "An entity this sure of its partner gets no new candidates.")
    sure: float = _share(0.85, "Pairs this likely teach the dictionary and the type embeddings.")
    out_of_play: float = _amount(5.5, "Drop candidates that trail by these log-odds.")

    # Candidates and evidence from the structure
    least_anchor: float = _share(0.015, "Less likely pairs are no evidence for their neighbours.")
    weak_candidate: float = _amount(13, "Below this weight, look for candidates two steps away.")
    prior_agreement: float = _share(0.05, "How well two relations agree before any count.")
    prior_edges: float = Field(2, gt=0, description="That guess weighs as much as so many edges.")
    prior_links: float = Field(3, gt=0, description="The same for how complete a relation is.")
    cavity_slope: float = _amount(5.5, "How a pair's log-odds rise with the log of its support.")
    two_hop_chance: float = _share(0.03, "Scales the weight of a neighbour two steps away.")
    type_rate: float = _amount(0.3, "The step size of the type embeddings.")
    type_decay: float = _amount(0.035, "Their weight decay.")

    # The structure network's weights before it learns
    weight_surprise: float = _amount(4.3, "Of shared neighbours, by how unlikely they are.")
    weight_unique: float = _amount(4, "Of a shared neighbour that has only one such edge.")
    weight_parallel: float = _amount(0.3, "Of further edges to a shared neighbour.")
    weight_missing: float = _amount(0.8, "Against a pair, of a neighbour that one end lacks.")
    weight_conflict: float = _amount(0.6, "Against it, of another neighbour in that one's place.")
    weight_degree_gap: float = _amount(0.5, "Against it, of unlike degrees.")
    weight_two_hop: float = _amount(0.8, "Of neighbours that are shared two steps away.")
    weight_type: float = _amount(0.8, "Of the type embeddings.")

    # Learning
    learning_rate: float = _amount(0.04, "The step size of the structure network.")
    linear_pull: float = _amount(0.2, "Holds its linear weights near their start, in examples.")
    hidden_pull: float = _amount(2.5, "The same for its hidden layer.")
    trusted_examples: float = _amount(80, "With this many hidden seeds, half of a step is taken.")
    chance_discount: float = Field(
        0.4, ge=0, le=1, description="Taken off the structure's weight at an overlap near 0."
    )
    wariness: float = _amount(3, "How much less shared neighbours weigh under a higher prior.")
    wrong_seeds: float = _share(0.02, "The share of the seeds that is expected to be wrong.")
    seed_trust: float = _amount(5, "In log-odds, how far a rival must outscore a seed.")
    value_deviation: float = Field(1.2, gt=0, description="How far value weights may move.")
    unlike_links: float = _share(0.05, "The share of links whose values have nothing in common.")
    weight_dictionary: float = _amount(8, "Of names that agree once translated, at the start.")
    pattern_doubt: float = Field(
        0.055, gt=0, le=0.5, description="The chance that a shared conflict means other things."
    )
