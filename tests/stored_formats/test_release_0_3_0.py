"""An output folder of release 0.3.0 still matches new rows. Never make the archive again.

It holds `generate_records(40, overlap=0.8, noise=0.3, random_seed=3)`, with the first five left
rows in new.csv, and what `align` made of the rest, without its report and its cache.
"""

import tarfile
from pathlib import Path

import polars as pl
import pytest

import ea_dgl

pytestmark = pytest.mark.slow


def unpack(name, folder):
    with tarfile.open(Path(__file__).with_name(name)) as archive:
        archive.extractall(folder, filter="data")
    record = folder / "out" / "run.json"
    record.write_text(record.read_text().replace("@ROOT@", str(folder)))
    return ea_dgl.load(folder / "out")


def test_it_matches_new_rows(tmp_path):
    found = unpack("release-0.3.0.tar.xz", tmp_path).match(tmp_path / "new.csv")
    new = pl.read_csv(tmp_path / "new.csv").select(left="id")
    gold = pl.read_csv(tmp_path / "gold.csv").drop_nulls().join(new, on="left")
    assert len(gold) > 2
    assert sorted(found.select("left", "right").rows()) == sorted(gold.rows())


def test_a_folder_of_0_2_0_says_what_to_do(tmp_path):
    with pytest.raises(ea_dgl.InputError, match="Run `ea-dgl align` on its inputs again"):
        unpack("version-1.tar.xz", tmp_path).match({"id": ["a"], "name": ["Someone"]})
