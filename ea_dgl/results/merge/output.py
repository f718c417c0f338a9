"""Writes the merged files, all at once or not at all."""

from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from pydantic import BaseModel, ValidationError

from ea_dgl.common.digests import digest_folder
from ea_dgl.data_contracts.merged import (
    MergedAttributes,
    MergedEntities,
    MergedLinks,
    MergedTriples,
)
from ea_dgl.formats.spreadsheet import write_csv
from ea_dgl.results.merge.fuse import Fused
from ea_dgl.results.merge.ntriples import write_ntriples
from ea_dgl.results.publish.folder import OutputFolder

RECORD_FILE = "merge.json"


class MergeRecord(BaseModel):
    format_version: int = 1
    files: dict[str, str]
    """The SHA-256 of each, by which the next merge tells its own files from the user's."""


def write_merged(fused: Fused, out: Path, *, as_rdf: bool = False) -> list[str]:
    """The names of the files written."""
    with OutputFolder(out) as folder, TemporaryDirectory(prefix="ea-dgl-") as name:
        scratch = Path(name)
        MergedLinks.write(fused.links, scratch)
        write_csv(fused.links, scratch / "links.csv")
        MergedEntities.write(fused.entities.drop("own"), scratch)
        if as_rdf:
            write_ntriples(fused, scratch / "graph.nt")
        else:
            MergedTriples.write(fused.triples, scratch)
            MergedAttributes.write(fused.attributes, scratch)
        record = MergeRecord(files=digest_folder(scratch))
        (scratch / RECORD_FILE).write_text(record.model_dump_json(indent=1), "utf-8")
        earlier: dict[str, str | None] = {}
        with suppress(OSError, ValidationError):
            before = MergeRecord.model_validate_json((out / RECORD_FILE).read_bytes())
            earlier = {**before.files, RECORD_FILE: None}
        folder.replace({path.name: path for path in scratch.iterdir()}, earlier)
    return list(record.files)
