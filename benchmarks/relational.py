"""Accuracy on databases whose two sides have different schemas.

    python benchmarks/relational.py [DBLP_ACM_FOLDER]

The folder has `left.csv`, `right.csv` and `gold.tsv`, with the columns id, title, authors, venue
and year. Each side is split into papers, authors and venues. The namesakes are generated: each
name is shared by four people, who differ only in the papers that they wrote.
"""

import argparse
import sqlite3
from contextlib import closing
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

import polars as pl

import ea_dgl

SCHEMAS = {
    "left": """
        CREATE TABLE venues (id INTEGER PRIMARY KEY, name TEXT);
        CREATE TABLE authors (id INTEGER PRIMARY KEY, name TEXT);
        CREATE TABLE papers (id TEXT PRIMARY KEY, title TEXT, year INT,
            venue INT REFERENCES venues);
        CREATE TABLE wrote (author INT REFERENCES authors, paper TEXT REFERENCES papers);""",
    "right": """
        CREATE TABLE outlet (outlet_no INTEGER PRIMARY KEY, caption TEXT);
        CREATE TABLE person (person_no INTEGER PRIMARY KEY, full_name TEXT);
        CREATE TABLE issue (issue_no INTEGER PRIMARY KEY, published INT, of INT REFERENCES outlet);
        CREATE TABLE article (ref TEXT PRIMARY KEY, headline TEXT, part_of INT REFERENCES issue);
        CREATE TABLE credit (nr INTEGER PRIMARY KEY, work TEXT REFERENCES article,
            who INT REFERENCES person);""",
}


def write_side(
    path: Path, side: str, papers: pl.DataFrame, names: dict[str, str]
) -> dict[str, int]:
    """`papers` has each one's authors as keys of `names`. Gives each author's number."""

    def numbers(items: object) -> dict:
        distinct = sorted(set(items), key=str)
        return {item: at for at, item in enumerate(Random(side).sample(distinct, len(distinct)))}

    venues, authors = numbers(papers["venue"]), numbers(names)
    issues = numbers(papers.select("year", "venue").rows())
    rows = papers.select("id", "title", "year", "venue", "authors").rows()
    credits = [(authors[author], id_) for id_, *_, own in rows for author in own or ()]
    tables = [
        [(number, name) for name, number in venues.items()],
        [(number, names[author]) for author, number in authors.items()],
    ]
    if side == "left":
        tables += [[(*row[:3], venues[row[3]]) for row in rows], credits]
    else:
        tables += [
            [(number, year, venues[venue]) for (year, venue), number in issues.items()],
            [(id_, title, issues[year, venue]) for id_, title, year, venue, _ in rows],
            [(at, id_, author) for at, (author, id_) in enumerate(credits)],
        ]
    with closing(sqlite3.connect(path)) as database, database:
        database.executescript(SCHEMAS[side])
        made = database.execute("SELECT name FROM sqlite_master WHERE type = 'table'").fetchall()
        for (name,), own in zip(made, tables, strict=True):
            database.executemany(f"INSERT INTO {name} VALUES ({','.join('?' * len(own[0]))})", own)
    return authors


def dblp_acm(source: Path, folder: Path) -> float:
    for side in SCHEMAS:
        papers = pl.read_csv(source / f"{side}.csv")
        papers = papers.with_columns(pl.col("authors").str.split(", "))
        names = papers["authors"].explode().drop_nulls()
        write_side(folder / f"{side}.db", side, papers, dict(zip(names, names, strict=True)))
    return f1(folder, source / "gold.tsv", ["papers", "article"])


def namesakes(folder: Path, people: int = 400) -> float:
    random = Random(0)

    def words(count: int) -> str:
        syllables = [start + end for start in "bdgklmnprst" for end in "aeiou"]
        return " ".join("".join(random.choices(syllables, k=3)).title() for _ in range(count))

    shared = [words(2) for _ in range(people // 4)]
    names = {f"a{number}": shared[number // 4] for number in range(people)}
    rows = [
        (
            words(4),
            1990 + number % 30,
            f"Venue {number % 7}",
            [f"a{number % people}", random.choice([*names])],
        )
        for number in range(2 * people)
    ]
    papers = pl.DataFrame(rows, ["title", "year", "venue", "authors"], orient="row")
    numbers = {}
    for side in SCHEMAS:
        # Each side lacks a tenth of the papers.
        own = papers.sample(fraction=0.9, shuffle=True, seed=len(side)).with_row_index("id")
        numbers[side] = write_side(folder / f"{side}.db", side, own, names)
    gold = pl.DataFrame({side: [own[key] for key in names] for side, own in numbers.items()})
    return f1(folder, gold, ["authors", "person"])


def f1(folder: Path, gold: Path | pl.DataFrame, types: list[str]) -> float:
    sides = folder / "left.db", folder / "right.db"
    result = ea_dgl.align(*sides, gold=gold, types=types, cache=folder / "cache", progress=False)
    return result.metrics["matches"]["f1"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("dblp_acm", type=Path, nargs="?")
    source = parser.parse_args().dblp_acm
    with TemporaryDirectory() as one, TemporaryDirectory() as other:
        print(f"Namesakes, F1 of people: {namesakes(Path(one)):.3f}", flush=True)
        if source:
            print(f"DBLP-ACM, F1 of papers: {dblp_acm(source, Path(other)):.3f}")


if __name__ == "__main__":
    main()
