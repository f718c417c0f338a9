"""The artifacts that stay with a result, so that it is explained, reviewed and merged without the
cache. They are hard links where the file system allows, and so take no more room."""

import shutil
from collections.abc import Mapping
from pathlib import Path

from ea_dgl.cache.artifact import MANIFEST, Artifact
from ea_dgl.cache.layout import remove
from ea_dgl.results.publish.folder import OWN_FOLDER, link_or_copy

KEPT = Path(OWN_FOLDER, "artifacts")
KEPT_NAMES = ("left", "right", "training", "validation", "model", "alignment")
_KEPT_OF_CLUSTERS = ("known", "linkage", "clusters", "review", "records")


def keep_artifacts(result: Path, artifacts: Mapping[str, Artifact]) -> None:
    """Each appears whole or not at all, with the permissions that it has in the cache."""
    for artifact in _wanted(artifacts):
        target = result / KEPT / artifact.manifest.key
        if _has_the_same_files(target, artifact):
            continue
        partial = target.with_suffix(".partial")
        remove(partial)
        partial.parent.mkdir(parents=True, exist_ok=True)
        partial.mkdir(mode=0o700)
        for name in (*artifact.manifest.files, MANIFEST):
            (partial / name).parent.mkdir(parents=True, exist_ok=True)
            link_or_copy(artifact.folder / name, partial / name)
        shutil.copymode(artifact.folder, partial)
        remove(target)
        partial.rename(target)


def drop_other_artifacts(result: Path, artifacts: Mapping[str, Artifact]) -> None:
    keys = {artifact.manifest.key for artifact in _wanted(artifacts)}
    for folder in (result / KEPT).glob("*"):
        if folder.name not in keys:
            remove(folder)


def _wanted(artifacts: Mapping[str, Artifact]) -> list[Artifact]:
    names = (*KEPT_NAMES, *_KEPT_OF_CLUSTERS)
    return [own for name, own in artifacts.items() if name in names or name.startswith("source:")]


def _has_the_same_files(folder: Path, artifact: Artifact) -> bool:
    """By the manifest and the sizes, as hashing would slow every cached run."""
    try:
        return (folder / MANIFEST).read_bytes() == (
            artifact.folder / MANIFEST
        ).read_bytes() and all(
            (folder / name).stat().st_size == (artifact.folder / name).stat().st_size
            for name in artifact.manifest.files
        )
    except OSError:
        return False
