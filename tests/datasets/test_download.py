import hashlib
import io
import re
import tarfile
import threading
import zipfile
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, HTTPServer

import py7zr
import pytest
from typer.testing import CliRunner

from ea_dgl.cli.app import app
from ea_dgl.common.errors import InputError
from ea_dgl.datasets import unpack
from ea_dgl.datasets.catalogue import DATASETS, find_dataset
from ea_dgl.datasets.download import _checksum

PUBLISHED = dict(DATASETS)
OPENEA, DBP15K, SRPRS = "openea/D_W_15K_V1", "dbp15k/zh_en", "srprs/en_fr"


@pytest.fixture(scope="module")
def server():
    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            httpd.asked += 1
            self.send_response(200 if self.path == "/archive" else 404)
            self.send_header("Content-Length", str(len(httpd.content) + httpd.cut))
            self.end_headers()
            self.wfile.write(httpd.content)

        def log_message(self, *_):
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as httpd:
        threading.Thread(target=httpd.serve_forever, args=(0.01,)).start()
        httpd.address = f"http://127.0.0.1:{httpd.server_port}/archive"
        yield httpd
        httpd.shutdown()


@pytest.fixture(autouse=True)
def _only_loopback(server, monkeypatch, tmp_path):
    for name, dataset in PUBLISHED.items():
        archive = replace(dataset.archive, address=server.address)
        monkeypatch.setitem(DATASETS, name, replace(dataset, archive=archive))
    server.asked, server.cut, server.content = 0, 0, b""
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.chdir(tmp_path)


def contents(name):
    def text(file):
        if "triples" in file:
            return b"1\t5\t2\n2\t5\t3\n"
        return b"1\t1\n" if "train" in file or "sup" in file else b"2\t2\n"

    return {f"top/{tail}": text(file) for file, tail in DATASETS[name].files.items()}


def packed(name, files):
    buffer = io.BytesIO()
    if name == OPENEA:
        with zipfile.ZipFile(buffer, "w") as archive:
            for path, content in files.items():
                archive.writestr(path, content)
    elif name == SRPRS:
        with py7zr.SevenZipFile(buffer, "w", filters=[{"id": py7zr.FILTER_COPY}]) as archive:
            for path, content in files.items():
                archive.writestr(content, path)
    else:
        with tarfile.open(fileobj=buffer, mode="w:gz") as archive:
            for path, content in files.items():
                member = tarfile.TarInfo(path)
                if isinstance(content, str):
                    member.type, member.linkname, content = tarfile.SYMTYPE, content, b""
                member.size = len(content)
                archive.addfile(member, io.BytesIO(content))
    return buffer.getvalue()


@pytest.fixture
def publish(server):
    def publish(name, files=None):
        server.content = content = packed(name, files or contents(name))
        checksum = f"sha512:{hashlib.sha512(content).hexdigest()}"
        if name == SRPRS:
            checksum = "git:" + hashlib.sha1(b"blob %d\0%s" % (len(content), content)).hexdigest()
        archive = replace(DATASETS[name].archive, checksum=checksum)
        DATASETS[name] = replace(DATASETS[name], archive=archive)

    return publish


def command(*words):
    return CliRunner().invoke(app, ["dataset", *words], catch_exceptions=False).output


def download(name, *more):
    return command("download", name, "--archives", "kept", *more)


def written(folder):
    return {path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file()}


@pytest.mark.parametrize("name", [OPENEA, DBP15K, SRPRS])
def test_a_download_is_a_benchmark_folder_and_is_fetched_once(name, publish, server, tmp_path):
    publish(name, contents(name) | {"top/other": b"unwanted"})
    assert "Credit" in download(name.upper())
    assert written(tmp_path / name) == set(DATASETS[name].files)
    assert re.search(r"linked entities +2 +2\n.*\ntriples +2 +2", command("stats", name))
    download(name, "--out", "again")
    assert server.asked == 1
    with pytest.raises(InputError, match="not empty"):
        download(name)


