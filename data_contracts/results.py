"""What `align` and `evaluate` write."""

import dataframely as dy
import polars as pl

from ea_dgl.data_contracts.contract import Contract, follows_the_row_before


class Ranking(Contract):
    """Every pair that the decoder scored, by entity index, each once, sorted. A pair that it has
    `chosen` is `matched` if it passes the cut. `probability` is null if `score` is the same."""

    version = 2
    added_columns = ("probability",)

    left = dy.Int32(nullable=False, min=0)
    right = dy.Int32(nullable=False, min=0)
    score = dy.Float64(nullable=False)
    chosen = dy.Bool(nullable=False)
    matched = dy.Bool(nullable=False)
    probability = dy.Float64(nullable=True, min=0, max=1)

    @dy.rule()
    def is_sorted(cls) -> pl.Expr:
        return follows_the_row_before("left", "right")


class Candidates(Contract):
    """The best ten partners of each left entity without a seed. Tied scores share a rank."""

    left = dy.String(primary_key=True)
    right = dy.String(primary_key=True)
    score = dy.Float64(nullable=False)
    rank = dy.Int32(nullable=False, min=1)


class Matches(Contract):
    """The new links, best first. Seeds are left out. `probability` is null only in version 1."""

    version = 2
    added_columns = ("probability",)

    left = dy.String(primary_key=True)
    right = dy.String(primary_key=True)
    score = dy.Float64(nullable=False)
    left_name = dy.String(nullable=True)
    right_name = dy.String(nullable=True)
    probability = dy.Float64(nullable=True, min=0, max=1)


class AllLinks(Contract):
    """Every link, best first. Seeds and answers have the score 1, and the probability 1."""

    version = 2
    added_columns = ("probability",)

    left = dy.String(primary_key=True)
    right = dy.String(primary_key=True)
    score = dy.Float64(nullable=False)
    source = dy.String(nullable=False, regex="^(seed|answer|match)$")
    left_name = dy.String(nullable=True)
    right_name = dy.String(nullable=True)
    probability = dy.Float64(nullable=True, min=0, max=1)


class Places(Contract):
    """Where each test link's partner ranks among all candidates. Ties span `first` to `last`."""

    left = dy.Int32(primary_key=True, min=0)
    right = dy.Int32(primary_key=True, min=0)
    first = dy.Int32(nullable=False, min=1)
    last = dy.Int32(nullable=False, min=1)
