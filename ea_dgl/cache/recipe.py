"""A stage function with its arguments: all that decides an artifact, and so its key."""

from collections.abc import Iterator, Mapping, Set
from dataclasses import dataclass
from pathlib import Path
from pkgutil import resolve_name

from pydantic import BaseModel

from ea_dgl.cache.artifact import Artifact, Summary, Workspace
from ea_dgl.common.code_version import code_version
from ea_dgl.common.digests import digest_file, digest_json
from ea_dgl.common.errors import InputError

_PACKED = {".gz", ".bz2", ".xz", ".zst", ".zip"}


@dataclass(frozen=True)
class Recipe:
    """The function is named, not held, so that a cache hit imports none of its libraries.

    It is called as `function(workspace, **arguments)`. Artifacts and paths among the arguments
    enter the key by their contents.
    """

    stage: str
    function: str
    arguments: Mapping[str, object]
    other_code: tuple[str, ...] = ()
    """Modules that the function loads by name."""

    @property
    def modules(self) -> tuple[str, ...]:
        return self.function.partition(":")[0], *self.other_code

    def inputs_digest(self) -> str:
        return digest_json(_fingerprint(self.arguments))

    def key(self, inputs_digest: str | None = None) -> str:
        code = code_version(*self.modules)
        return digest_json([self.function, code, inputs_digest or self.inputs_digest()])[:32]

    def input_artifacts(self) -> list[Artifact]:
        return list(leaves(self.arguments, Artifact))

    def run(self, work: Workspace) -> Summary:
        summary: Summary = resolve_name(self.function)(work, **self.arguments)
        return summary


def leaves[Leaf](value: object, kind: type[Leaf]) -> Iterator[Leaf]:
    """Whatever is of this kind, at any depth of models, mappings and lists."""
    if isinstance(value, kind):
        yield value
    elif isinstance(value, BaseModel | Mapping):
        yield from leaves(list(dict(value).values()), kind)
    elif isinstance(value, list | tuple):
        for item in value:
            yield from leaves(item, kind)


def _fingerprint(value: object) -> object:
    if isinstance(value, Artifact):
        return value.digest
    if isinstance(value, Path):
        # The ending picks the reader. The rest of the name, such as a date, changes nothing.
        endings = 2 if value.suffix.lower() in _PACKED else 1
        return [value.suffixes[-endings:], _digest_input(value)]
    if isinstance(value, BaseModel):
        return _fingerprint(dict(value))
    if isinstance(value, Mapping):
        return {str(key): _fingerprint(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_fingerprint(item) for item in value]
    if isinstance(value, Set):
        return sorted(map(_fingerprint, value), key=repr)
    if isinstance(value, float) and value.is_integer():
        # A default written as 3 and a given 3.0 are one setting.
        return int(value)
    return value if isinstance(value, str | int | float | None) else {"repr": repr(value)}


def _digest_input(path: Path) -> str:
    try:
        if path.exists() and not path.is_file():
            raise InputError("expected a file, not a folder or a pipe.", path)
        return digest_file(path)
    except OSError as error:
        raise InputError(f"{error.strerror}.", path) from None
