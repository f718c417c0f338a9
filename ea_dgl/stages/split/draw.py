"""Dividing links into parts, by a fixed hash of their ids."""

from dataclasses import dataclass

import polars as pl

from ea_dgl.common.errors import InputError
from ea_dgl.common.order import fixed_hash
from ea_dgl.common.settings import SIDES
from ea_dgl.formats.benchmark_folder import read_fields
from ea_dgl.formats.link_files import BenchmarkLinks
from ea_dgl.formats.links import LinkList

DEFAULT_TRAIN_SHARE = 0.3
"""What the papers on DBP15K and SRPRS train on."""


@dataclass(frozen=True)
class BenchmarkSplit:
    """`validation` is empty unless the folder names its own."""

    training: LinkList
    validation: LinkList
    test: LinkList


def draw(links: pl.DataFrame, share: float, salt: int) -> tuple[pl.DataFrame, pl.DataFrame]:
    """That share of the links, and the rest. A larger share includes every smaller one."""
    keys = links.select(pl.concat_str(SIDES, separator="\t")).to_series()
    shuffled = links.sort(fixed_hash(keys, salt), *SIDES)
    count = round(share * len(links))
    return shuffled[:count], shuffled[count:]


def split_benchmark(files: BenchmarkLinks, train_share: float | None) -> BenchmarkSplit:
    paths = (files.training, files.validation, files.test)
    training, validation, test = (read_fields(path, *SIDES) for path in paths)
    if test.is_empty():
        raise InputError("it holds no links.", files.test)
    if files.training and train_share is None and (files.has_folds or files.fold == 1):
        return BenchmarkSplit(
            LinkList(training, files.training),
            LinkList(validation, files.validation or files.training),
            LinkList(test, files.test),
        )
    every = pl.concat([test, training, validation]).unique(SIDES, keep="first")
    if train_share is None:
        own = training.n_unique(SIDES) / len(every)
        train_share = own if files.training else DEFAULT_TRAIN_SHARE
    training, test = draw(every, train_share, files.fold)
    return BenchmarkSplit(*(LinkList(part, files.test) for part in (training, test.clear(), test)))
