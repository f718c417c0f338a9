"""Options that several commands share."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Any, TypeAlias

from typer import Option

from ea_dgl.common.errors import InputError

Assignments: TypeAlias = Annotated[
    list[str] | None,
    Option("--set", metavar="KEY=VALUE", help="Change a setting; `ea-dgl models NAME` lists them."),
]
Read: TypeAlias = Annotated[
    list[str] | None,
    Option(
        metavar="INPUT.KEY=VALUE",
        help="Say how to read an input, as in left.id=rec_id. The keys are id, edges, columns, "
        "ignore, references, header, separator, quote, encoding, sheet and only.",
    ),
]
Cache: TypeAlias = Annotated[
    Path | None, Option(metavar="DIR", help="The cache folder.  [default: the user's cache]")
]
Device: TypeAlias = Annotated[
    str | None, Option(metavar="auto|cpu|cuda", help="Where to train.  [default: auto]")
]
MaxLoss: TypeAlias = Annotated[
    float | None,
    Option(
        metavar="SHARE",
        help="Withhold a result that loses more of an input or of the links; 1 accepts any.",
    ),
]
Previous: TypeAlias = Annotated[
    Path | None, Option(metavar="OUT", help="Start from the result in this output folder.")
]
Scheduler: TypeAlias = Annotated[
    str | None, Option(metavar="ADDRESS", help="Spread the work over this Dask cluster.")
]
KeepResults: TypeAlias = Annotated[
    int | None,
    Option(metavar="N", help="Results to keep in OUT/history from now on.  [default: 10]"),
]


def parse_assignments(assignments: list[str] | None) -> dict[str, str]:
    settings = {}
    for assignment in assignments or []:
        key, equals, value = assignment.partition("=")
        if not equals:
            raise InputError(f"--set takes KEY=VALUE, not '{assignment}'.")
        settings[key.strip().replace("-", "_")] = value.strip()
    return settings


def parse_reading(assignments: list[str] | None, unnamed: Sequence[str]) -> dict[str, Any]:
    """`[INPUT.][TABLE.]KEY=VALUE` as a run file has it. With no input, it is for all `unnamed`."""
    from ea_dgl.pipeline.places import INPUTS

    read: dict[str, Any] = {}
    for assignment in assignments or []:
        name, equals, value = assignment.partition("=")
        if not equals:
            raise InputError(f"--read takes INPUT.KEY=VALUE, not '{assignment}'.")
        *path, key = name.strip().split(".")
        is_named = path and path[0].replace("-", "_") in INPUTS
        for role in [path.pop(0).replace("-", "_")] if is_named else unnamed:
            options = read.setdefault(role, {})
            if path:
                options = options.setdefault("tables", {}).setdefault(".".join(path), {})
            adds_up = key in options and key in ("ignore", "references", "only")
            options[key] = f"{options[key]},{value}" if adds_up else value
    return read
