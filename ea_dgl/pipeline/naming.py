"""What a job's inputs are called, for people."""

from pathlib import Path

from ea_dgl.pipeline.job import Job

_OPTIONS = ("left", "left_attributes", "right", "right_attributes", "seeds", "gold")


def input_names(job: Job) -> dict[str, str]:
    """By option. Without their folders, so that moving the files changes no report."""
    return {option: _name(given) for option in _OPTIONS if (given := getattr(job, option))}


def _name(given: object) -> str:
    if isinstance(given, list | tuple):
        return ", ".join(map(_name, given))
    return (given.name or given.resolve().name) if isinstance(given, Path) else str(given)
