"""What a job's inputs are called, and how each was read, for people."""

from collections.abc import Iterable
from pathlib import Path

from ea_dgl.cache.artifact import READINGS, Summary
from ea_dgl.pipeline.base_job import BaseJob
from ea_dgl.pipeline.places import Given, places


def input_names(job: BaseJob) -> dict[str, str]:
    """By option, but for the answers."""
    return {option: input_name(own) for option, own in job.inputs().items() if option != "answers"}


def input_name(given: Given) -> str:
    """Without folders, so that moving the files changes no report."""
    names = [
        (place.name or place.resolve().name) if isinstance(place, Path) else place
        for place in places(given)
    ]
    return ", ".join(names[:3]) + (f" and {len(names) - 3:,} more" if len(names) > 3 else "")


def reading_lines(job: BaseJob, summaries: Iterable[Summary]) -> list[str]:
    """A line for each input. The names are added here, as the cache knows only contents."""
    said = {role: how for own in summaries for role, how in own.get(READINGS, {}).items()}
    given = job.inputs()
    return [
        f"Read {input_name(given[job.holder(role)])} ({role}) as {said[role]}."
        for role in job.roles()
        if role in said and job.holder(role) in given
    ]
