"""Two tables that describe one made-up set of things, with the faults of real tables.

The columns, the look-alikes and each source's habits are all drawn at random, so different random
seeds give quite different tasks: people, products, papers or places.
"""

from dataclasses import dataclass
from pathlib import Path
from random import Random
from typing import Self

import polars as pl

from ea_dgl.datasets.synthetic.columns import Column, draw_columns
from ea_dgl.datasets.synthetic.habits import Habits

Record = list[str]


@dataclass(frozen=True)
class TablePair:
    """Two tables with an `id` column, and their links."""

    left: pl.DataFrame
    right: pl.DataFrame
    seeds: pl.DataFrame
    gold: pl.DataFrame
    """The links that are no seeds, and the records that have no partner."""

    @classmethod
    def split(
        cls, left: pl.DataFrame, right: pl.DataFrame, links: pl.DataFrame, seeds: int, easy: bool
    ) -> Self:
        """The seeds are the first links or, if `easy`, those whose records share most words, as
        an exact join would find them."""
        ranked = links.drop_nulls()
        if easy:
            text = pl.concat_str(pl.exclude("id"), separator=" ", ignore_nulls=True)
            words = text.str.to_lowercase().str.extract_all(r"\w+")
            for side, table in (("left", left), ("right", right)):
                worded = table.select(pl.col("id").alias(side), words.alias(f"{side}_words"))
                ranked = ranked.join(worded, on=side, maintain_order="left")
            ends = pl.col("left_words").list
            share = (
                ends.set_intersection("right_words").list.len()
                / ends.set_union("right_words").list.len()
            )
            ranked = ranked.sort(share, descending=True, maintain_order=True).select(
                "left", "right"
            )
        given = ranked.filter(
            pl.col("left").is_first_distinct(), pl.col("right").is_first_distinct()
        ).head(seeds)
        is_used = (
            pl.col(side).is_in(given[side].implode()).fill_null(False) for side in given.columns
        )
        return cls(left, right, given, links.remove(pl.any_horizontal(is_used)))

    def tables(self) -> dict[str, pl.DataFrame]:
        """Those that have rows, under the names of a job's options."""
        return {name: table for name, table in vars(self).items() if len(table)}

    def write(self, folder: Path) -> dict[str, Path]:
        folder.mkdir(parents=True, exist_ok=True)
        for name, table in self.tables().items():
            table.write_csv(folder / f"{name}.csv")
        return {name: folder / f"{name}.csv" for name in self.tables()}


def generate_records(
    entities: int = 1000,
    *,
    overlap: float = 0.8,
    noise: float = 0.5,
    duplicates: float = 0,
    seeds: int = 0,
    easy_seeds: bool = False,
    random_seed: int = 0,
) -> TablePair:
    """`entities` records a side, of which the share `overlap` have a partner.

    With a `noise` of 0 partners are equal, and at 1 they only resemble each other. The share
    `duplicates` of the right records stand twice.
    """
    rng = Random(random_seed)
    shared = round(entities * overlap)
    columns = draw_columns(2 * entities - shared, rng)
    look_alikes, reach = rng.choice([0, 0.05, 0.15, 0.3, 0.5, 0.7]), rng.uniform(0.3, 0.9)
    things = draw_things(2 * entities - shared, columns, look_alikes, reach, rng)
    rng.shuffle(things)
    members = [list(range(entities)), [*range(shared), *range(entities, len(things))]]
    members[1] += rng.sample(members[1], round(entities * duplicates))
    tables, ends = [], []
    for side, chosen in zip(("left", "right"), members, strict=True):
        habits = Habits(columns, noise * rng.random() ** (side == "left"), rng)
        ids = [
            f"{side[0].upper()}{number}" for number in rng.sample(range(len(chosen)), len(chosen))
        ]
        rows = [{"id": id_} | habits.write(things[at]) for id_, at in zip(ids, chosen, strict=True)]
        table = pl.DataFrame(
            rows, dict.fromkeys(["id", *(column.name for column in columns)], pl.String)
        )
        tables.append(table.select(column for column in table if column.count()).sort("id"))
        ends.append(pl.DataFrame({side: ids, "thing": chosen}))
    links = ends[0].join(ends[1], on="thing", how="full").select("left", "right").sort(pl.all())
    links = links.sample(fraction=1, shuffle=True, seed=random_seed)
    return TablePair.split(tables[0], tables[1], links, seeds, easy_seeds)


def draw_things(
    count: int, columns: list[Column], look_alikes: float, reach: float, rng: Random
) -> list[Record]:
    """That share are look-alikes of another thing: a sequel, a sibling, a product's other model.
    Each differs in one telling column, and in about the share `reach` of the others."""
    telling = [at for at, column in enumerate(columns) if column.identifies]
    things: dict[tuple[str, ...], None] = {}
    listed: list[Record] = []
    while len(listed) < count:
        record = [column.draw() for column in columns]
        if listed and rng.random() < look_alikes:
            model, differing = rng.choice(listed), rng.choice(telling)
            for at, column in enumerate(columns):
                changes = at == differing or rng.random() < (reach if at in telling else reach / 2)
                record[at] = column.vary(model[at]) if changes else model[at]
        if tuple(record) not in things:
            things[tuple(record)] = None
            listed.append(record)
    return listed
