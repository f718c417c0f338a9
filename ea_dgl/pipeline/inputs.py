"""Copies of a run's input files, so that it can be rerun after they have changed or gone."""

import shutil
from collections.abc import Mapping
from pathlib import Path

from pydantic import BaseModel

from ea_dgl.cache.artifact import Artifact, Summary, Workspace
from ea_dgl.cache.recipe import Recipe, leaves
from ea_dgl.cache.store import Store
from ea_dgl.common.digests import digest_file
from ea_dgl.common.errors import InputError
from ea_dgl.pipeline.job import Job
from ea_dgl.pipeline.sources import Sources

_STAGE = "inputs"
# A level down, so that a file may have the manifest's name.
_COPIES = "files"


class KeptInput(BaseModel):
    """The file, or the files of the benchmark folder, that one option named."""

    key: str
    files: dict[str, str]
    """The SHA-256 of each, by its path from the folder above."""

    def find(self, original: Path, store: Store) -> Path:
        """`original` while it is as the run read it, else its copy."""
        try:
            if all(digest_file(original.parent / n) == sha for n, sha in self.files.items()):
                return original
        except OSError:
            pass
        store.hold(_STAGE, self.key)
        if copy := Artifact.open(store.folder(_STAGE, self.key)):
            return next((copy.folder / _COPIES).iterdir())
        raise InputError(
            "changed or gone since that run, and the cache has no copy of it. "
            "Use `ea-dgl align` on the files as they are now.",
            original,
        )


def is_copy(path: Path) -> bool:
    return path.match(f"{_STAGE}/*/{_COPIES}/*")


def keep_inputs(job: Job, sources: Sources, store: Store) -> dict[str, KeptInput]:
    read = set(leaves([sources.graphs, sources.links], Path))
    kept = {}
    for option, path in job.files().items():
        inside = sorted(file for file in read if file.is_relative_to(path))
        if option in ("cache", "out") or not inside:
            continue
        top = Path(path.name if path.name not in ("", "..") else path.resolve().name)
        files = {(top / file.relative_to(path)).as_posix(): file for file in inside}
        manifest = store.obtain(Recipe(_STAGE, f"{__name__}:copy", {"files": files}))[0].manifest
        digests = {name: manifest.files[f"{_COPIES}/{name}"] for name in files}
        kept[option] = KeptInput(key=manifest.key, files=digests)
    return kept


def copy(work: Workspace, files: Mapping[str, Path]) -> Summary:
    for name, path in files.items():
        target = work.folder / _COPIES / name
        target.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(path, target)
    return {}
