"""Refuses a threshold that no score can reach, such as 90 for 0.9, before it empties a result."""

from ea_dgl.cache.artifact import Artifact
from ea_dgl.common.errors import InputError
from ea_dgl.pipeline.plan import Plan

_SCORES_ARE_SHARES = ("belief", "sinkhorn")


def check_threshold(threshold: float | None, plan: Plan) -> None:
    if threshold is not None and plan.decoder in _SCORES_ARE_SHARES and not 0 <= threshold <= 1:
        hint = f" For {threshold:g}%, write {threshold / 100:g}." if 1 < threshold <= 100 else ""
        raise InputError(
            f"The threshold {threshold:g} is impossible: the scores of the {plan.decoder} decoder "
            f"lie between 0 and 1.{hint}"
        )


def check_threshold_is_reached(threshold: float | None, alignment: Artifact) -> None:
    """Other decoders' scores have no fixed range, so this is known only afterwards."""
    said = alignment.summary
    if threshold is None or said["matches"] or said["decoder"] in _SCORES_ARE_SHARES:
        return
    from ea_dgl.data_contracts import Ranking

    if len(scores := Ranking.read(alignment.folder).filter("chosen")["score"].to_numpy()):
        raise InputError(
            f"No link reaches the threshold {threshold:g}: the scores of the {said['decoder']} "
            f"decoder lie between {scores.min():.3g} and {scores.max():.3g} in this run."
        )
