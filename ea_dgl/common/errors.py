"""The one error that users are meant to see."""

from collections.abc import Iterable
from difflib import get_close_matches
from pathlib import Path


class InputError(ValueError):
    """A fault in the user's files or settings. Running again will not help."""

    def __init__(
        self, problem: str, path: Path | str | None = None, line: int | None = None
    ) -> None:
        place = f"{path}, line {line}" if line else path
        super().__init__(f"{place}: {problem}" if place else problem)


def unknown_name(kind: str, name: str, known: Iterable[str]) -> InputError:
    """The error for a mistyped name, with the nearest valid one."""
    choices = sorted(known)
    nearest = get_close_matches(name.lower(), choices, n=1)
    hint = f" Did you mean '{nearest[0]}'?" if nearest else ""
    return InputError(f"Unknown {kind} '{name}'.{hint} Choose from: {', '.join(choices)}.")
