"""Whether a new result may replace the last one, or looks like the work of a damaged input."""

from collections.abc import Iterator
from pathlib import Path

from ea_dgl.common.settings import SIDES
from ea_dgl.pipeline.inputs import PARTS, is_copy
from ea_dgl.pipeline.naming import input_names
from ea_dgl.pipeline.record import RunRecord

_LEARNED_FROM = ("left", "right", "left_attributes", "right_attributes", "seeds")


def objections(last: RunRecord, new: RunRecord, max_loss: float, *, strict: bool) -> list[str]:
    """Each loss beyond `max_loss`, as a clause.

    Unless `strict`, a loss that the user asked for passes: that of naming other files, or of
    changing a setting or the threshold.
    """
    if not strict and not _same_graph_files(last, new):
        return []
    found = [
        f"{_name(option, new)} shrank from {before:,} to {now:,} {noun}"
        for option, noun, before, now in _sizes(last, new)
        if before - now > max_loss * before
        and _changed(option, last, new)
        and (strict or _same_file(option, last, new))
    ]
    changes = new.changes
    is_checked = strict or _only_contents_changed(last, new)
    if is_checked and changes and changes.lost > max_loss * changes.earlier_links:
        found.append(
            f"this result loses {changes.lost:,} of the last one's {changes.earlier_links:,} "
            f"links ({changes.lost / changes.earlier_links:.1%})"
        )
    return found


def _sizes(last: RunRecord, new: RunRecord) -> Iterator[tuple[str, str, int, int]]:
    """Each input's option, what it holds, and how many it held then and holds now."""

    def counts(artifact: str, *keys: str) -> list[int]:
        summaries = (record.summaries.get(artifact, {}) for record in (last, new))
        return [sum(summary.get(key, 0) for key in keys) for summary in summaries]

    for side in SIDES:
        attributes = f"{side}_attributes"
        has_own_file = any(getattr(record.job, attributes) for record in (last, new))
        for option, key in (
            (side, "triples"),
            (side, "entities"),
            (attributes if has_own_file else side, "attribute_values"),
        ):
            before, now = counts(side, key)
            yield option, key.replace("_", " "), before, now
    before, now = (_seeds(record) for record in (last, new))
    # A new answer may have replaced a seed.
    answered_before, answered_now = counts("answers", "answers")
    yield "seeds", "seeds", before, now + max(answered_now - answered_before, 0)
    before, now = counts("test", "links")
    yield "gold", "gold links", before, now


def _seeds(record: RunRecord) -> int:
    training, validation = (record.summaries[part] for part in ("training", "validation"))
    return int(training["links"] - training["confirmed"] + validation["links"])


def _holder(option: str, record: RunRecord) -> str:
    """A benchmark folder holds what has no file of its own."""
    return "left" if record.job.right is None and not getattr(record.job, option) else option


def _name(option: str, record: RunRecord) -> str:
    name = input_names(record.job).get(_holder(option, record))
    return f"{name} ({option})" if name else f"`{option}`"


def _changed(option: str, last: RunRecord, new: RunRecord) -> bool:
    """A count also falls by a setting, or as links move from the gold to the seeds."""
    before, now = (record.inputs.get(_holder(option, record)) for record in (last, new))
    return not (before and now) or sorted(before.files.values()) != sorted(now.files.values())


def _same_file(option: str, last: RunRecord, new: RunRecord) -> bool:
    paths = [getattr(record.job, _holder(option, record)) for record in (last, new)]
    # A rerun reads the cache's copy of a file that has changed since.
    if all(paths) and any(isinstance(path, Path) and is_copy(path) for path in paths):
        # The copy of a URL or of several files has a name of its own.
        is_plain = all(isinstance(path, Path) and path.name != PARTS for path in paths)
        return not is_plain or paths[0].name == paths[1].name
    return bool(paths[0] == paths[1])


def _same_graph_files(last: RunRecord, new: RunRecord) -> bool:
    return all(_same_file(side, last, new) for side in SIDES)


def _only_contents_changed(last: RunRecord, new: RunRecord) -> bool:
    def request(record: RunRecord) -> object:
        return record.plan, record.job.threshold, record.job.types, record.job.fold, record.job.read

    return (
        request(last) == request(new)
        and all(_same_file(option, last, new) for option in _LEARNED_FROM)
        and any(_changed(option, last, new) for option in _LEARNED_FROM if getattr(new.job, option))
    )
