"""Databases and sets of tables: rows become entities, and keys become edges."""

import sqlite3
import sys
from contextlib import closing

import duckdb
import pytest

from ea_dgl.common.errors import InputError
from ea_dgl.formats.databases import dump

SCHEMA = """
CREATE TABLE venues (id INTEGER PRIMARY KEY, name TEXT, code TEXT UNIQUE);
CREATE TABLE authors (id INTEGER PRIMARY KEY, name TEXT);
CREATE TABLE papers (
    id INTEGER PRIMARY KEY, title TEXT, pages REAL, scan BLOB,
    shown_at TEXT REFERENCES VENUES (code)
);
CREATE TABLE wrote (
    a INTEGER REFERENCES authors (id), b INTEGER REFERENCES papers (id), place INTEGER,
    PRIMARY KEY (a, b)
);
CREATE TABLE emails (who INTEGER REFERENCES authors (id), email TEXT);
CREATE VIEW titles AS SELECT id, title FROM papers;
INSERT INTO venues VALUES (1, 'Very Large Data', 'vld');
INSERT INTO authors VALUES (1, 'Ada Byron'), (2, 'Alan Turing');
INSERT INTO papers VALUES (1, 'On Notes', 12.0, NULL, 'vld'), (2, 'On Numbers', NULL, NULL, NULL);
INSERT INTO wrote VALUES (1, 1, 1), (2, 1, 2), (2, 2, 1);
INSERT INTO emails VALUES (1, 'a@x'), (1, 'b@x');
"""


def make(path, script=SCHEMA):
    if path.suffix == ".duckdb":
        with duckdb.connect(path) as connection:
            connection.execute(script)
    else:
        with closing(sqlite3.connect(path)) as connection:
            connection.executescript(script)
    return path


@pytest.mark.parametrize("name", ["library.sqlite", "library.duckdb"])
def test_declared_keys_are_used_as_they_are(read, tmp_path, name):
    graph = read(make(tmp_path / name))
    assert graph.triples == {
        ("papers:1", "papers.shown_at", "venues:1"),
        ("authors:1", "wrote", "papers:1"),
        ("authors:2", "wrote", "papers:1"),
        ("authors:2", "wrote", "papers:2"),
    }
    assert len(graph.names) == 5
    assert {("papers:1", "pages", "12"), ("authors:1", "email", "b@x")} < graph.values
    assert "Binary columns were not read: scan" in graph.notices
    assert "Columns of wrote that were not read: place" in graph.notices
    picked = read(tmp_path / name, types=("Papers",))
    assert picked.linkable == {"1", "2"}
    assert ("authors:2", "wrote", "2") in picked.triples
    assert read(tmp_path / name, options={"only": "titles"}).names == {
        "1": "On Notes",
        "2": "On Numbers",
    }
    lone = read(tmp_path / name, types=("authors",), options={"only": "authors"})
    assert (lone.linkable, lone.summary["missing_types"]) == ({"1", "2"}, [])
    with pytest.raises(InputError, match=r"no table 'x'\. Its tables: authors, emails"):
        read(tmp_path / name, options={"only": "x"})
    assert [path.name for path in tmp_path.iterdir()] == [name]


def test_keys_of_several_columns_and_rows_that_are_missing(read, tmp_path):
    script = """
    CREATE TABLE rooms (house, nr, name, PRIMARY KEY (house, nr));
    CREATE TABLE guests (id PRIMARY KEY, name, h, n, FOREIGN KEY (h, n) REFERENCES rooms);
    INSERT INTO rooms VALUES ('a', 1, 'Blue');
    INSERT INTO guests VALUES (1, 'Al', 'a', 1), (2, 'Bo', 'b', 1);"""
    graph = read(make(tmp_path / "inn.db", script))
    assert ("guests:1", "guests.h+n", "rooms:a|1") in graph.triples
    assert "refers to rows that rooms does not have (1)" in graph.notices


def test_changes_that_stand_only_in_the_write_ahead_log_are_read(read, tmp_path):
    with closing(sqlite3.connect(make(tmp_path / "live.db"))) as writer:
        writer.executescript("PRAGMA journal_mode = WAL; INSERT INTO authors VALUES (3, 'Cy Ng');")
        assert read(tmp_path / "live.db").names["authors:3"] == "Cy Ng"


def test_limits_and_drivers(read, tmp_path, monkeypatch):
    monkeypatch.setattr(dump, "MAX_VALUES", 10)
    for name in ("a.db", "a.duckdb"):
        with pytest.raises(InputError, match="limit of 10 values"):
            read(make(tmp_path / name))
    with pytest.raises(InputError, match="not a SQLite database"):
        read((tmp_path / "a.db").read_bytes()[:200], "cut.db")
    monkeypatch.setitem(sys.modules, "duckdb", None)
    with pytest.raises(InputError, match=r"pip install 'ea-dgl\[duckdb\]'"):
        read(tmp_path / "a.duckdb")


FILES = {
    "companies.csv": "id,name\n1,Acme Ltd\n2,Zenith Inc\n",
    "people.csv": "id,name,company_id,rank\n1,Ada Byron,2,1\n2,Al Turing,2,2\n",
    "towns.csv": "id,name\n1,Oslo\n2,Rome\n",
    "lived.csv": "personID,town\n1,1\n1,2\n2,1\n",
}


def test_foreign_keys_of_files_are_found_from_headings_and_data(read):
    graph = read(FILES)
    assert graph.triples == {
        ("people:1", "people.company_id", "companies:2"),
        ("people:2", "people.company_id", "companies:2"),
        ("people:1", "lived", "towns:1"),
        ("people:1", "lived", "towns:2"),
        ("people:2", "lived", "towns:1"),
    }
    assert ("people:2", "rank", "2") in graph.values


def test_a_key_that_fits_several_tables_must_be_named(read):
    files = FILES | {"lived.csv": FILES["lived.csv"].replace("personID,town", "who,where")}
    with pytest.raises(InputError, match=r"'who' could refer to .*left\.lived\.references=who:"):
        read(files)
    options = {"tables": {"lived": {"references": "who:people,where:towns"}}}
    assert read(files, options=options).triples == read(FILES).triples
    with pytest.raises(InputError, match="names the table 'livd'"):
        read(files, options={"tables": {"livd": {"id": "row"}}})


def test_a_place_in_a_list_is_no_foreign_key(read):
    files = FILES | {"lived.csv": "personID,town,place\n1,1,1\n1,2,2\n2,1,1\n"}
    assert read(files).triples == read(FILES).triples


def test_nodes_and_edges_keep_their_own_ids(read):
    files = {"nodes.csv": "code,label\nOSL,Oslo\nROM,Rome\n", "edges.csv": "from,to\nOSL,ROM\n"}
    assert read(files).names == {"OSL": "Oslo", "ROM": "Rome"}
