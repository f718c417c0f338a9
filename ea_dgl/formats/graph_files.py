"""The files that make up one graph."""

from pathlib import Path

from pydantic import BaseModel

from ea_dgl.formats.input_files import InputFiles


class BenchmarkFiles(BaseModel, frozen=True):
    """What a benchmark folder may hold besides its triples."""

    attributes: Path | None = None
    entity_iris: Path | None = None
    relation_iris: Path | None = None
    entity_names: Path | None = None
    attribute_lists: Path | None = None


class GraphFiles(BaseModel, frozen=True):
    triples: InputFiles
    attributes: InputFiles = ()
    benchmark: BenchmarkFiles | None = None
    types: tuple[str, ...] = ()
    """The classes whose members may be linked. Empty means all."""
