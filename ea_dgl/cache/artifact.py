"""A stage's output: a folder of files, and the manifest that vouches for them."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ValidationError

from ea_dgl.common.digests import digest_file, digest_json

MANIFEST = "manifest.json"
FORMAT_VERSION = 1

type Summary = dict[str, Any]
"""What a stage says of its output, as JSON. Sentences under "notices" are shown to the user."""

READINGS = "readings"
"""A summary's key for how each input was read. Saving a file in another way changes only this."""

type Progress = Callable[[int, int], None]
"""Told the steps done and the steps in all."""


def notices_in(summaries: Iterable[Summary]) -> list[str]:
    """Each once, in order."""
    return list(dict.fromkeys(notice for said in summaries for notice in said.get("notices", [])))


class Manifest(BaseModel, extra="allow"):
    format_version: int = FORMAT_VERSION
    stage: str
    key: str
    """The folder's name: the recipe's key, numbered if a rerun gave another result."""
    files: dict[str, str]
    summary: Summary
    seconds: float
    checksum: str = ""

    def expected_checksum(self) -> str:
        # Over the stored fields alone, so that a release with more of them agrees.
        return digest_json(self.model_dump(mode="json", exclude={"checksum"}, exclude_unset=True))


@dataclass(frozen=True)
class Artifact:
    folder: Path
    manifest: Manifest

    @property
    def summary(self) -> Summary:
        return self.manifest.summary

    @property
    def digest(self) -> str:
        """Stands for the contents, so an equal result from changed inputs reruns nothing more."""
        said = {key: value for key, value in self.summary.items() if key != READINGS}
        return digest_json([self.manifest.files, said])

    @classmethod
    def open(cls, folder: Path) -> "Artifact | None":
        """The artifact in `folder`, unless it is absent, incomplete or damaged."""
        try:
            manifest = Manifest.model_validate_json((folder / MANIFEST).read_bytes())
            sound = (
                manifest.format_version == FORMAT_VERSION
                and manifest.key == folder.name
                and manifest.checksum == manifest.expected_checksum()
                and all(digest_file(folder / name) == sha for name, sha in manifest.files.items())
            )
        except (OSError, ValidationError):
            return None
        return cls(folder, manifest) if sound else None


@dataclass(frozen=True)
class Workspace:
    """What a stage function is handed besides its inputs."""

    folder: Path
    """Empty; what is written here becomes the artifact."""
    checkpoints: Path
    """Outlives a crash, and is removed on success. It may not exist yet."""
    progress: Progress = field(default=lambda done, total: None)
