"""Writes `report.html`. The same artifacts give the same bytes."""

from collections.abc import Mapping, Sequence

from ea_dgl.cache.artifact import Artifact, Summary, Workspace, notices_in
from ea_dgl.common.settings import SIDES
from ea_dgl.data_contracts import Places, TestLinks
from ea_dgl.evaluation.record import Analysis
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
from ea_dgl.stages.report.page import write_page
from ea_dgl.stages.train.stored import load_history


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
    write_page(
        work.folder,
        "report.html.jinja",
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
    return {"advice": scored.advice}
