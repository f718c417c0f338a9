"""Finds artifacts by key, and builds the missing ones so that no crash or race can spoil them."""

import time
from pathlib import Path
from threading import Lock
from typing import Self

from ea_dgl.cache.access import Access
from ea_dgl.cache.artifact import MANIFEST, Artifact, Manifest, Progress, Workspace
from ea_dgl.cache.layout import (
    ARTIFACTS,
    CHECKPOINTS,
    LOCK,
    MARKER,
    PARTIAL,
    SHARED,
    FolderName,
    last_number,
    remove,
)
from ea_dgl.cache.ledger import Lease, Ledger
from ea_dgl.cache.recipe import Recipe
from ea_dgl.cache.remote import run_recipe
from ea_dgl.common.digests import digest_folder
from ea_dgl.common.heap import trim_heap
from ea_dgl.common.private_folder import keep_private_folder_in


class InputChangedError(RuntimeError):
    """An input was written to while a stage read it."""


class Store:
    """One job's view of the cache. Pruning spares what it has obtained until it is closed.

    A sound artifact is never changed or replaced, so reading one takes no lock. Threads may
    share a store.
    """

    def __init__(self, root: Path) -> None:
        self.root = root
        keep_private_folder_in(root)
        self._ledger = Ledger(root)
        self._lease: Lease | None = None
        self._leasing = Lock()
        self._obtained: set[str] = set()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        if self._lease:
            self._lease.end()
        self._lease = None

    def folder(self, stage: str, key: str) -> Path:
        return self.root / ARTIFACTS / stage / key

    def note_output(self, record: Path) -> None:
        """Spare the artifacts that this `run.json` names, whichever run it holds at the time.

        Call it before writing the file, so that no crash falls between the two.
        """
        self._ledger.note(record, self._obtained)

    def hold(self, stage: str, key: str) -> None:
        """Keep pruning off an artifact that is about to be read, and count that as a use."""
        with self._leasing:
            self._lease = self._lease or Lease(self._ledger)
        key = key.partition("-")[0]
        self._lease.add(f"{stage}/{key}")
        marker = self.folder(stage, key + MARKER)
        self._ledger.access.make_folder(marker.parent)
        self._ledger.access.touch(marker)

    def obtain(
        self,
        recipe: Recipe,
        *,
        rebuild: bool = False,
        resume: bool = True,
        progress: Progress = lambda *_: None,
    ) -> tuple[Artifact, bool]:
        """The recipe's artifact, and whether it was there already."""
        inputs = recipe.inputs_digest()
        key = recipe.key(inputs)
        self.hold(recipe.stage, key)
        artifact = None if rebuild else self._last(recipe.stage, key)[1]
        cached, access = True, self._ledger.access
        if not artifact:
            # The system frees this lock when its holder dies, however it dies.
            with access.lock(self.folder(recipe.stage, key + LOCK)):
                number, artifact = self._last(recipe.stage, key)
                if rebuild or not artifact:
                    name = FolderName(key, number + 1 if artifact else number)
                    folder = self.folder(recipe.stage, str(name))
                    if not resume:
                        remove(folder.with_suffix(CHECKPOINTS))
                    artifact = _build(recipe, inputs, folder, artifact, progress, access)
                    cached = False
        self._obtained.add(f"{recipe.stage}/{artifact.manifest.key}")
        return artifact, cached

    def _last(self, stage: str, key: str) -> tuple[int, Artifact | None]:
        number = last_number(self.folder(stage, key).parent, key)
        return number, Artifact.open(self.folder(stage, str(FolderName(key, number))))


def _build(
    recipe: Recipe,
    inputs: str,
    folder: Path,
    earlier: Artifact | None,
    progress: Progress,
    access: Access,
) -> Artifact:
    work = Workspace(folder.with_suffix(PARTIAL), folder.with_suffix(CHECKPOINTS), progress)
    remove(work.folder)
    access.make_folder(work.folder)
    try:
        start = time.perf_counter()
        summary = run_recipe(recipe, inputs, work, folder.with_suffix(SHARED), access)
        seconds = round(time.perf_counter() - start, 3)
        if not _unchanged(recipe, inputs):
            remove(work.checkpoints)
            raise InputChangedError(f"An input changed while `{recipe.stage}` read it. Run again.")
        draft = Manifest(
            stage=recipe.stage,
            key=folder.name,
            files=digest_folder(work.folder),
            summary=summary,
            seconds=seconds,
        )
        # Through JSON and back, so that a fresh summary equals a cached one.
        manifest = Manifest.model_validate_json(draft.model_dump_json())
        if earlier and earlier.digest == Artifact(folder, manifest).digest:
            artifact = Artifact(
                earlier.folder, earlier.manifest.model_copy(update={"seconds": seconds})
            )
        else:
            manifest.checksum = manifest.expected_checksum()
            (work.folder / MANIFEST).write_text(manifest.model_dump_json(indent=1), "utf-8")
            access.seal(work.folder)
            remove(folder)
            work.folder.rename(folder)
            artifact = Artifact(folder, manifest)
        remove(work.checkpoints)
        return artifact
    finally:
        remove(work.folder)
        trim_heap()


def _unchanged(recipe: Recipe, inputs: str) -> bool:
    """Else the result would be stored under a key that does not describe it."""
    reopened = ((read, Artifact.open(read.folder)) for read in recipe.input_artifacts())
    intact = all(now is not None and now.digest == read.digest for read, now in reopened)
    return intact and recipe.inputs_digest() == inputs
