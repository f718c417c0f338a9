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
MaxLoss: TypeAlias = Annotated[
    float | None,
    Option(
        metavar="SHARE",
        help="Withhold a result that loses more of an input or of the links; 1 accepts any.",
    ),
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
