"""Writes `report.html`. The same artifacts give the same bytes."""

from collections.abc import Mapping, Sequence

from jinja2 import Environment, PackageLoader, StrictUndefined

from ea_dgl.cache.artifact import Artifact, Summary, Workspace, notices_in
from ea_dgl.common.settings import SIDES
from ea_dgl.data_contracts import Places, TestLinks
from ea_dgl.evaluation.record import Analysis
from ea_dgl.results import wording
from ea_dgl.results.charts.plots import training_charts
from ea_dgl.results.explain.explainer import Explainer
from ea_dgl.stages.align.review import REVIEW_FILE
from ea_dgl.stages.report import (
    accuracy,
    analyses,
    correspondences,
    graphs,
    left_out,
    samples,
    scores,
)
from ea_dgl.stages.train.stored import load_history

REPORT_FILE = "report.html"


def report(
    work: Workspace,
    input_names: Mapping[str, str],
    readings: Sequence[str] = (),
    **given: Artifact | None,
) -> Summary:
    artifacts = {name: artifact for name, artifact in given.items() if artifact}
    summaries = {name: artifact.summary for name, artifact in artifacts.items()}
    explainer = Explainer(artifacts.__getitem__)
    run = explainer.run
    metrics = artifacts.get("metrics")
    gold = TestLinks.read(artifacts["test"].folder) if metrics else None
    places = Places.read(metrics.folder) if metrics else None
    analysis = Analysis.read(metrics.folder) if metrics else None
    is_complete = bool(metrics and metrics.summary["complete_gold"])
    choices = scores.judged_choices(run, gold, complete=is_complete)
    scored, unlinked = scores.describe(run, choices, gold), left_out.describe(run)
    page = _environment().get_template("report.html.jinja")
    text = page.render(
        said=summaries,
        notices=notices_in(summaries.values()),
        has_review_file=REVIEW_FILE in artifacts["alignment"].manifest.files,
        coverage={side: graphs.coverage(run, side) for side in SIDES},
        shapes={side: graphs.shape(run, side) for side in SIDES},
        degree_chart=graphs.degree_chart(run),
        linked_by_degree_chart=graphs.linked_by_degree_chart(run),
        input_names=input_names,
        readings=readings,
        scores=scored,
        left_out=unlinked,
        accuracy=None if places is None else accuracy.describe(run, choices, places),
        analysis=analysis,
        geometry_charts=analysis and analyses.geometry_charts(analysis),
        added_links_charts=analysis and analyses.added_links_charts(analysis.added_links),
        samples=samples.choose(explainer, choices, unlinked.pairs, gold),
        correspondences=[correspondences.describe(facts) for facts in explainer.facts],
        training_charts=training_charts(load_history(artifacts["model"].folder)),
    )
    (work.folder / REPORT_FILE).write_bytes(text.encode())
    return {"advice": scored.advice}


def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader("ea_dgl.stages.report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {
        "number": "{:,.0f}".format,
        "percent": percent,
        "score": wording.score_text,
        "counted": wording.counted,
        "short_id": wording.short_id,
        "visible": wording.visible,
        "fact_parts": wording.fact_parts,
    }
    return environment


def percent(share: float) -> str:
    """Never rounds to all or nothing what is not."""
    return f"{min(max(share, 0.001), 0.999):.1%}" if 0 < share < 1 else f"{share:.0%}"
