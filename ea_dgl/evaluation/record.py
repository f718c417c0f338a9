"""`analysis.json`. It loads no large library, so that a cached benchmark cell stays quick."""

from pathlib import Path
from typing import Self

from pydantic import BaseModel

ANALYSIS_FILE = "analysis.json"
CANDIDATES = 10
"""Each test entity's best partners, among which all is computed."""


class Place(BaseModel):
    """The model's scores of each left entity's nth best partner."""

    mean: float
    lower_quartile: float
    median: float
    upper_quartile: float


class AddedLinks(BaseModel):
    step: int
    links: int
    precision: float | None
    """None if the gold knows neither end of any."""
    recall: float


class Analysis(BaseModel):
    format_version: int = 1
    top_five: list[Place]
    hubness: dict[str, float]
    """Shares of the right entities, by how many left entities have them as their best partner."""
    directions: dict[str, dict[str, float]]
    """Hits@k by the model's own scores."""
    decoders: dict[str, float]
    """Hits@1."""
    added_links: list[AddedLinks]
    found: str
    """One bit per test link, in their stored order and in base64: whether it is a match."""

    @property
    def gains(self) -> dict[str, float]:
        return {name: hits - self.decoders["greedy"] for name, hits in self.decoders.items()}

    def write(self, folder: Path) -> None:
        (folder / ANALYSIS_FILE).write_text(self.model_dump_json(indent=1) + "\n", "utf-8")

    @classmethod
    def read(cls, folder: Path) -> Self | None:
        path = folder / ANALYSIS_FILE
        return cls.model_validate_json(path.read_bytes()) if path.is_file() else None
