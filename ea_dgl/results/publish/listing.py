"""The record in an output folder by which the next run tells our files from the user's."""

from pathlib import Path

from pydantic import BaseModel, ValidationError


class Listing(BaseModel):
    format_version: int = 1
    files: dict[str, str]
    """The SHA-256 of each other file."""


def listed_files(record: Path) -> dict[str, str | None]:
    """As `OutputFolder.replace` takes the earlier files. Without a readable record, none."""
    try:
        return {**Listing.model_validate_json(record.read_bytes()).files, record.name: None}
    except (OSError, ValidationError):
        return {}
