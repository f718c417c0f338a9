"""`match` and `--previous`, each against a run from nothing on the same data.

    python benchmarks/updates.py DATA match [TASK ...] [--splits N]
    python benchmarks/updates.py DATA nights [TASK ...] [--nights N] [--share S]
    python benchmarks/updates.py DATA speed RECORDS

DATA holds the folders that tasks.py names. A number in place of a task is a generated pair of
graphs with that many entities a side, and `records-N` is one of tables. For `match`, a task
such as `sources/geo` is a folder of tables to resolve, with their true `clusters.tsv`.
"""

import os
import subprocess
import sys
import time
from argparse import ArgumentParser
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import polars as pl
from people import generate_people
from tasks import TASKS, make_task

import ea_dgl
from ea_dgl.common.order import fixed_hash
from ea_dgl.common.settings import SIDES
from ea_dgl.datasets.synthetic.pair import generate_pair
from ea_dgl.datasets.synthetic.records import generate_records
from ea_dgl.evaluation.metrics import matching_metrics
from ea_dgl.pipeline.job import STAGE_NAMES, make_job
from ea_dgl.pipeline.run import Run

Tables = dict[str, pl.DataFrame]
HELD_BACK = 300
SURE = 0.9
ABSENT = 0.02
"""The share of the entities, and of the triples, that is missing on any one night."""
ENDS = ("id", "entity", "head", "tail")


def tables_of(data: Path, name: str) -> Tables:
    if name.isdigit():
        return generate_pair(int(name), triples_per_entity=5).tables()
    if name.startswith("records-"):
        return generate_records(int(name.removeprefix("records-")), overlap=0.7).tables()
    return {
        option: table
        for option, table in make_task(data, TASKS[name]).tables().items()
        if len(table)
    }


def ids_in(table: pl.DataFrame) -> pl.Series:
    return pl.concat(table[end] for end in ENDS if end in table.columns).unique().sort()


def mentions(table: pl.DataFrame, ids: pl.Series) -> pl.Expr:
    return pl.any_horizontal(
        pl.col(end).is_in(ids.implode()) for end in ENDS if end in table.columns
    )


def train(tables: Tables, out: Path, previous: Path | None = None) -> tuple[ea_dgl.Result, float]:
    """The result, and the CPU seconds of its `train` stage."""
    paths = {option: out.parent / f"{option}.parquet" for option in tables if option != "gold"}
    for option, path in paths.items():
        tables[option].write_parquet(path)
    options = {"out": out, "previous": previous, "cache": out.parent / "cache", "max_loss": 1}
    seconds = {}
    with Run(make_job(paths | options)) as run:
        for stage in STAGE_NAMES[:-2]:
            start = time.process_time()
            run.perform(stage)
            seconds[stage] = time.process_time() - start
        run.finish()
    return ea_dgl.load(out), seconds["train"]


def f1(matches: pl.DataFrame, gold: pl.DataFrame) -> float:
    return matching_metrics(matches, gold)["f1"]


