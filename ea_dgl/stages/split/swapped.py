"""Refuses seeds whose columns are swapped, where both graphs have the same ids, such as 1 to n.

It asks only the graphs: which way round do the pairs share more words, and keep more edges?
"""

from pathlib import Path

import polars as pl

from ea_dgl.common.errors import InputError
from ea_dgl.common.settings import SIDES, Side
from ea_dgl.data_contracts import Attributes, Triples
from ea_dgl.stages.split.resolve import SWAPPED_HINT, Resolver

_SAMPLE = 2000
_LEAST = 3
"""Fewer seeds than this prove nothing."""


def check_not_swapped(seeds: pl.DataFrame, resolver: Resolver, path: Path | str) -> None:
    left, right, ids = pl.col("left"), pl.col("right"), resolver.ids
    turnable = seeds.filter(
        left.is_in(ids["right"].implode()), right.is_in(ids["left"].implode()), left != right
    )
    if 2 * len(turnable) <= len(seeds) or len(turnable) < _LEAST:
        return
    given = turnable.sort(SIDES).with_row_index("seed")
    ways = [resolver.indexes(own) for own in (given, given.with_columns(left=right, right=left))]
    straight, turned = (_likeness(own.filter(pl.col("seed") < _SAMPLE), resolver) for own in ways)
    tried = min(len(given), _SAMPLE)
    both = turned.join(straight, on="seed", how="full").fill_null(0)
    lead = both["likeness"] - 2 * both["likeness_right"]
    better, worse = (lead > 0.1).sum(), (both["likeness_right"] > both["likeness"] + 0.1).sum()
    if 2 * better > tried and better >= _LEAST:
        finding = f"{better:,} of {tried:,} seeds share far more words the other way round"
    elif (
        2 * worse <= tried
        and (kept := [_edges_kept(own, resolver) for own in ways])[1] >= 10 + 5 * kept[0]
    ):
        finding = f"the seeds keep {kept[0]:,} edges as given, and {kept[1]:,} the other way round"
    else:
        return
    raise InputError(f"the data contradicts these seeds: {finding}. {SWAPPED_HINT}", path)


def _likeness(pairs: pl.DataFrame, resolver: Resolver) -> pl.DataFrame:
    """For each `seed` that has any, the share of its poorer entity's words that both have."""
    left, right = (_words(pairs, side, resolver) for side in SIDES)
    shared = left.join(right, on=["seed", "word"]).group_by("seed")
    return shared.agg(likeness=pl.len() / pl.min_horizontal("size", "size_right").first())


def _words(pairs: pl.DataFrame, side: Side, resolver: Resolver) -> pl.DataFrame:
    values = Attributes.read(resolver.folders[side]).select("entity", "value")
    names = resolver.entities[side].select(entity="index", value="name")
    texts = pairs.select("seed", entity=side).join(pl.concat([values, names]), on="entity")
    word = pl.col("value").str.to_lowercase().str.extract_all(r"\w+")
    found = texts.select("seed", word=word).explode("word").drop_nulls().unique()
    # A word that many have says nothing.
    found = found.filter(pl.len().over("word") <= max(2, len(pairs) // 5))
    return found.with_columns(size=pl.len().over("seed"))


def _edges_kept(pairs: pl.DataFrame, resolver: Resolver) -> int:
    """How many pairs of seeds are neighbours in both graphs."""

    def neighbours(side: Side) -> pl.DataFrame:
        edges = Triples.read(resolver.folders[side])
        for end in ("head", "tail"):
            edges = edges.join(
                pairs.select(pl.col(side).alias(end), pl.col("seed").alias(f"{end}s")), on=end
            )
        ends = ("heads", "tails")
        return edges.select(low=pl.min_horizontal(ends), high=pl.max_horizontal(ends)).unique()

    return neighbours("left").join(neighbours("right"), on=["low", "high"]).height
