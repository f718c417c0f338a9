"""Writes the merged files, all at once or not at all."""

from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from pydantic import BaseModel, ValidationError

from ea_dgl.common.digests import digest_folder
from ea_dgl.results.publish.folder import OutputFolder

RECORD_FILE = "merge.json"


class MergeRecord(BaseModel):
    format_version: int = 1
    files: dict[str, str]
    """The SHA-256 of each, by which the next merge tells its own files from the user's."""


def write_all_or_nothing(fill: Callable[[Path], None], out: Path) -> list[str]:
    """`fill` writes the files into an empty folder. Gives their names."""
    with OutputFolder(out) as folder, TemporaryDirectory(prefix="ea-dgl-") as name:
        scratch = Path(name)
        fill(scratch)
        record = MergeRecord(files=digest_folder(scratch))
        (scratch / RECORD_FILE).write_text(record.model_dump_json(indent=1), "utf-8")
        earlier: dict[str, str | None] = {}
        with suppress(OSError, ValidationError):
            before = MergeRecord.model_validate_json((out / RECORD_FILE).read_bytes())
            earlier = {**before.files, RECORD_FILE: None}
        folder.replace({path.name: path for path in scratch.iterdir()}, earlier)
    return list(record.files)