def held_back(tables: Tables, splits: int, scratch: Path) -> list[str]:
    """F1 on left entities that the run has not seen, and the full run's on the same ones."""
    full, gold, figures = train(tables, scratch / "full")[0], tables["gold"], []
    ids = ids_in(tables["left"])
    ids = ids.filter(~ids.is_in(tables["seeds"]["left"].implode())) if "seeds" in tables else ids
    for split in range(splits):
        new = ids.sample(min(HELD_BACK, len(ids) // 3), seed=split)
        own = {name: tables[name] for name in ("left", "left_attributes") if name in tables}
        rest = {name: table.remove(mentions(table, new)) for name, table in own.items()}
        rows, *values = (table.filter(mentions(table, new)) for table in own.values())
        result = train(tables | rest, scratch / f"split-{split}")[0]
        found = result.match(rows, attributes=values[0] if values else None)
        is_new = pl.col("left").is_in(new.implode())
        pairs = (table.filter(is_new) for table in (found, full.matches))
        figures.append([f1(table, gold.filter(is_new)) for table in pairs])
    matched, whole = np.transpose(figures)
    return [f"{matched.mean():.3f}", f"{whole.mean():.3f}", f"{(matched - whole).min():+.3f}"]


def held_back_members(folder: Path, scratch: Path) -> list[str]:
    """The same for `resolve`, over the pairs of a held-back entity and one that stayed."""
    sources = {path.stem: pl.read_csv(path, infer_schema=False) for path in folder.glob("*.csv")}
    schema = dict.fromkeys(["source", "id", "cluster"], pl.String)
    gold = pl.read_csv(folder / "clusters.tsv", separator="\t", has_header=False, schema=schema)
    name = min(sources)
    new = sources[name].sample(min(HELD_BACK, len(sources[name]) // 4), seed=0)
    rest = sources | {name: sources[name].join(new, on="id", how="anti", maintain_order="left")}
    full, before = (ea_dgl.resolve(own, cache=scratch, progress=False) for own in (sources, rest))
    is_new = (pl.col("source") == name) & pl.col("id").is_in(new["id"].implode())

    def pairs(joining: pl.DataFrame, members: pl.DataFrame) -> set[tuple[str, ...]]:
        found = joining.select("cluster", new="id").join(members.remove(is_new), on="cluster")
        return set(found.select("new", "source", "id").rows())

    true = pairs(gold.filter(is_new), gold)
    found = (
        pairs(before.match(new), before.clusters),
        pairs(full.clusters.filter(is_new), full.clusters),
    )
    matched, whole = (2 * len(own & true) / (len(own) + len(true)) for own in found)
    return [f"{matched:.3f}", f"{whole:.3f}", f"{matched - whole:+.3f}"]


def as_of(tables: Tables, night: int, share: float) -> Tables:
    """Each night adds, removes or edits this `share` of each side's rows or triples."""

    def is_absent(keys: pl.Series, salt: int, step: float) -> pl.Series:
        return (fixed_hash(keys, salt) / 2.0**64 - night * step) % 1 < ABSENT

    tonight = dict(tables)
    for side in SIDES:
        table, ids = tables[side], ids_in(tables[side])
        if "head" in table.columns:
            # Half of it is whole entities, and an entity takes the triples at both ends with it.
            gone = ids.filter(is_absent(ids, 7, share / 8))
            keys = table.select(pl.concat_str(pl.all(), separator=" ")).to_series()
            table = table.remove(is_absent(keys, 8, share / 4))
        else:
            gone, column = ids.filter(is_absent(ids, 7, share / 3)), table.columns[1]
            edited = pl.when(is_absent(table["id"], 8, share / 6)).then(pl.col(column).str.head(-2))
            table = table.with_columns(pl.coalesce(edited, column))
        tonight[side] = table.remove(mentions(table, gone))
        present = ids_in(tonight[side])
        if (values := tables.get(f"{side}_attributes")) is not None:
            tonight[f"{side}_attributes"] = values.filter(mentions(values, present))
        is_there = pl.col(side).is_in(present.implode())
        tonight["gold"] = tonight["gold"].with_columns(pl.when(is_there).then(side))
        if "seeds" in tables:
            tonight["seeds"] = tonight["seeds"].filter(is_there)
    return tonight


def flipped(before: ea_dgl.Result, after: ea_dgl.Result) -> float:
    """The share of the sure links that is gone, of those whose ends are both still there."""
    there = [pl.col(side).is_in(after.entities(side)["id"].implode()) for side in SIDES]
    sure = before.matches.filter(pl.col("score") >= SURE, *there)
    return len(sure.join(after.links, on=SIDES, how="anti")) / max(len(sure), 1)


def nights(tables: Tables, count: int, share: float, scratch: Path) -> list[str]:
    out, warm = scratch / "nightly", []
    last = train(as_of(tables, 0, share), out)[0]
    for night in range(1, count + 1):
        tonight = as_of(tables, night, share)
        before, (last, seconds) = last, train(tonight, out, out)
        if "rescored" in (said := last.record.summaries["model"]):
            warm.append(
                (said["rescored"] / len(last.entities("left")), seconds, flipped(before, last))
            )
    cold, seconds = train(tonight, scratch / "cold")
    rescored, times, flips = np.transpose(warm)
    return [
        f"{len(warm)} of {count}",
        f"{np.mean(rescored):.0%}",
        f"{np.median(times):.2f} s",
        f"{np.median(times) / seconds:.2f}",
        *(f"{f1(result.matches, tonight['gold']):.4f}" for result in (last, cold)),
        *(f"{figure:.2%}" for figure in (np.mean(flips), flipped(cold, last))),
    ]


def speed(records: int, scratch: Path) -> None:
    """Against so many people. Only the right side's size matters, so the left is kept small."""
    people, person = generate_people(round(1.3 * records))
    people = (
        people.drop("address", "phone").with_row_index("id").with_columns(person=pl.Series(person))
    )
    right = people.filter(pl.col("person").is_first_distinct()).head(records)
    left = people.join(right, on="id", how="anti").unique(
        "person", keep="first", maintain_order=True
    )
    left = left.sample(min(len(left), 20_000), shuffle=True, seed=0)
    new, old = left.head(HELD_BACK).drop("person"), left[HELD_BACK:].drop("person")
    train({"left": old, "right": right.drop("person")}, scratch / "out")
    new.head(1).write_csv(scratch / "new.csv")
    command = [sys.executable, "-m", "ea_dgl", "match", scratch / "out", scratch / "new.csv"]
    for title in ("The first command, which indexes", "A later command"):
        start = os.times()
        subprocess.run(command, check=True, capture_output=True)
        _, _, user, system, wall = np.subtract(os.times(), start)
        print(f"{title}: {wall:.1f} s, and {user + system:.1f} s of CPU", flush=True)
    result, times = ea_dgl.load(scratch / "out"), []
    for row in new.iter_slices(1):
        start = time.perf_counter(), time.process_time()
        result.match(row)
        times.append(np.subtract((time.perf_counter(), time.process_time()), start))
    print("One row in Python: {:.1f} ms, and {:.1f} ms of CPU".format(*1000 * np.median(times, 0)))
    gold = left.head(HELD_BACK).join(right, on="person", how="left")
    gold = gold.select(left="id", right="id_right").cast(pl.String)
    print(f"F1 on {HELD_BACK} rows: {f1(result.match(new), gold):.3f}")


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("what", choices=["match", "nights", "speed"])
    parser.add_argument("tasks", nargs="+")
    parser.add_argument("--splits", type=int, default=3)
    parser.add_argument("--nights", type=int, default=30)
    parser.add_argument("--share", type=float, default=0.01)
    options = parser.parse_args()
    titles = {
        "match": ["F1 of match", "F1 of the full run", "Worst split"],
        "nights": [
            "Warm nights",
            "Rescored",
            "Training",
            "Of cold",
            "F1",
            "Cold F1",
            "Flips a night",
            "Against cold",
        ],
    }.get(options.what)
    if titles:
        print("| Task |", " | ".join(titles), "|\n|---|" + "--:|" * len(titles))
    for name in options.tasks:
        with TemporaryDirectory() as folder:
            if not titles:
                speed(int(name), Path(folder))
                continue
            if name.startswith("sources/"):
                cells = held_back_members(options.data / name, Path(folder))
            elif options.what == "match":
                cells = held_back(tables_of(options.data, name), options.splits, Path(folder))
            else:
                tables = tables_of(options.data, name)
                cells = nights(tables, options.nights, options.share, Path(folder))
        print("|", " | ".join([name, *cells]), "|", flush=True)


if __name__ == "__main__":
    main()
