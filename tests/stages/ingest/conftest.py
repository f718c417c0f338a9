from dataclasses import dataclass
from itertools import count
from pathlib import Path

import pytest

from ea_dgl.cache.artifact import Workspace
from ea_dgl.common.digests import digest_folder
from ea_dgl.data_contracts import AttributeNames, Attributes, Entities, Relations, Triples
from ea_dgl.formats.graph_files import GraphFiles
from ea_dgl.formats.input_files import ReadOptions
from ea_dgl.formats.settings import IngestSettings
from ea_dgl.pipeline.fetch import input_files
from ea_dgl.stages.ingest.stage import ingest


@dataclass
class Ingested:
    """An artifact's tables, in the user's ids."""

    folder: Path
    summary: dict

    @property
    def digests(self):
        return digest_folder(self.folder)

    @property
    def reading(self):
        return self.summary["readings"]["left"]

    @property
    def notices(self):
        return " ".join(self.summary["notices"])

    @property
    def names(self):
        return dict(Entities.read(self.folder).select("id", "name").rows())

    @property
    def linkable(self):
        return set(Entities.read(self.folder).filter("linkable")["id"])

    @property
    def triples(self):
        ids, relations = list(self.names), Relations.read(self.folder)["id"]
        return {(ids[h], relations[r], ids[t]) for h, r, t in Triples.read(self.folder).rows()}

    @property
    def attributes(self):
        ids, kinds = list(self.names), AttributeNames.read(self.folder)["id"]
        return {(ids[e], kinds[a], *rest) for e, a, *rest in Attributes.read(self.folder).rows()}

    @property
    def values(self):
        return {row[:3] for row in self.attributes}


@pytest.fixture(scope="session")
def read(tmp_path_factory):
    """Ingests a graph given as text, bytes or a path, or as several of them by file name."""
    root, numbers = tmp_path_factory.mktemp("ingest"), count()

    def saved(content, path):
        if isinstance(content, str | bytes):
            path.write_bytes(content.encode() if isinstance(content, str) else content)
            return path
        return content

    def run(
        content, name="graph.csv", attributes=None, types=(), options=None, side="left", **settings
    ):
        folder = root / str(next(numbers))
        (folder / "out").mkdir(parents=True)
        several = content if isinstance(content, dict) else {name: content}
        paths = [saved(own, folder / name) for name, own in several.items()]
        files = GraphFiles(
            triples=input_files(side, paths, ReadOptions(**options or {}), folder),
            attributes=saved(attributes, folder / "values.csv"),
            types=types,
        )
        work = Workspace(folder / "out", folder)
        return Ingested(work.folder, ingest(work, side, files, IngestSettings(**settings)))

    return run
