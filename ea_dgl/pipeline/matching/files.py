"""Writes what `match` found, all at once or not at all."""

from pathlib import Path
from tempfile import TemporaryDirectory

import polars as pl

from ea_dgl.common.digests import digest_folder
from ea_dgl.common.errors import InputError
from ea_dgl.data_contracts import Contract
from ea_dgl.formats.spreadsheet import write_csv
from ea_dgl.pipeline.disk import writing_to
from ea_dgl.pipeline.output import check_output_folder
from ea_dgl.pipeline.record import RECORD_FILE
from ea_dgl.results.publish.folder import OutputFolder
from ea_dgl.results.publish.listing import Listing, listed_files

_LISTING = "match.json"


def check_match_folder(out: Path) -> None:
    check_output_folder(out.absolute())
    if (out / RECORD_FILE).exists():
        raise InputError("this holds a run's own result. Give another folder with --out.", out)


def write_matches(
    matches: pl.DataFrame, contract: type[Contract], out: Path, inputs: list[Path]
) -> None:
    """A file in the way is kept under another name, unless an earlier `match` wrote it."""
    with writing_to(out), OutputFolder(out) as folder, TemporaryDirectory(prefix="ea-dgl-") as name:
        scratch = Path(name)
        contract.write(matches, scratch)
        contract.path(scratch).rename(scratch / "matches.parquet")
        write_csv(matches, scratch / "matches.csv")
        listing = Listing(files=digest_folder(scratch)).model_dump_json(indent=1).encode()
        files: dict[str, Path | bytes] = {path.name: path for path in scratch.iterdir()}
        folder.replace(files | {_LISTING: listing}, listed_files(out / _LISTING), inputs)
