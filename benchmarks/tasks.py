"""Blind tasks from the public benchmark folders: opaque ids, shuffled rows, names only if asked."""

from dataclasses import dataclass
from pathlib import Path
from urllib.parse import unquote

import numpy as np
import polars as pl

from ea_dgl.common.settings import SIDES
from ea_dgl.datasets.synthetic.pair import GeneratedPair
from ea_dgl.datasets.synthetic.records import TablePair


@dataclass(frozen=True)
class Task:
    folder: str
    seeds: float = 0.3
    names: str | None = None
    """`translated` into English, or `original`, from the URIs."""
    unmatched: float = 0
    """The share of the links whose left end is removed, and as many whose right end is."""
    easy_seeds: bool = False
    """Take the seeds from the links whose names are equal, as an exact join would."""


@dataclass(frozen=True)
class TableTask:
    folder: str
    """Under tables/: left.csv and right.csv with an `id`, and gold.tsv."""
    keep: float = 1
    """The share of the links that stay. Of each other link, one end is removed."""
    seeds: int = 0
    easy_seeds: bool = False


EN_FR = "openea/EN_FR_15K_V1"
TABLES = [
    *("abt-buy", "amazon-google", "dblp-acm", "dblp-acm-dirty", "febrl"),
    *("fodors-zagats", "geo", "imdb-dbpedia", "music", "tmdb-tvdb"),
]
TASKS: dict[str, Task | TableTask] = {
    "zh": Task("dbp15k/zh_en"),
    "fr": Task("dbp15k/fr_en"),
    "sparse": Task("srprs/en_fr"),
    "en-fr": Task(EN_FR, seeds=0.2),
    "d-w": Task("openea/D_W_15K_V1", seeds=0.2),
    "few-seeds": Task("dbp15k/zh_en", seeds=0.01),
    "large": Task("contea/fr_en"),
    "names": Task("dbp15k/zh_en", names="translated"),
    "no-seeds": Task("dbp15k/zh_en", seeds=0, names="translated"),
    "other-script": Task("dbp15k/zh_en", seeds=0, names="original"),
    "unmatched": Task(EN_FR, seeds=0.2, names="original", unmatched=0.2),
    "unmatched-no-seeds": Task(EN_FR, seeds=0, names="original", unmatched=0.2),
    "easy-zh": Task("dbp15k/zh_en", names="translated", easy_seeds=True),
    "easy-srprs": Task("srprs/en_fr", names="original", easy_seeds=True),
    "thin-names": Task(EN_FR, seeds=0, names="original", unmatched=0.49),
    "half-structure": Task("dbp15k/zh_en", seeds=0.1, unmatched=0.33),
    "thin-structure": Task("dbp15k/fr_en", seeds=0.5, unmatched=0.475),
    **{name: TableTask(name) for name in TABLES},
    **{
        f"thin-{name}": TableTask(name, keep=0.15)
        for name in ("abt-buy", "dblp-acm", "febrl", "geo", "music")
    },
    "seeded-imdb-dbpedia": TableTask("imdb-dbpedia", seeds=500),
    "easy-abt-buy": TableTask("abt-buy", seeds=200, easy_seeds=True),
}


def make_task(data: Path, task: Task | TableTask, split: int = 0) -> GeneratedPair | TablePair:
    return _tables(data, task, split) if isinstance(task, TableTask) else _graphs(data, task, split)


def _tables(data: Path, task: TableTask, split: int) -> TablePair:
    folder, rng = data / "tables" / task.folder, np.random.default_rng(split)
    links = pl.read_csv(
        folder / "gold.tsv", separator="\t", has_header=False, new_columns=SIDES, infer_schema=False
    )
    links = links.sample(fraction=1, shuffle=True, seed=split)
    whole = links.drop_nulls()
    cut = whole.filter(rng.random(len(whole)) > task.keep)
    tables = []
    for at, side in enumerate(SIDES):
        gone = cut[side].gather_every(2, offset=at).implode()
        tables.append(
            pl.read_csv(folder / f"{side}.csv", infer_schema=False).remove(pl.col("id").is_in(gone))
        )
        links = links.with_columns(pl.when(~pl.col(side).is_in(gone)).then(side))
    links = links.filter(pl.any_horizontal(pl.all().is_not_null()))
    return TablePair.split(*tables, links, task.seeds, task.easy_seeds)


def _graphs(data: Path, task: Task, split: int) -> GeneratedPair:
    folder, rng = data / task.folder, np.random.default_rng(split)
    links = _read(folder, ["ent_links", "ref_ent_ids"], "left", "right")
    links = links.sample(fraction=1, shuffle=True, seed=split)
    cut = int(len(links) * task.unmatched)
    tables = {}
    for number, side in enumerate(["left", "right"], 1):
        files = [f"rel_triples_{number}", f"triples_{number}"]
        removed = links[side].slice((number - 1) * cut, cut).implode()
        triples = _read(folder, files, "head", "relation", "tail").filter(
            ~pl.col("head").is_in(removed), ~pl.col("tail").is_in(removed)
        )
        ids = pl.concat([triples["head"], triples["tail"]]).unique().sort()
        opaque = side[0].upper() + pl.Series(rng.permutation(len(ids))).cast(pl.String)

        def hide(*columns: str, ids: pl.Series = ids, opaque: pl.Series = opaque) -> pl.Expr:
            return pl.col(*columns).replace_strict(ids, opaque, default=None)

        relation = side[0] + pl.col("relation").rank("dense").cast(pl.String)
        triples = triples.with_columns(hide("head", "tail"), relation=relation)
        tables[side] = triples[rng.permutation(len(triples))]
        names = _names(folder, number, ids, task.names)
        tables[f"{side}_attributes"] = names.select(
            hide("entity"), attribute=pl.lit("name"), value="name"
        ).drop_nulls()
        links = links.with_columns(hide(side))
    links = links.filter(pl.any_horizontal(pl.all().is_not_null()))
    allowed = links.drop_nulls()
    if task.easy_seeds:
        for side in SIDES:
            named = tables[f"{side}_attributes"].select(
                pl.col("entity").alias(side),
                pl.col("value").str.to_lowercase().alias(f"{side}_name"),
            )
            allowed = allowed.join(named, on=side, maintain_order="left")
        allowed = allowed.filter(pl.col("left_name") == pl.col("right_name")).select(SIDES)
    seeds = allowed.head(int(len(links.drop_nulls()) * task.seeds))
    return GeneratedPair(**tables, seeds=seeds, gold=links.join(seeds, on="left", how="anti"))


def _read(folder: Path, files: list[str], *columns: str) -> pl.DataFrame:
    path = next(folder / name for name in files if (folder / name).exists())
    options = {"separator": "\t", "has_header": False, "quote_char": None, "infer_schema": False}
    return pl.read_csv(path, **options, new_columns=columns).drop_nulls()


def _names(folder: Path, number: int, ids: pl.Series, kind: str | None) -> pl.DataFrame:
    if kind == "translated":
        return _read(folder, [f"ent_names_{number}"], "entity", "name")
    uris = pl.DataFrame({"entity": ids, "name": ids})
    if not kind:
        return uris.clear()
    if (folder / f"ent_ids_{number}").exists():
        uris = _read(folder, [f"ent_ids_{number}"], "entity", "name")
    endings = uris["name"].str.replace(r"^.*?/resource/", "").str.replace_all("_", " ")
    return uris.with_columns(name=pl.Series(map(unquote, endings)))
