"""Copies of a run's input files, so that it can be rerun after they have changed or gone."""

import shutil
from collections.abc import Mapping, Sequence
from pathlib import Path
from urllib.parse import quote

from pydantic import BaseModel

from ea_dgl.cache.artifact import Artifact, Summary, Workspace
from ea_dgl.cache.recipe import Recipe, leaves
from ea_dgl.cache.store import Store
from ea_dgl.common.digests import digest_file
from ea_dgl.common.errors import InputError
from ea_dgl.formats.input_files import InputFile, InputFiles
from ea_dgl.formats.parts import local_parts
from ea_dgl.pipeline.base_job import BaseJob
from ea_dgl.pipeline.naming import input_name
from ea_dgl.pipeline.places import Given

_STAGE = "inputs"
# A level down, so that a file may have the manifest's name.
_COPIES = "files"
PARTS = "parts"


class KeptInput(BaseModel):
    """The files that one option named."""

    key: str
    files: dict[str, str]
    """The SHA-256 of each, by its path from the folder above."""
    has_parts: bool = False

    def find(self, original: Given, store: Store) -> Path:
        """`original` while it is as the run read it, else its copy."""
        if isinstance(original, Path) and self._describes(original):
            return original
        store.hold(_STAGE, self.key)
        if copy := Artifact.open(store.folder(_STAGE, self.key)):
            return next((copy.folder / _COPIES).iterdir())
        raise InputError(
            "changed or gone since that run, and the cache has no copy of it. "
            "Run the job on the files as they are now.",
            original if isinstance(original, Path) else input_name(original),
        )

    def _describes(self, path: Path) -> bool:
        try:
            # A folder of parts may have gained one. A benchmark folder has files that no run reads.
            is_whole = not self.has_parts or len(local_parts(path)[1]) == len(self.files)
            return is_whole and all(
                digest_file(path.parent / name) == sha for name, sha in self.files.items()
            )
        except (OSError, InputError):
            return False


def is_copy(path: Path) -> bool:
    return path.match(f"{_STAGE}/*/{_COPIES}/*")


def keep_inputs(
    job: BaseJob, read: Mapping[str, InputFiles], store: Store, in_folder: Sequence[object] = ()
) -> dict[str, KeptInput]:
    """`read` has the files by role, but for those `in_folder` of a benchmark."""
    kept = {}
    for option, given in job.inputs().items():
        own = read.get(option)
        files = _by_name(given, own or in_folder)
        manifest = store.obtain(Recipe(_STAGE, f"{__name__}:copy", {"files": files}))[0].manifest
        digests = {name: manifest.files[f"{_COPIES}/{name}"] for name in files}
        kept[option] = KeptInput(key=manifest.key, files=digests, has_parts=bool(own))
    return kept


def _by_name(given: Given, read: Sequence[object]) -> dict[str, Path]:
    """The files, by their paths in the copy. Several lie in one folder, which reads as they did."""
    parts = [part for part in read if isinstance(part, InputFile)]
    if isinstance(given, Path) and given.exists() and not any(part.origin for part in parts):
        top = Path(given.name if given.name not in ("", "..") else given.resolve().name)
        inside = sorted({file for file in leaves(read, Path) if file.is_relative_to(given)})
        return {(top / file.relative_to(given)).as_posix(): file for file in inside}
    if len(parts) == 1 and not parts[0].partition:
        return {parts[0].path.name: parts[0].path}
    return {
        Path(
            PARTS,
            str(number),
            *(f"{column}={quote(value, safe='')}" for column, value in part.partition),
            Path(part.table).parent,
            part.path.name,
        ).as_posix(): part.path
        for number, part in enumerate(parts)
    }


def copy(work: Workspace, files: Mapping[str, Path]) -> Summary:
    for name, path in files.items():
        target = work.folder / _COPIES / name
        target.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(path, target)
    return {}
