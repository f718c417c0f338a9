"""Options that several commands share."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Any

from typer import Option

from ea_dgl.common.errors import InputError

_YES_OR_NO = {"yes": True, "true": True, "no": False, "false": False}

Assignments = Annotated[
    list[str] | None,
    Option("--set", metavar="KEY=VALUE", help="Change a setting; `ea-dgl models NAME` lists them."),
]
Read = Annotated[
    list[str] | None,
    Option(
        metavar="INPUT.KEY=VALUE",
        help="Say how to read an input, as in left.id=rec_id. The keys are id, edges, columns, "
        "ignore, references, header, separator, quote, encoding, sheet and only.",
    ),
]
Cache = Annotated[
    Path | None, Option(metavar="DIR", help="The cache folder.  [default: the user's cache]")
]
Device = Annotated[
    str | None, Option(metavar="auto|cpu|cuda", help="Where to train.  [default: auto]")
]
MaxLoss = Annotated[
    float | None,
    Option(
        metavar="SHARE",
        help="Withhold a result that loses more of an input or of the links; 1 accepts any.",
    ),
]
Previous = Annotated[
    Path | None, Option(metavar="OUT", help="Start from the result in this output folder.")
]
Scheduler = Annotated[
    str | None, Option(metavar="ADDRESS", help="Spread the work over this Dask cluster.")
]
KeepResults = Annotated[
    int | None,
    Option(metavar="N", help="Results to keep in OUT/history from now on.  [default: 10]"),
]
Duplicates = Annotated[
    list[str] | None,
    Option(
        metavar="[SOURCE=]yes|no",
        help="Say whether a source, or every source, holds duplicates.  [default: estimated]",
    ),
]
Prefer = Annotated[
    str | None,
    Option(metavar="A,B", help="The sources whose values win, best first.  [default: a vote]"),
]
Config = Annotated[
    Path | None, Option(metavar="FILE", help="A YAML run file; options override it.")
]
Out = Annotated[Path | None, Option(metavar="DIR", help="The output folder.  [default: out]")]
Rerun = Annotated[str | None, Option(metavar="STAGE", help="Redo this stage and those after it.")]
Types = Annotated[
    list[str] | None,
    Option("--type", metavar="CLASS", help="Match only entities of this class or table."),
]
Answers = Annotated[
    list[str] | None, Option(metavar="FILE", help="A review file, marked yes or no.")
]


def file_option(help_text: str) -> object:
    return Option(metavar="FILE", help=help_text)


def parse_duplicates(statements: list[str] | None) -> dict[str, bool] | None:
    from ea_dgl.pipeline.resolve_job import EVERY_SOURCE

    stated = {}
    for statement in statements or []:
        source, _, word = statement.rpartition("=")
        if (holds := _YES_OR_NO.get(word.strip().lower())) is None:
            raise InputError(
                f"--duplicates takes yes, no, SOURCE=yes or SOURCE=no, not '{statement}'."
            )
        stated[source.strip() or EVERY_SOURCE] = holds
    return stated or None


def parse_assignments(assignments: list[str] | None) -> dict[str, str]:
    settings = {}
    for assignment in assignments or []:
        key, equals, value = assignment.partition("=")
        if not equals:
            raise InputError(f"--set takes KEY=VALUE, not '{assignment}'.")
        settings[key.strip().replace("-", "_")] = value.strip()
    return settings


def parse_reading(
    assignments: list[str] | None, unnamed: Sequence[str], roles: Sequence[str] = ()
) -> dict[str, Any]:
    """`[INPUT.][TABLE.]KEY=VALUE` as a run file has it. With no input, it is for all `unnamed`.

    The inputs are called by their `roles`, which are those of `align` by default.
    """
    from ea_dgl.pipeline.places import INPUTS

    spellings = {own.replace("-", "_"): own for own in roles or INPUTS}
    read: dict[str, Any] = {}
    for assignment in assignments or []:
        name, equals, value = assignment.partition("=")
        if not equals:
            raise InputError(f"--read takes INPUT.KEY=VALUE, not '{assignment}'.")
        *path, key = name.strip().split(".")
        named = unnamed
        # A source's name may have dots of its own.
        for length in range(len(path), 0, -1):
            start = ".".join(path[:length])
            if found := start if start in roles else spellings.get(start.replace("-", "_")):
                named, path = [found], path[length:]
                break
        for role in named:
            options = read.setdefault(role, {})
            if path:
                options = options.setdefault("tables", {}).setdefault(".".join(path), {})
            adds_up = key in options and key in ("ignore", "references", "only")
            options[key] = f"{options[key]},{value}" if adds_up else value
    return read
