"""Two graphs that describe one world differently, with the links between them."""

from dataclasses import dataclass, fields
from pathlib import Path

import numpy as np
import polars as pl

from ea_dgl.common.errors import InputError
from ea_dgl.datasets.synthetic.world import RELATIONS, World, make_world

SMALLEST = 20


@dataclass(frozen=True)
class GeneratedPair:
    """The tables of one job, under the names of its options."""

    left: pl.DataFrame
    right: pl.DataFrame
    left_attributes: pl.DataFrame
    right_attributes: pl.DataFrame
    seeds: pl.DataFrame
    gold: pl.DataFrame
    """The links that are no seeds, and the entities that have no partner."""

    def tables(self) -> dict[str, pl.DataFrame]:
        return {field.name: getattr(self, field.name) for field in fields(self)}

    def write(self, folder: Path) -> dict[str, Path]:
        """Save the tables that have rows as TSV files."""
        folder.mkdir(parents=True, exist_ok=True)
        paths = {}
        for name, table in self.tables().items():
            if len(table):
                paths[name] = folder / f"{name}.tsv"
                table.write_csv(paths[name], separator="\t", include_header=False)
        return paths


def generate_pair(
    entities: int = 2000,
    *,
    triples_per_entity: float = 4,
    missing_edges: float = 0.2,
    typos: float = 0.3,
    named: float = 0.9,
    namesakes: float = 0,
    unmatched: float = 0.1,
    seed_share: float = 0.2,
    random_seed: int = 0,
) -> GeneratedPair:
    """About `entities` entities a side, with opaque ids.

    Each graph lacks the share `missing_edges` of the triples, gives a name and a year for the
    share `named` of its entities, and has no partner for the share `unmatched`. The right graph
    misspells the share `typos` of its names. The share `namesakes` bear another entity's name.
    """
    if entities < SMALLEST:
        raise InputError(f"A generated graph needs at least {SMALLEST} entities.")
    rng = np.random.default_rng(random_seed)
    extra = round(entities * unmatched)
    size = entities + extra
    surviving = (1 - missing_edges) * entities / size
    world = make_world(size, triples_per_entity / surviving, rng)
    if namesakes:
        world = world.with_namesakes(namesakes, rng)
    absent = np.split(rng.permutation(size)[: 2 * extra], 2)
    sides = []
    for side, (prefix, typo_share) in enumerate([("L", 0.0), ("R", typos)]):
        ids = (prefix + pl.Series(rng.permutation(size)).cast(pl.String)).scatter(
            absent[side], None
        )
        triples = _triples(world, ids, side, missing_edges, rng)
        attributes = _attributes(world, ids, side, named, typo_share, rng)
        present = pl.concat([triples["head"], triples["tail"], attributes["entity"]])
        sides.append((triples, attributes, ids.set(~ids.is_in(present.implode()), None)))
    (left, left_attributes, left_ids), (right, right_attributes, right_ids) = sides
    links = pl.DataFrame({"left": left_ids, "right": right_ids})[rng.permutation(size)]
    links = links.filter(pl.any_horizontal(pl.all().is_not_null()))
    matched = links.drop_nulls()
    seeds = matched.head(round(len(matched) * seed_share))
    gold = links.join(seeds, on="left", how="anti", maintain_order="left")
    return GeneratedPair(left, right, left_attributes, right_attributes, seeds, gold)


def generate_hard_pair(entities: int, random_seed: int = 0) -> GeneratedPair:
    """With five triples an entity, and about as hard as real graphs with names."""
    return generate_pair(
        entities,
        triples_per_entity=5,
        missing_edges=0.4,
        typos=0.5,
        named=0.7,
        namesakes=0.5,
        unmatched=1 / 3,
        random_seed=random_seed,
    )


def _triples(
    world: World, ids: pl.Series, side: int, missing: float, rng: np.random.Generator
) -> pl.DataFrame:
    kept = rng.permutation(len(world.triples))[round(missing * len(world.triples)) :]
    heads, relations, tails = world.triples[kept].T
    words = pl.Series([relation[2 + side] for relation in RELATIONS])
    return (
        pl.DataFrame({"head": ids[heads], "relation": words[relations], "tail": ids[tails]})
        .filter(pl.col("head") != pl.col("tail"))
        .unique(maintain_order=True)
    )


def _attributes(
    world: World, ids: pl.Series, side: int, named: float, typos: float, rng: np.random.Generator
) -> pl.DataFrame:
    size = len(ids)
    name, at = pl.col("name"), pl.lit(pl.Series(rng.integers(1, 5, size)))
    # One letter dropped, doubled or changed.
    inserted = pl.lit(pl.Series(["", "e", "a", "ll", "y"]).gather(rng.integers(5, size=size)))
    misspelt = name.str.head(at) + inserted + name.str.slice(at + 1)
    values = pl.DataFrame({"entity": ids, "name": world.names, "year": world.years}).select(
        "entity",
        pl.when(pl.Series(rng.random(size) < typos))
        .then(misspelt)
        .otherwise(name)
        .alias(["name", "label"][side]),
        pl.col("year").cast(pl.String).alias(["since", "firstRecorded"][side]),
    )
    described = values.filter(pl.Series(rng.random(size) < named)).drop_nulls()
    return described.unpivot(index="entity", variable_name="attribute")
