"""Keeps two entities that are said to differ apart, through any chain of known links."""

from collections import defaultdict

import polars as pl

from ea_dgl.common.ids import indexes_of
from ea_dgl.common.settings import SIDES
from ea_dgl.results.cluster_answers import end_key, entity_key
from ea_dgl.stages.split.cluster_links import ENTITY, components, ends_of


def overruled(links: pl.DataFrame, denied: pl.DataFrame) -> pl.Series:
    """Whether each link must go. They are taken in order, so put the most trusted first."""
    is_overruled = pl.repeat(False, len(links), eager=True)
    if links.is_empty() or denied.is_empty():
        return is_overruled
    entities = ends_of(pl.concat([links, denied], how="diagonal"))
    keys, component = entities.select(entity_key(*ENTITY)).to_series(), components(entities, links)

    def numbered(pairs: pl.DataFrame) -> pl.DataFrame:
        ends = pl.DataFrame([indexes_of(end, keys) for end in pairs.select(map(end_key, SIDES))])
        return ends.with_columns(own=component.gather(ends["left"])).with_row_index()

    broken = numbered(denied).filter(pl.col("own") == pl.lit(component).gather("right"))
    apart: dict[int, set[int]] = defaultdict(set)
    for left, right in broken.select(SIDES).rows():
        apart[left].add(right)
        apart[right].add(left)
    members: dict[int, set[int]] = {}
    dropped = []
    for row, left, right, _ in numbered(links).join(broken, "own", "semi").sort("index").rows():
        small, large = sorted((members.setdefault(end, {end}) for end in (left, right)), key=len)
        if small is large:
            continue
        if any(apart[member] & large for member in small):
            dropped.append(row)
        else:
            large |= small
            members |= dict.fromkeys(small, large)
    return is_overruled.scatter(dropped, True)
