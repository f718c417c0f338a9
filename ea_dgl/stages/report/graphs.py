"""The two graphs: their shape, and how much of each is linked."""

import numpy as np
import polars as pl

from ea_dgl.common.arrays import Bools, Ints, membership
from ea_dgl.common.settings import SIDES, Side
from ea_dgl.results.charts.plots import bar_chart
from ea_dgl.results.explain.tables import RunTables

_BAND_STARTS = (0, 1, 2, 3, 5, 10, 20, 50)
_BAND_NAMES = ("0", "1", "2", "3–4", "5–9", "10–19", "20–49", "50+")


def degrees(run: RunTables, side: Side) -> Ints:
    graph = run.graphs[side]
    ends = np.concatenate([graph.triples["head"], graph.triples["tail"]])
    return np.bincount(ends, minlength=len(graph.entities))


def shape(run: RunTables, side: Side) -> dict[str, int]:
    graph, degree = run.graphs[side], degrees(run, side)
    return {
        "Entities": len(graph.entities),
        "with a name": graph.entities["name"].count(),
        "in no triple": int((degree == 0).sum()),
        "Triples": len(graph.triples),
        "Relations": len(graph.relations),
        "Attributes": len(graph.attribute_names),
        "Attribute values": len(graph.attributes),
        "Median degree": int(np.median(degree)),
        "Largest degree": int(degree.max()),
    }


def coverage(run: RunTables, side: Side) -> dict[str, int]:
    """How many of a side's entities are in each state. Each is in one."""
    given, found = _linked(run, side, matches=False), _linked(run, side, matches=True)
    linkable = run.graphs[side].entities["linkable"].to_numpy()
    states = {
        "given": given,
        "found": found & ~given,
        "unlinked": linkable & ~given & ~found,
        "excluded": ~linkable & ~given & ~found,
    }
    return {state: int(mask.sum()) for state, mask in states.items()}


def degree_chart(run: RunTables) -> str:
    counts = {
        f"{s} graph": np.bincount(_bands(degrees(run, s)), None, len(_BAND_NAMES)) for s in SIDES
    }
    return _band_chart(
        {name: np.where(count, count, np.nan) for name, count in counts.items()},
        title="Entities by degree",
        y_label="entities",
    )


def linked_by_degree_chart(run: RunTables) -> str:
    series = {}
    for side in SIDES:
        linkable = run.graphs[side].entities["linkable"].to_numpy()
        unseeded = linkable & ~_linked(run, side, matches=False)
        found = _linked(run, side, matches=True)
        series[f"{side} graph"] = (degrees(run, side)[unseeded], found[unseeded])
    return means_by_degree_chart(series, "Newly linked, by degree", "share of those with no seed")


def means_by_degree_chart(
    series: dict[str, tuple[Ints, np.ndarray]], title: str, y_label: str
) -> str:
    """Each series is a degree and a value from 0 to 1 per entity."""
    means = {}
    for name, (degree, values) in series.items():
        sums, sizes = (np.bincount(_bands(degree), of, len(_BAND_NAMES)) for of in (values, None))
        means[name] = sums / np.where(sizes, sizes, np.nan)
    return _band_chart(means, title, y_label, (0, 1))


def _band_chart(
    series: dict[str, np.ndarray],
    title: str,
    y_label: str,
    y_range: tuple[float, float] | None = None,
) -> str:
    filled = np.isfinite(list(series.values())).any(axis=0)
    return bar_chart(
        np.array(_BAND_NAMES)[filled].tolist(),
        {name: values[filled].tolist() for name, values in series.items()},
        title=title,
        x_label="triples that the entity stands in",
        y_label=y_label,
        y_range=y_range,
    )


def _bands(degree: Ints) -> Ints:
    return np.searchsorted(_BAND_STARTS, degree, side="right") - 1


def _linked(run: RunTables, side: Side, *, matches: bool) -> Bools:
    links = run.links.filter((pl.col("source") == "match") == matches)
    return membership(links[side].to_numpy(), len(run.graphs[side].entities))
