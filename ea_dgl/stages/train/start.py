"""Whether training can start from an earlier result, or why not."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial

import numpy as np

from ea_dgl.cache.artifact import Artifact, Summary
from ea_dgl.common.arrays import Ints
from ea_dgl.common.settings import SIDES
from ea_dgl.common.threads import side_by_side
from ea_dgl.data_contracts import AttributeNames, Attributes
from ea_dgl.scoring.pairs import pair_keys
from ea_dgl.stages.split.known import KnownLinks
from ea_dgl.stages.train.changes import changes_between, places_now
from ea_dgl.stages.train.earlier import carried_over
from ea_dgl.train.earlier import Changes, Earlier

_MOST_AT_ONCE = 0.1
# What was learned stays as it is, so these bound how far the data may move from it.
_MOST_IN_ALL, _MOST_GROWTH = 0.5, 1.5
_MOST_WITHOUT_VALUES = 0.1
"""Links that rest on neighbours alone get a little worse with each update."""
_NOTABLE_ATTRIBUTE = 0.01
_START = "warm_start"


@dataclass(frozen=True)
class Start:
    earlier: Earlier | None
    notice: str
    summary: Summary


def cold(reason: str) -> Start:
    return Start(None, f"Trained from the start, since {reason}.", {})


def start_from(
    previous: Mapping[str, Artifact], graphs: list[Artifact], links: KnownLinks
) -> Start:
    before = [previous[side] for side in SIDES]
    folders = [(old.folder, new.folder) for old, new in zip(before, graphs, strict=True)]
    changes = side_by_side(*(partial(changes_between, *pair) for pair in folders))
    said = previous["model"].summary.get(_START, {})
    in_all = said.get("changed_in_all", 0) + max(own.share for own in changes)
    learned_on = said.get("learned_on", [own.summary["entities"] for own in before])
    for side, own, old, new, size in zip(SIDES, changes, before, graphs, learned_on, strict=True):
        if own.share > _MOST_AT_ONCE:
            return cold(f"{own.share:.0%} of the {side} graph has changed")
        if not 1 / _MOST_GROWTH < new.summary["entities"] / size < _MOST_GROWTH:
            return cold(f"the {side} graph had {size:,} entities at the last full training")
        if attribute := _new_attribute(old, new):
            return cold(f"the {side} graph has the new attribute {attribute!r}")
    has_values = all(
        own.summary["named_entities"] or own.summary["attribute_values"] for own in graphs
    )
    if in_all > (_MOST_IN_ALL if has_values else _MOST_WITHOUT_VALUES):
        return cold(f"the changes after the last full training add up to {in_all:.0%}")
    known = KnownLinks.read(previous["training"], previous["validation"])
    if _differing(known.confirmed, links.confirmed, changes) or _differing(
        known.rejected, links.rejected, changes
    ):
        return cold("the answers have changed, and it learns from them")
    if _differing(known.training, links.training, changes) > _MOST_AT_ONCE * len(known.training):
        return cold("many of the seeds have changed")
    shares = " and ".join(
        f"{own.share:.1%} of the {side}" for side, own in zip(SIDES, changes, strict=True)
    )
    return Start(
        carried_over(previous, [own.folder for own in graphs], changes),
        f"Started from the earlier result, as only {shares} graph have changed.",
        {_START: {"changed_in_all": round(in_all, 6), "learned_on": learned_on}},
    )


def _new_attribute(old: Artifact, new: Artifact) -> str | None:
    """One that enough entities have to matter. Which attribute it goes with must be learned."""
    added = np.flatnonzero(places_now(AttributeNames, new.folder, old.folder) < 0)
    if not len(added):
        return None
    counts = np.bincount(Attributes.scan(new.folder).select("attribute").collect().to_series())
    most = int(added[counts[added].argmax()])
    is_notable = counts[most] >= _NOTABLE_ATTRIBUTE * new.summary["entities"]
    return AttributeNames.read(new.folder)["id"][most] if is_notable else None


def _differing(old: Ints, new: Ints, changes: list[Changes]) -> int:
    """The pairs that were added or withdrawn. Those whose entities are gone do not count."""
    keys = pair_keys(*(own.places[ends] for own, ends in zip(changes, old.T, strict=True)))
    return len(np.setxor1d(keys[keys >= 0], pair_keys(*new.T)))
