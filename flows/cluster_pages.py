"""What the UI shows of a `resolve` run.

Tables are not read through their contracts, whose imports would add half a second to a cached run.
"""

from collections.abc import Callable, Iterator, Mapping
from pathlib import Path

from ea_dgl.cache.artifact import Artifact, notices_in
from ea_dgl.flows.markdown import bullets, table
from ea_dgl.pipeline.record import SOURCE

type Artifacts = Mapping[str, Artifact]
_SAMPLE = 10


def changes(sentence: str, folder: Path) -> Iterator[str]:
    import polars as pl

    yield sentence
    rows = pl.read_parquet(folder / "cluster_changes.parquet", glob=False)
    for change in ("merged", "split"):
        if len(chosen := rows.filter(change=change).head(_SAMPLE)):
            yield f"### Clusters that {change}"
            ids = chosen.select(pl.col("earlier", "cluster").cast(pl.String), "members")
            yield table(["from", "to", "members"], ids.rows())


def _data(artifacts: Artifacts) -> Iterator[str]:
    counts = ["entities", "triples", "attribute_values"]
    rows = (
        [name.removeprefix(SOURCE), *map(own.summary.get, counts)]
        for name, own in artifacts.items()
        if name.startswith(SOURCE)
    )
    yield table(["Source", "entities", "triples", "values"], rows)
    known = artifacts["known"].summary
    yield table(["Links", "count"], ((k, known[k]) for k in ("seeds", "confirmed", "rejected")))
    if notices := notices_in(artifact.summary for artifact in artifacts.values()):
        yield bullets(notices)


def _clusters(artifacts: Artifacts) -> Iterator[str]:
    import polars as pl

    said = artifacts["clusters"].summary
    yield f"{said['entities']:,} entities in {said['clusters']:,} clusters."
    clusters = pl.read_parquet(artifacts["clusters"].folder / "clusters.parquet", glob=False)
    sizes = clusters.group_by("cluster").len("size").group_by("size").len().sort("size")
    yield table(["Members", "clusters"], sizes.head(_SAMPLE).rows())
    if len(sizes) > _SAMPLE:
        yield f"The largest has {said['largest']:,} members."
    review = pl.read_csv(artifacts["review"].folder / "review.csv", infer_schema=False, glob=False)
    if asked := review.filter(pl.col("answer").is_null()).head(_SAMPLE).to_dicts():
        yield "### Most doubtful pairs"
        rows = ([pair["score"], _entity(pair, "left"), _entity(pair, "right")] for pair in asked)
        yield table(["score", "one", "other"], rows)


def _entity(pair: Mapping[str, str | None], side: str) -> tuple[str, ...]:
    return tuple(filter(None, [pair[f"{side}_name"], f"{pair[f'{side}_source']}: {pair[side]}"]))


def _metrics(artifacts: Artifacts) -> Iterator[str]:
    metrics, columns = artifacts["metrics"].summary, ["precision", "recall", "f1", "found", "true"]
    units = [unit for unit in ("pairs", "new_pairs", "clusters") if unit in metrics]
    yield table(["", *columns], ([unit, *map(metrics[unit].get, columns)] for unit in units))
    yield f"Calibration error: {metrics['calibration_error']:.3f}."


PAGES: dict[str, tuple[str, Callable[[Artifacts], Iterator[str]]]] = {
    "split": ("data", _data),
    "cluster": ("clusters", _clusters),
    "evaluate": ("metrics", _metrics),
}
