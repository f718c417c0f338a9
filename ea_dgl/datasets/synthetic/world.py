"""A made-up world of places, firms and works, from which two imperfect graphs are drawn."""

from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from ea_dgl.common.arrays import Ints

# Each entity type: its share of the world, and the words that its names end in.
ENTITY_TYPES = {
    "country": (0.01, ["Republic", "Kingdom", "Islands"]),
    "town": (0.25, ["Bridge", "Harbour", "Falls", "Heath", "Cross", "Springs"]),
    "river": (0.08, ["River", "Creek", "Water"]),
    "firm": (0.21, ["Mills", "Press", "Foundry", "Studios", "Shipping"]),
    "work": (0.45, ["Symphony", "Chronicle", "Atlas", "Suite", "Almanac", "Ballad"]),
}
# Head type, tail type, the left and the right graph's word for it, and triples per head.
RELATIONS = [
    ("town", "country", "country", "locatedIn", 1.0),
    ("town", "town", "twinnedWith", "sisterCity", 1.5),
    ("town", "river", "river", "liesOn", 0.8),
    ("river", "river", "flowsInto", "tributaryOf", 0.8),
    ("river", "town", "source", "risesNear", 1.0),
    ("firm", "town", "headquarters", "basedIn", 1.0),
    ("firm", "firm", "supplier", "buysFrom", 2.0),
    ("firm", "country", "market", "sellsIn", 1.0),
    ("work", "firm", "publisher", "issuedBy", 1.0),
    ("work", "town", "setIn", "setting", 1.5),
    ("work", "work", "cites", "refersTo", 1.5),
    ("work", "country", "origin", "madeIn", 0.7),
]
SYLLABLES = [
    start + vowel + end
    for start in "b br c d f g h k l m n p r s st t v w".split()  # noqa: SIM905
    for vowel in "aeiou"
    for end in ["", "l", "n", "r", "s"]
]


@dataclass(frozen=True)
class World:
    names: pl.Series
    years: Ints
    triples: Ints
    """Shape (triples, 3). The middle column is a row of `RELATIONS`."""

    def with_namesakes(self, share: float, rng: np.random.Generator) -> "World":
        """This share of the entities take the name of another of their type, and half of those
        its year too. Most names that are shared have two or three bearers, and a few have many."""
        size = len(self.names)
        # Entities of one type stand together, so the first of each block of them is a model.
        block = 2 ** rng.geometric(0.4, size).clip(max=10)
        model = np.where(
            rng.random(size) < share, np.arange(size) // block * block, np.arange(size)
        )
        years = np.where(rng.random(size) < 0.5, self.years[model], self.years)
        return replace(self, names=self.names.gather(model), years=years)


def make_world(size: int, triples_per_entity: float, rng: np.random.Generator) -> World:
    counts = [max(2, round(share * size)) for share, _ in ENTITY_TYPES.values()]
    counts[-1] += size - sum(counts)
    members = dict(
        zip(ENTITY_TYPES, np.split(np.arange(size), np.cumsum(counts)[:-1]), strict=True)
    )
    usual = sum(ENTITY_TYPES[head][0] * rate for head, *_, rate in RELATIONS)
    triples = []
    for relation, (head, tail, *_, rate) in enumerate(RELATIONS):
        count = round(len(members[head]) * rate * triples_per_entity / usual)
        heads = np.resize(rng.permutation(members[head]), count)
        # Cubing a uniform draw gives a power law; the sixth power, a few giant hubs.
        popularity = rng.random(count) ** (6 if tail == "country" else 3)
        tails = members[tail][(popularity * len(members[tail])).astype(np.int64)]
        triples.append(np.stack([heads, np.full(count, relation), tails], axis=1))
    endings = pl.concat(
        [_draw(words, len(members[name]), rng) for name, (_, words) in ENTITY_TYPES.items()]
    )
    names = (_words(size, rng) + " " + endings).str.to_titlecase()
    return World(names, rng.integers(1500, 2020, size), np.concatenate(triples))


def _draw(choices: list[str], count: int, rng: np.random.Generator) -> pl.Series:
    return pl.Series(choices).gather(rng.integers(len(choices), size=count))


def _words(count: int, rng: np.random.Generator) -> pl.Series:
    third = _draw(SYLLABLES + [""] * (len(SYLLABLES) // 2), count, rng)
    return _draw(SYLLABLES, count, rng) + _draw(SYLLABLES, count, rng) + third
