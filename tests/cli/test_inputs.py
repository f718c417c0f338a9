"""`inspect`, `--read`, and the line that says how each input was read."""

import gzip
import json
import socket

import polars as pl
import pytest
import xlsxwriter
from typer.testing import CliRunner

import ea_dgl
from ea_dgl.cli.app import app
from ea_dgl.cli.options import parse_reading
from ea_dgl.formats.content import PREVIEW
from ea_dgl.pipeline.job import make_job
from ea_dgl.pipeline.rerun import rerun_job
from ea_dgl.pipeline.run import Run

PEOPLE = "nr;name;town\n1;Ada Byron;London\n2;Alan Turing;Leeds\n3;Cy Ng;Oslo\n"


def command(*arguments):
    return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False).output


def test_inspect_shows_the_reading_and_some_rows(tmp_path):
    (tmp_path / "a.csv").write_text(PEOPLE)
    assert command("inspect", tmp_path / "a.csv", "--read", "left.ignore=town").splitlines()[
        :2
    ] == [
        "Read a.csv as 3 records with the id 'nr' (semicolon-separated, a header, ignoring town).",
        "  1: name = Ada Byron",
    ]
    (tmp_path / "b.csv").write_text("a,b,match\nx1,y1,yes\nx1,y2,no\n")
    assert "1 link, 1 non-match" in command("inspect", "--links", tmp_path / "b.csv")


ROWS = range(PREVIEW // 10)
XML = '<r:RDF xmlns:r="http://www.w3.org/1999/02/22-rdf-syntax-ns#" xmlns="urn:">'
STARTS = {
    "a.csv.gz": ("id,name\n", "{0},Zoë {0}\n"),
    "a.json": ('{"rows": [', '{{"id": {0}, "name": "Zoë {0}", "in": {{"a": [1]}}}},'),
    "a.jsonl": ("", '{{"id": {0}, "name": "Zoë {0}"}}\n'),
    "a.jsonld": ('{"@graph": [', '{{"@id": "urn:{0}", "name": "Zoë {0}"}},'),
    "a.ttl": ("", '<urn:{0}> <urn:name> "Zoë {0}" ;\n <urn:p> """a.\nb""" .\n'),
    "a.rdf": (XML, '<A r:about="urn:{0}"><name>Zoë {0}</name></A>'),
}


@pytest.mark.parametrize("name", STARTS)
def test_inspect_reads_only_the_start(tmp_path, name):
    start, row = STARTS[name]
    content = (start + "".join(map(row.format, ROWS))).encode() + b"\0 a broken end"
    (tmp_path / name).write_bytes(gzip.compress(content, 1) if name.endswith(".gz") else content)
    said = command("inspect", tmp_path / name)
    assert "name = Zoë " in said
    assert "Counts cover at most" in said


def test_inspect_reads_only_the_first_rows_of_typed_files(tmp_path):
    table = pl.DataFrame({"id": ROWS, "name": [f"Zoë {row}" for row in ROWS]})
    table.write_parquet(tmp_path / "a.parquet")
    with xlsxwriter.Workbook(tmp_path / "a.xlsx") as book:
        table.head(9000).write_excel(book, column_formats={"id": "0"})
    for name in ("a.parquet", "a.xlsx"):
        first, *rest = command("inspect", tmp_path / name).splitlines()
        assert int(first.split()[3].replace(",", "")) < 9000
        assert "  0: name = Zoë 0" in rest


def test_read_options_add_to_those_of_a_run_file(tmp_path):
    (tmp_path / "job.yaml").write_text("left: [a, b]\nread: {left: {id: nr, separator: tab}}\n")
    given = ["id=x", "left.ignore=a", "left.ignore=b", "left.main.wrote.id=row"]
    job = make_job({"read": parse_reading(given, ["left", "right"])}, tmp_path / "job.yaml")
    assert job.left == [tmp_path / "a", tmp_path / "b"]
    assert job.model_dump(mode="json")["read"] == {
        "left": {
            "id": ["x"],
            "ignore": ["a", "b"],
            "separator": "\t",
            "tables": {"main.wrote": {"id": ["row"]}},
        },
        "right": {"id": ["x"]},
    }


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("read: {left: {seperator: tab}}", "Did you mean 'separator'"),
        ("read: {lfet: {id: a}}", "Unknown input 'lfet'"),
        ("read: {left: {encoding: nope}}", "no such encoding"),
        ("right: b\nread: {seeds: {header: true}}", "options for `seeds`, but no such file"),
        ("seeds: s\nseeds: t", "line 3: .*`seeds` is given twice"),
        ("right: ./a", "give it once to `ea-dgl resolve`"),
    ],
)
def test_bad_options(tmp_path, text, message):
    (tmp_path / "job.yaml").write_text(f"left: a\n{text}\n")
    with pytest.raises(ea_dgl.InputError, match=message):
        ea_dgl.align(config=tmp_path / "job.yaml")


def test_a_run_says_and_keeps_how_it_read_each_input(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(socket.socket, "connect", lambda *_: pytest.fail("It used the network."))
    files = {"a.csv": PEOPLE, "b.csv": PEOPLE, "s.csv": "1,1\n", "t.csv": "2,2\n"}
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    said = command("align", "a.csv", "b.csv", "--seeds", "s.csv", "--seeds", "t.csv")
    line = "3 records with the id 'nr' (semicolon-separated, a header)"
    assert f"Read a.csv (left) as {line}." in said
    assert "from 2 seeds" in said
    assert json.loads((tmp_path / "out/run.json").read_text())["summaries"]["left"]["readings"] == {
        "left": line
    }
    assert "Read s.csv, t.csv (seeds) as " in (tmp_path / "out/report.html").read_text()
    (tmp_path / "t.csv").unlink()
    with Run(rerun_job(tmp_path / "out", "split", {})) as run:
        run.perform("ingest")
        run.perform("split")
        assert run.artifacts["training"].summary["links"] == 2
    # Saved in another way, it is read again, and nothing is trained again.
    (tmp_path / "t.csv").write_text(files["t.csv"])
    (tmp_path / "a.csv").write_text(PEOPLE.replace(";", ","))
    result = ea_dgl.align("a.csv", "b.csv", seeds=["s.csv", "t.csv"], progress=False)
    assert "comma-separated" in result.readings[0]
    assert result.record.stages["train"].cached
