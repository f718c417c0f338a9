"""A file that is read in many blocks, with its rows on disk, gives the same as when read whole."""

import csv
import gzip
import io
import json
import random
import subprocess
import sys

import polars as pl
import pytest

from ea_dgl.common import memory
from ea_dgl.common.errors import InputError
from ea_dgl.formats import content
from ea_dgl.formats.layouts import values
from ea_dgl.formats.streams import buckets, scratch
from ea_dgl.formats.tables import json_tables
from ea_dgl.formats.terms import RDF, RDFS, SKOS
from ea_dgl.stages.ingest import naming, numbering

ROWS = 2400
XL = "http://www.w3.org/2008/05/skos-xl#"
DRAW = random.Random(0)
WORDS = ["".join(DRAW.choices("bdfgklmnprst", k=3)) + "a" * (1 + n % 4) for n in range(ROWS)]
NAMES = [f"{word.title()} {WORDS[-n].title()}" for n, word in enumerate(WORDS)]
OTHERS = [DRAW.randrange(ROWS) for _ in range(ROWS)]


@pytest.fixture
def in_blocks(monkeypatch):
    def shrink():
        monkeypatch.setattr(scratch, "BLOCK", 8191)
        for module in (content, json_tables):
            monkeypatch.setattr(module, "PREVIEW", 4096)
        # Of the 256 buckets, so that few pieces are written.
        original = buckets.bucket_of
        for module in (buckets, numbering):
            monkeypatch.setattr(module, "bucket_of", lambda hashes: original(hashes) & 0xE0)
        monkeypatch.setattr(values, "_SAMPLE", 500)

    return shrink


def table(rows, **dialect):
    text = io.StringIO()
    csv.writer(text, **dialect).writerows(rows)
    return text.getvalue()


def people():
    notes = ["", "one, two", 'the "best"', "first line\r\nsecond, line\n\nlast"]
    rows = [
        [f"p{n}", NAMES[n], notes[n % 4 if n > 900 else n % 3], f"p{OTHERS[n]}", n % 50]
        for n in range(ROWS)
    ]
    rows[2000][0], rows[2100][1], rows[1500] = "p7", "Zoë Müller-Lüdenscheid", ["# a remark"]
    header = ["id", "name", "note", "manager_id", "age"]
    return table([["Our staff"], [], header, *rows, header, [], ["Total", "", "", "", 9]])


def turtle():
    lines = ["@prefix : <http://e.org/> ."]
    for n in range(600):
        lines.append(
            f":{WORDS[n]}_{WORDS[-n]} a :Kind{n % 3} ; :knows :e{OTHERS[n]} ;\n"
            f'  :home [ :no "{n}" ] ;\n'
            f'  <{XL}prefLabel> :l{n} ; :says """a <b c>\n@x_y\n""" .\n'
            f':l{n} <{XL}literalForm> "{NAMES[n]}"@en .'
        )
    return "\n".join([*lines, ':last :knows <http://e.org/odd one> ; :says "hi"@en_GB .'])


def triples():
    lines = [
        line
        for n in range(500)
        for line in (
            f"<http://e.org/{WORDS[n]}> <http://e.org/knows> <http://e.org/{WORDS[OTHERS[n]]}> .",
            f"<http://e.org/{WORDS[n]}>\t<{RDF}type> <http://e.org/Kind{n % 3}>.",
            f'<http://e.org/{WORDS[n]}> <{RDFS}label> "{NAMES[n]} é{n % 2}"@en .' * (n % 3 > 0),
            f'_:b{n % 40} <{SKOS}note> "{n}" .',
        )
    ]
    return "\n".join([*lines, *lines[:9], "<http://e.org/a b> <http://e.org/knows> _:b1 ."])


def records():
    rows = [{"id": f"r{n}", "fullName": NAMES[n], "tags": WORDS[n]} for n in range(ROWS)]
    rows[-5] |= {"tags": ["one", "two"], "late": {"key": 1}}
    return "".join(json.dumps(row) + "\n" for row in rows)


def parquet():
    packed = io.BytesIO()
    tags = [WORDS[n : n + n % 3] for n in range(ROWS)]
    pl.DataFrame({"name": NAMES, "tags": tags}).write_parquet(packed, row_group_size=700)
    return packed.getvalue()


def edges():
    rows = [(WORDS[n], "knows", WORDS[OTHERS[n]]) for n in range(ROWS)]
    rows += [(WORDS[n], "born", 1900 + n % 90) for n in range(ROWS)]
    return table(rows, delimiter="\t")


def related():
    towns = [("id", "name"), *((n, NAMES[n]) for n in range(ROWS))]
    persons = [("id", "name", "town_id"), *((n, NAMES[-n], OTHERS[n] + 9) for n in range(ROWS))]
    return {"towns.csv": table(towns), "persons.csv": table(persons)}


SOURCES = {
    "records": (lambda: {"a.csv": people()}, {}),
    "a late accent": (lambda: {"a.csv": people().encode("cp1252")}, {"names": False}),
    "UTF-16": (lambda: {"a.tsv": edges().encode("utf-16")}, {}),
    "Turtle": (lambda: {"a.ttl": turtle()}, {}),
    "N-Triples": (lambda: {"a.nt.gz": gzip.compress(triples().encode())}, {"types": ("Kind1",)}),
    "JSON Lines": (lambda: {"a.jsonl": records()}, {}),
    "Parquet": (lambda: {"a.parquet": parquet()}, {}),
    "foreign keys": (related, {"types": ("persons",)}),
}


