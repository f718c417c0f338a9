"""Where the tables of a finished `resolve` run lie."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Resolved:
    sources: Mapping[str, Path]
    """The ingested tables, by source name."""
    known: Path
    """Holds `KnownPairs`."""
    linkage: Path
    clusters: Path
    """Holds `Clusters` and `RetiredIds`."""
