"""Draws a sample from a pair, and accounts for how well it keeps the pair's shape."""

from pathlib import Path
from typing import Literal

import numpy as np
from pydantic import BaseModel, Field

from ea_dgl.common.arrays import Ints
from ea_dgl.common.errors import InputError
from ea_dgl.common.settings import Settings
from ea_dgl.datasets import sampling
from ea_dgl.datasets.folder import check_unused, new_folder
from ea_dgl.datasets.openea_layout import write_openea
from ea_dgl.datasets.pair import LinkedPair
from ea_dgl.datasets.statistics import Figures, degree_divergence, degrees, describe
from ea_dgl.pipeline.job import Job

RECORD_FILE = "sample.json"
_METHODS = {
    "ids": sampling.by_degree,
    "random": sampling.at_random,
    "pagerank": sampling.by_pagerank,
}
_ACCEPTED_DIVERGENCE = 0.05


class SampleSettings(Settings):
    size: int = Field(15_000, ge=10)
    method: Literal["ids", "random", "pagerank"] = "ids"
    dense: bool = False
    seed: int = Field(0, ge=0, lt=2**32)


class SampleRecord(BaseModel):
    format_version: int = 1
    settings: SampleSettings
    source: Figures
    """The linked part of the given pair, which the sample is drawn from and compared with."""
    sample: Figures
    notices: list[str]


def sample(job: Job, settings: SampleSettings, out: Path) -> SampleRecord:
    check_unused(out)
    if job.right and not job.gold:
        raise InputError("A sample is drawn along links. Give them with --links.")
    pair = LinkedPair.read(job)
    notices = list(pair.notices)
    links = _unambiguous(pair.link_places())
    if dropped := len(pair.links) - len(links):
        notices.append(f"Left out links that share an entity with another ({dropped:,}).")
    graphs = [
        sampling.LinkGraph.of(graph.edges, len(graph.ids), linked)
        for graph, linked in zip(pair.graphs.values(), links.T, strict=True)
    ]
    source = sampling.connected(graphs, np.ones(len(links), bool))
    if source.sum() < settings.size:
        raise InputError(
            f"A sample of {settings.size:,} is too large: only {source.sum():,} of the "
            f"{len(pair.links):,} links have a triple to another linked entity at both ends."
        )
    random = np.random.default_rng(settings.seed)
    if settings.dense:
        before = sampling.mean_degree(graphs, source)
        source = sampling.densified(graphs, source, settings.size, random)
        if (gain := sampling.mean_degree(graphs, source) / before) < 2:
            notices.append(
                f"The mean degree grew {gain:.2f} times, not twice: too few entities can be spared."
            )
    kept = _METHODS[settings.method](graphs, source, settings.size, random)

    drawn = pair.among(links[kept])
    figures = describe(drawn)
    for graph, (side, whole) in zip(graphs, pair.graphs.items(), strict=True):
        own = graph.degrees(kept)[kept]
        divergence = degree_divergence(own, graph.degrees(source)[source])
        figures[side]["degree_divergence"] = divergence
        figures[side]["divergence_from_whole_graph"] = degree_divergence(
            own, degrees(whole.edges, len(whole.ids))
        )
        if settings.method == "ids" and divergence > _ACCEPTED_DIVERGENCE:
            notices.append(
                f"The {side} degrees diverge by {divergence:.1%}, and OpenEA accepts 5%. "
                "A larger --size comes closer."
            )
    record = SampleRecord(
        settings=settings,
        source=describe(pair.among(links[source])),
        sample=figures,
        notices=notices,
    )
    with new_folder(out) as draft:
        write_openea(drawn, draft, settings.seed)
        (draft / RECORD_FILE).write_text(record.model_dump_json(indent=1) + "\n", "utf-8")
    return record


def _unambiguous(links: Ints) -> Ints:
    alone: Ints = links[np.all([np.bincount(ends)[ends] == 1 for ends in links.T], axis=0)]
    return alone
