"""Whether a new result may replace the last one, or looks like the work of a damaged input."""

from collections.abc import Iterator
from pathlib import Path

from ea_dgl.pipeline.inputs import PARTS, is_copy
from ea_dgl.pipeline.naming import input_names
from ea_dgl.pipeline.record import BaseRecord, ResolveRecord
from ea_dgl.pipeline.resolve_job import attributes_of


def objections(last: BaseRecord, new: BaseRecord, max_loss: float, *, strict: bool) -> list[str]:
    """Each loss beyond `max_loss`, as a clause.

    Unless `strict`, a loss that the user asked for passes: that of naming other files, or of
    changing a setting or the threshold.
    """
    if last.job.command != new.job.command:
        return (
            [f"the folder holds the results of `ea-dgl {last.job.command}`"]
            if strict and max_loss < 1
            else []
        )
    if not strict and not _same_graph_files(last, new):
        return []
    found = [
        f"{_name(role, new)} shrank from {before:,} to {now:,} {noun}"
        for role, noun, before, now in _sizes(last, new)
        if before - now > max_loss * before
        and _changed(role, last, new)
        and (strict or _same_file(role, last, new))
    ]
    changes = new.changes
    is_checked = strict or _only_contents_changed(last, new)
    if is_checked and changes and changes.lost > max_loss * changes.earlier_links:
        found.append(
            f"this result loses {changes.lost:,} of the last one's {changes.earlier_links:,} "
            f"links ({changes.lost / changes.earlier_links:.1%})"
        )
    if is_checked and isinstance(last, ResolveRecord) and isinstance(new, ResolveRecord):
        found += _too_many_merges(last, new, max_loss)
    return found


def _too_many_merges(last: ResolveRecord, new: ResolveRecord, max_loss: float) -> list[str]:
    """Damage can also make records look alike. Each new seed or yes accounts for one merge."""
    known = [
        sum(own.summaries["known"][key] for key in ("seeds", "confirmed")) for own in (last, new)
    ]
    merged, before = (
        new.changes.merged if new.changes else 0,
        last.summaries["clusters"]["clusters"],
    )
    if merged - max(known[1] - known[0], 0) <= max_loss * before:
        return []
    return [f"this result merges away {merged:,} of the last one's {before:,} clusters"]


def _sizes(last: BaseRecord, new: BaseRecord) -> Iterator[tuple[str, str, int, int]]:
    """Each input's role, what it holds, and how many it held then and holds now."""

    def counts(artifact: str, key: str) -> list[int]:
        return [record.summaries.get(artifact, {}).get(key, 0) for record in (last, new)]

    for graph, artifact in last.graphs.items():
        attributes = attributes_of(graph)
        has_own_file = any(attributes in record.job.inputs() for record in (last, new))
        for role, key in (
            (graph, "triples"),
            (graph, "entities"),
            (attributes if has_own_file else graph, "attribute_values"),
        ):
            before, now = counts(artifact, key)
            yield role, key.replace("_", " "), before, now
    # A new answer may have replaced a seed.
    answered_before, answered_now = counts("answers", "answers")
    yield "seeds", "seeds", last.seed_count, new.seed_count + max(answered_now - answered_before, 0)
    yield "gold", "gold links", last.gold_count, new.gold_count


def _name(role: str, record: BaseRecord) -> str:
    name = input_names(record.job).get(record.job.holder(role))
    return f"{name} ({role})" if name else f"`{role}`"


def _changed(role: str, last: BaseRecord, new: BaseRecord) -> bool:
    """A count also falls by a setting, or as links move from the gold to the seeds."""
    before, now = (record.inputs.get(record.job.holder(role)) for record in (last, new))
    return not (before and now) or sorted(before.files.values()) != sorted(now.files.values())


def _same_file(role: str, last: BaseRecord, new: BaseRecord) -> bool:
    paths = [record.job.inputs().get(record.job.holder(role)) for record in (last, new)]
    # A rerun reads the cache's copy of a file that has changed since.
    if all(paths) and any(isinstance(path, Path) and is_copy(path) for path in paths):
        # The copy of a URL or of several files has a name of its own.
        is_plain = all(isinstance(path, Path) and path.name != PARTS for path in paths)
        return not is_plain or len({path.name for path in paths if isinstance(path, Path)}) == 1
    return bool(paths[0] == paths[1])


def _same_graph_files(last: BaseRecord, new: BaseRecord) -> bool:
    return all(_same_file(role, last, new) for role in last.graphs.keys() & new.graphs.keys())


def _only_contents_changed(last: BaseRecord, new: BaseRecord) -> bool:
    learned_from = {*last.job.inputs(), *new.job.inputs()} - {"gold", "answers"}
    return (
        (last.plan, last.job.choices()) == (new.plan, new.job.choices())
        and all(_same_file(role, last, new) for role in learned_from)
        and any(_changed(role, last, new) for role in learned_from)
    )