@pytest.mark.parametrize("name", [OPENEA, SRPRS])
def test_an_archive_with_another_checksum_leaves_nothing(name, publish, server, tmp_path):
    publish(name)
    server.content += b"!"
    with pytest.raises(InputError, match="nothing was unpacked"):
        download(name)
    assert written(tmp_path) == set()


def test_a_broken_transfer_can_be_repeated(publish, server, tmp_path):
    publish(OPENEA)
    with pytest.raises(InputError, match=r"404.*--from"):
        download(OPENEA, "--from", f"{server.address}-gone")
    server.cut = 10
    with pytest.raises(InputError, match="Could not download"):
        download(OPENEA)
    assert written(tmp_path) == set()
    server.cut = 0
    download(OPENEA)
    assert "ent_links" in written(tmp_path / OPENEA)


@pytest.mark.parametrize("page", [b"", b"<html>Are you a robot?</html>"])
def test_a_page_in_place_of_the_archive_names_the_other_way(page, publish, server, tmp_path):
    publish(OPENEA)
    server.content = page
    with pytest.raises(InputError, match=r"Could not download .* is not the published .*--from"):
        download(OPENEA)
    assert written(tmp_path) == set()


@pytest.mark.parametrize("address", ["htp://127.0.0.1/archive", "http://[127.0.0.1/archive"])
def test_a_malformed_address_names_the_other_way(address):
    with pytest.raises(InputError, match=r"Could not download .*--from"):
        download(OPENEA, "--from", address)


def test_a_copy_on_disk_is_checked_too(publish, server, tmp_path):
    publish(DBP15K)
    (tmp_path / "copy").write_bytes(server.content)
    download(DBP15K, "--from", "copy")
    assert server.asked == 0
    assert "triples_1" in written(tmp_path / DBP15K)
    (tmp_path / "copy").write_bytes(b"<html>")
    with pytest.raises(InputError, match="is not the published"):
        download(DBP15K, "--from", "copy", "--out", "other")


@pytest.mark.parametrize("name", [OPENEA, DBP15K])
def test_paths_in_an_archive_never_reach_the_disk(name, publish, tmp_path):
    files = {f"../../{path}": content for path, content in contents(name).items()}
    publish(name, files | {str(tmp_path / "absolute"): b"x"})
    download(name, "--out", "a/b/c")
    expected = {f"a/b/c/{file}" for file in DATASETS[name].files}
    assert written(tmp_path) == expected | {f"kept/{DATASETS[name].archive.file_name}"}


def test_a_link_or_a_huge_file_is_refused(publish, tmp_path, monkeypatch):
    (tmp_path / "private").write_text("mine")
    publish(DBP15K, contents(DBP15K) | {"top/zh_en/0_3/triples_2": str(tmp_path / "private")})
    with pytest.raises(InputError, match="triples_2 in it, but found 0"):
        download(DBP15K)
    publish(OPENEA)
    monkeypatch.setattr(unpack, "LARGEST_FILE", 5)
    with pytest.raises(InputError, match="over the limit"):
        download(OPENEA)
    assert not (tmp_path / DBP15K).exists()
    assert not (tmp_path / OPENEA).exists()


def test_git_ids_are_gits_own(tmp_path):
    (tmp_path / "file").write_bytes(b"hello\n")
    found = _checksum(tmp_path / "file", DATASETS[SRPRS].archive)
    assert found == "git:ce013625030ba8dba906f756967f9e9ca394464a"


def test_the_catalogue():
    listing = command("list").split()
    for name, dataset in PUBLISHED.items():
        assert name in listing
        assert dataset.archive.address.startswith("https://")
        assert re.fullmatch(r"sha512:[0-9a-f]{128}|git:[0-9a-f]{40}", dataset.archive.checksum)
    assert find_dataset("en-fr-15k-v1") == "openea/EN_FR_15K_V1"
    with pytest.raises(InputError, match="Did you mean 'dbp15k/zh_en'"):
        find_dataset("dbp15k/zh_em")
