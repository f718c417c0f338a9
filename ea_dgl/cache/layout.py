"""What lies in `artifacts/STAGE/` for one key.

KEY.ea-dgl          says that this key's files are ours; its date is their last use
KEY.lock            held by the run that builds
KEY, KEY-2, ...     the artifact, and what reruns gave if that differed; the last one counts
NAME.partial        a build in progress, or a killed one
NAME.checkpoints    what that build resumes from
NAME.shared         the arrays that it shares with the workers of a cluster
"""

import re
import shutil
from dataclasses import dataclass
from pathlib import Path

ARTIFACTS = "artifacts"
MARKER = ".ea-dgl"
LOCK = ".lock"
PARTIAL = ".partial"
CHECKPOINTS = ".checkpoints"
SHARED = ".shared"
_NAME = re.compile(rf"([0-9a-f]{{32}})(?:-([1-9][0-9]*))?(\{PARTIAL}|\{CHECKPOINTS}|\{SHARED})?")


@dataclass(frozen=True)
class FolderName:
    key: str
    number: int = 1
    ending: str = ""

    @classmethod
    def parse(cls, name: str) -> "FolderName | None":
        found = _NAME.fullmatch(name)
        return cls(found[1], int(found[2] or 1), found[3] or "") if found else None

    def __str__(self) -> str:
        return self.key + (f"-{self.number}" if self.number > 1 else "") + self.ending


def last_number(stage_folder: Path, key: str) -> int:
    """The number of the key's result that counts."""
    names = (FolderName.parse(path.name) for path in stage_folder.glob(f"{key}-*"))
    return max((name.number for name in names if name and not name.ending), default=1)


def remove(path: Path) -> None:
    """Whatever is there, without following a link."""
    if path.is_dir() and not path.is_symlink():
        shutil.rmtree(path, ignore_errors=True)
    else:
        path.unlink(missing_ok=True)
