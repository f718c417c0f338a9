"""Options that several commands share."""

from pathlib import Path
from typing import Annotated, TypeAlias

from typer import Option

from ea_dgl.common.errors import InputError

Assignments: TypeAlias = Annotated[
    list[str] | None,
    Option("--set", metavar="KEY=VALUE", help="Change a setting; `ea-dgl models NAME` lists them."),
]
Cache: TypeAlias = Annotated[
    Path | None, Option(metavar="DIR", help="The cache folder.  [default: the user's cache]")
]
Device: TypeAlias = Annotated[
    str | None, Option(metavar="auto|cpu|cuda", help="Where to train.  [default: auto]")
]


def parse_assignments(assignments: list[str] | None) -> dict[str, str]:
    settings = {}
    for assignment in assignments or []:
        key, equals, value = assignment.partition("=")
        if not equals:
            raise InputError(f"--set takes KEY=VALUE, not '{assignment}'.")
        settings[key.strip().replace("-", "_")] = value.strip()
    return settings