@pytest.mark.parametrize("kind", SOURCES)
def test_blocks_give_the_same_bytes(read, in_blocks, monkeypatch, kind):
    make, options = SOURCES[kind]
    whole = read(make(), **options)
    in_blocks()
    written, original = [], scratch.Scratch.new_file
    monkeypatch.setattr(
        scratch.Scratch, "new_file", lambda self: written.append(1) or original(self)
    )
    streamed = read(make(), **options)
    assert len(written) > 2
    assert streamed.summary == whole.summary
    assert streamed.digests == whole.digests
    assert whole.summary["entities"] > 500


def test_what_late_rows_say_is_not_lost(read, in_blocks):
    in_blocks()
    graph = read(people().encode("cp1252"))
    assert graph.names["p2100"] == "Zoë Müller-Lüdenscheid"
    assert graph.names["p7#2"] == NAMES[2000]
    assert ("p2399", "note", "first line\nsecond, line\n\nlast") in graph.values
    assert ("p2399", "manager_id", f"p{OTHERS[2399]}") in graph.triples
    assert "as a footer" in graph.notices


@pytest.mark.parametrize(
    ("name", "line", "fault", "problem"),
    [
        ("a.csv", 'e{},"p, q",e1\n', b"e1,p,e2,e3\n", "expected 3 columns"),
        ("a.csv", "e{},é,e1\n", b"e1,\xe9,e2\n", "not UTF-8 text"),
        ("a.tsv", "e{}\tp\te1\r\n", b"\tp\te2\r\n", "the head is empty"),
        ("a.nt", "<urn:{}> <urn:p> <urn:a> .\n", b"<urn:a> <urn:p> .\n", "not valid N-Triples"),
        ("a.ttl", "<urn:{}> <urn:p> 1 .\n", b"<urn:a> <urn:p> no:such .\n", "not valid Turtle"),
        ("a.jsonl", '{{"id": "e{}", "a": 1}}\n', b'{"id": }\n', "not valid JSON"),
    ],
)
def test_a_late_fault_has_its_line(read, in_blocks, name, line, fault, problem):
    in_blocks()
    lines = "".join(map(line.format, range(2000))).encode()
    with pytest.raises(InputError, match=f"{name}, line 2001: {problem}"):
        read(lines + fault + lines, name)


def test_ids_with_one_hash_stay_apart(read, monkeypatch):
    chain = {(f"e{n}", "p", f"e{n + 1}") for n in range(50)}
    original = numbering.entity_hashes
    monkeypatch.setattr(numbering, "entity_hashes", lambda side, ids: original(side, ids) % 7)
    assert read(table(chain), "a.csv").triples == chain


def test_the_ids_of_a_large_graph_are_judged_in_runs(read, in_blocks, monkeypatch):
    ids = [f"http://e.org/{name.replace(' ', '_')}" for name in NAMES]
    text = table((own, "p", f"http://e.org/Item_{n}") for n, own in enumerate(ids))
    in_blocks()
    monkeypatch.setattr(naming, "_PEERS", 1000)
    items = {f"http://e.org/Item_{n}": None for n in range(ROWS)}
    assert read(text).names == dict(zip(ids, NAMES, strict=True)) | items


@pytest.mark.parametrize(
    ("line", "files"),
    [
        ("0::/job/step", {"job/memory.max": 900, "job/memory.current": 700}),
        (
            "4:memory:/job",
            {"memory/memory.limit_in_bytes": 900, "memory/memory.usage_in_bytes": 700},
        ),
    ],
)
def test_a_container_limits_the_free_memory(tmp_path, monkeypatch, line, files):
    for name, number in files.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(f"{number}\n")
        (tmp_path / name).with_name("memory.stat").write_text("file 50\ntotal_cache 50\n")
    (tmp_path / "cgroup").write_text(f"1:cpu:/\n{line}\n")
    monkeypatch.setattr(memory, "_PROCESS", tmp_path / "cgroup")
    monkeypatch.setattr(memory, "_GROUPS", tmp_path)
    assert memory.free_memory() == 250


@pytest.mark.skipif(sys.platform != "linux", reason="macOS does not enforce this limit")
def test_lack_of_memory_is_a_message(tmp_path):
    for name in ("a", "b"):
        (tmp_path / f"{name}.tsv").write_text(f"{name}1\tp\t{name}2\n" * 2_000_000)
    script = """
import resource, psutil
import ea_dgl.stages.ingest.stage
from ea_dgl.cli.app import main
from ea_dgl.formats import text
def limited(self, *given, start=text.Text.__init__):
    start(self, *given)
    limit = psutil.Process().memory_info().data + 100 * 2**20
    resource.setrlimit(resource.RLIMIT_DATA, (limit, resource.RLIM_INFINITY))
text.Text.__init__ = limited
main()
"""
    command = [sys.executable, "-c", script, "align", "a.tsv", "b.tsv"]
    run = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert run.returncode == 1
    assert "Error: Not enough memory: to read the left graph, the next step needs" in run.stderr
    assert "Traceback" not in run.stderr
