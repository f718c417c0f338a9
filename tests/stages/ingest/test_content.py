import bz2
import gzip
import io
import lzma
import zipfile

import pyarrow as pa
import pytest

from ea_dgl.common.errors import InputError
from ea_dgl.formats.content import MAX_BYTES, MIB
from ea_dgl.formats.text import MAX_LINE

TRIPLE = b"<urn:a> <urn:p> <urn:b> .\n"


def zipped(content):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("graph.nt", content)
    return packed.getvalue()


PACKERS = {
    "gz": gzip.compress,
    "BZ2": bz2.compress,
    "xz": lzma.compress,
    "zst": lambda content: pa.compress(content, "zstd", asbytes=True),
    "zip": zipped,
}


@pytest.mark.parametrize("ending", PACKERS)
def test_compressed(read, ending):
    packed = PACKERS[ending](TRIPLE)
    assert read(packed, f"graph.nt.{ending}").triples == {("urn:a", "urn:p", "urn:b")}
    with pytest.raises(InputError, match="cannot be unpacked"):
        read(packed[:-9], f"graph.nt.{ending}")


@pytest.mark.parametrize("ending", ["gz", "BZ2", "zst"])
def test_a_bomb_is_refused_long_before_its_end(read, ending):
    bomb = PACKERS[ending](b"a" * MIB) * 10_000
    with pytest.raises(InputError, match="compression bombs"):
        read(bomb, f"graph.tsv.{ending}")


def test_size_limit(read, tmp_path):
    with (tmp_path / "huge.tsv").open("wb") as file:
        file.truncate(MAX_BYTES + 1)
    with pytest.raises(InputError, match="larger than the limit of 256 GiB"):
        read(tmp_path / "huge.tsv")


@pytest.mark.parametrize("name", ["graph.tsv", "graph.nt"])
def test_line_limit(read, name):
    with pytest.raises(InputError, match="line 3: the line is longer than the limit"):
        read("\n\n" + "a" * (MAX_LINE + 1), name)
