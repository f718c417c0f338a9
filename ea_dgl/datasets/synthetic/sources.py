"""Tables in which one made-up thing may stand several times, within a table and across tables."""

from dataclasses import dataclass, replace
from pathlib import Path
from random import Random

import polars as pl

from ea_dgl.datasets.synthetic.columns import Column, draw_columns
from ea_dgl.datasets.synthetic.habits import Habits
from ea_dgl.datasets.synthetic.records import Record, draw_things


@dataclass(frozen=True)
class Sources:
    tables: dict[str, pl.DataFrame]
    """By name. Each has an `id` column."""
    gold: pl.DataFrame
    """The `source`, `id` and `cluster` of every record."""

    def write(self, folder: Path) -> list[Path]:
        """Gives the tables' files. The gold goes into gold.csv."""
        folder.mkdir(parents=True, exist_ok=True)
        for name, table in (self.tables | {"gold": self.gold}).items():
            table.write_csv(folder / f"{name}.csv")
        return [folder / f"{name}.csv" for name in self.tables]


def generate_sources(
    sources: int = 3,
    entities: int = 1000,
    *,
    coverage: float = 0.7,
    duplicates: float = 0,
    copies: float = 1,
    look_alikes: float = 0.15,
    noise: float = 0.3,
    random_seed: int = 0,
) -> Sources:
    """Each source describes `entities` things, which are the share `coverage` of all things.

    The share `duplicates` of them stand in it again, `copies` more times on average.
    """
    rng = Random(random_seed)
    count = round(entities / coverage)
    columns = draw_columns(count, rng)
    if rng.random() < 0.3:
        more = [column for column in draw_columns(count, rng)[1:] if column.kind != "prose"]
        columns += [replace(own, name=f"column{at}") for at, own in enumerate(more, len(columns))]
    # The sizes of a product, or the issues of a series, differ in one plain column.
    plain = [replace(own, identifies=own.kind != "prose") for own in columns]
    telling = plain if rng.random() < 0.35 else columns
    things = draw_things(count, telling, look_alikes, rng.uniform(0.1, 1), rng)
    if look_alikes and rng.random() < 0.4:
        things = _with_series(things, columns, rng)
    tables, gold = {}, []
    for number in range(sources):
        chosen = rng.sample(range(count), entities)
        repeated = [
            thing
            for thing in chosen[: round(entities * duplicates)]
            for _ in range(round(1 + (copies - 1) * rng.expovariate(1)))
        ]
        rows = _written(things, chosen, repeated, columns, noise, rng)
        ids = [f"r{place}" for place in rng.sample(range(len(rows)), len(rows))]
        table = pl.DataFrame(rows, dict.fromkeys((column.name for column in columns), pl.String))
        table = table.select(pl.Series("id", ids), *(own for own in table if own.count()))
        name = f"source{number + 1}"
        tables[name] = table.sort("id")
        gold.append(pl.DataFrame({"source": name, "id": ids, "cluster": chosen + repeated}))
    return Sources(tables, pl.concat(gold).sort("source", "id"))


def _with_series(things: list[Record], columns: list[Column], rng: Random) -> list[Record]:
    """A few of the things give way to the many issues of some others."""
    kinds = ("category", "date", "code", "number")
    counting = [at for at, column in enumerate(columns) if column.kind in kinds]
    if not counting:
        return things
    at, issues = rng.choice(counting), []
    for model in things[: round(len(things) * 0.02 * rng.random() ** 2) + 1]:
        values = (columns[at].draw() for _ in range(rng.randint(1, 15)))
        issues += [[*model[:at], value, *model[at + 1 :]] for value in values]
    distinct = list(map(list, dict.fromkeys(map(tuple, issues + things))))
    return distinct[: len(things)]


def _written(
    things: list[Record],
    chosen: list[int],
    repeated: list[int],
    columns: list[Column],
    noise: float,
    rng: Random,
) -> list[dict[str, str]]:
    """Copies come about in three ways, and a source has one of them."""
    own = Habits(columns, noise, rng)
    way = rng.choice(["entered again", "mistyped", "imported"]) if repeated else "entered again"
    if way == "entered again":
        return [own.write(things[thing]) for thing in chosen + repeated]
    if way == "imported":
        habits = [own, *(Habits(columns, noise, rng) for _ in range(rng.randint(1, 4)))]
        mixed = habits[: rng.choice([1, len(habits)])]
        firsts = [rng.choice(mixed).write(things[thing]) for thing in chosen]
        return firsts + [rng.choice(habits[1:]).write(things[thing]) for thing in repeated]
    own, faults = Habits(columns, noise * rng.random() ** 3, rng), 0.5 + 3 * noise * rng.random()
    rows = {thing: own.write(things[thing]) for thing in chosen}
    return [*rows.values(), *(own.mistyped(rows[thing], faults) for thing in repeated)]
