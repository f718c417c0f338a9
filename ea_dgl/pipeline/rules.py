"""What an output folder asks of every run that publishes in it."""

from pathlib import Path
from typing import Self

from pydantic import BaseModel, ValidationError

from ea_dgl.common.errors import InputError
from ea_dgl.pipeline.history import entries
from ea_dgl.results.publish.folder import OWN_FOLDER, OutputFolder

DEFAULT_MAX_LOSS = 0.1
_RULES_FILE = Path(OWN_FOLDER, "rules.json")


class Rules(BaseModel, frozen=True):
    format_version: int = 1
    max_loss: float | None = None
    """That of the schedule which publishes here, if there is one."""
    keep_results: int | None = None
    """The user's limit on the history."""

    @classmethod
    def read(cls, out: Path) -> Self:
        try:
            return cls.model_validate_json((out / _RULES_FILE).read_bytes())
        except FileNotFoundError:
            # Before this file existed, only schedules kept a history.
            return cls(max_loss=DEFAULT_MAX_LOSS if entries(out) else None)
        except ValidationError:
            raise InputError("damaged. Delete it, and run again.", out / _RULES_FILE) from None

    def write(self, folder: OutputFolder) -> None:
        if not (folder.path / _RULES_FILE).exists() or self != self.read(folder.path):
            folder.put(_RULES_FILE, self.model_dump_json(indent=1).encode())
