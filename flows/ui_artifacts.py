"""What the UI shows of each stage: a line in the log and, for most, a Markdown artifact."""

from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import TYPE_CHECKING

from httpx import HTTPError
from prefect import get_run_logger
from prefect.artifacts import create_markdown_artifact

from ea_dgl.cache.artifact import Artifact, notices_in
from ea_dgl.common.settings import SIDES
from ea_dgl.flows import cluster_pages
from ea_dgl.flows.markdown import bullets, image, table
from ea_dgl.pipeline.base_run import AnyRun
from ea_dgl.pipeline.record import BaseRecord, ResolveRecord
from ea_dgl.results.charts.plots import training_charts
from ea_dgl.stages.train.stored import load_history

if TYPE_CHECKING:
    import polars as pl

type Artifacts = Mapping[str, Artifact]
_SAMPLE = 10


def log_stage(run: AnyRun, stage: str) -> None:
    log, record = get_run_logger(), run.stages[stage]
    if not record.artifacts:
        log.info("This run needs nothing from `%s`.", stage)
        return
    log.info("From the cache." if record.cached else f"Made in {record.seconds:.1f} s.")
    for name in filter(run.artifacts.__contains__, record.artifacts):
        summary = run.artifacts[name].summary
        facts = [
            f"{key} {value}" for key, value in summary.items() if isinstance(value, int | float)
        ]
        if facts and stage != "evaluate":
            log.info("%s: %s", name, ", ".join(facts).replace("_", " "))
        for notice in summary.get("notices", []):
            log.warning("%s", notice)
    pages = _PAGES if run.job.command == "align" else cluster_pages.PAGES
    if stage in pages:
        key, page = pages[stage]
        show(key, page(run.artifacts))


def log_changes(record: BaseRecord, folder: Path) -> None:
    if not (changes := record.changes):
        return
    if isinstance(record, ResolveRecord):
        get_run_logger().info(changes.describe())
        show("changes", cluster_pages.changes(changes.describe(), folder))
        return
    from ea_dgl.data_contracts.changes import Changes

    links = Changes.read(folder)
    sentence = changes.describe()
    get_run_logger().info(sentence)
    parts = [sentence]
    for change in ("vanished", "appeared"):
        if len(chosen := links.filter(change=change)):
            parts += [f"### Surest links that {change}", _links(chosen.head(_SAMPLE))]
    show("changes", iter(parts))


def show(key: str, parts: Iterator[str]) -> None:
    if not (markdown := "\n\n".join(parts)):
        return
    try:
        create_markdown_artifact(markdown, key=f"ea-dgl-{key}", description=key.capitalize())
    except HTTPError as error:
        get_run_logger().warning("The server did not take the artifact '%s': %s", key, error)


def _data(artifacts: Artifacts) -> Iterator[str]:
    left, right = (artifacts[side].summary for side in SIDES)
    counts = [key for key, value in left.items() if isinstance(value, int)]
    rows = ((key.replace("_", " "), left[key], right.get(key)) for key in counts)
    yield table(["Graph", *SIDES], rows)
    parts = [part for part in ("training", "validation", "test") if part in artifacts]
    yield table(["Links", "count"], ((part, artifacts[part].summary["links"]) for part in parts))
    if notices := notices_in(artifact.summary for artifact in artifacts.values()):
        yield bullets(notices)


def _curves(artifacts: Artifacts) -> Iterator[str]:
    for title, svg in training_charts(load_history(artifacts["model"].folder)).items():
        yield image(svg, title)


def _matches(artifacts: Artifacts) -> Iterator[str]:
    import polars as pl

    # Not through its contract, whose imports would add half a second to a cached run.
    matches = pl.read_parquet(artifacts["alignment"].folder / "matches.parquet", glob=False)
    yield f"{len(matches):,} new links."
    samples = {"Most": matches.head(_SAMPLE), "Least": matches.slice(_SAMPLE).tail(_SAMPLE)}
    for title, sample in samples.items():
        if len(sample):
            yield f"### {title} certain"
            yield _links(sample)


def _metrics(artifacts: Artifacts) -> Iterator[str]:
    metrics = artifacts["metrics"].summary
    columns = ["hits@1", "hits@5", "hits@10", "mr", "mrr"]
    protocols = ("all_candidates", "test_candidates")
    yield table(["Ranking", *columns], ([p, *map(metrics[p].get, columns)] for p in protocols))
    columns = ["precision", "recall", "f1", "judged", "links"]
    yield table(["Links", *columns], [["matches", *map(metrics["matches"].get, columns)]])


def _links(links: "pl.DataFrame") -> str:
    def entity(link: dict[str, object], side: str) -> tuple[object, ...]:
        return tuple(dict.fromkeys(filter(None, [link[f"{side}_name"], link[side]])))

    rows = ([link["score"], *(entity(link, side) for side in SIDES)] for link in links.to_dicts())
    return table(["score", *SIDES], rows)


_PAGES: dict[str, tuple[str, Callable[[Artifacts], Iterator[str]]]] = {
    "split": ("data", _data),
    "train": ("curves", _curves),
    "align": ("matches", _matches),
    "evaluate": ("metrics", _metrics),
}
