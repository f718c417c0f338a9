from xml.etree import ElementTree

import polars as pl
import pytest
from typer.testing import CliRunner

from ea_dgl.benchmark import benchmark, cluster
from ea_dgl.benchmark.sections import sections
from ea_dgl.cli.app import app
from ea_dgl.common.errors import InputError
from ea_dgl.data_contracts.benchmarks import Analyses, Overlap
from ea_dgl.evaluation.record import AddedLinks

from .in_process import perform_here


@pytest.fixture(autouse=True)
def started(monkeypatch, tmp_path):
    """Runs the cells in this process, and lists them."""
    jobs = []

    def run_cell(job, timeout):
        jobs.append(job)
        return perform_here(job)

    monkeypatch.setattr(cluster, "run_cell", run_cell)
    monkeypatch.chdir(tmp_path)
    return jobs


def as_oaei(links):
    cells = "".join(
        f'<map><Cell><entity1 rdf:resource="{a}"/><entity2 rdf:resource="{b}"/>'
        "<measure>0.9</measure><relation>=</relation></Cell></map>"
        for a, b in links
    )
    return (
        '<?xml version="1.0"?><rdf:RDF xmlns="http://knowledgeweb.semanticweb.org/heterogeneity/'
        'alignment" xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">'
        f"<Alignment>{cells}</Alignment></rdf:RDF>"
    )


def test_other_tools_are_scored_and_compared_alongside(pair, run_file, tmp_path):
    gold = pair.gold.drop_nulls().rows()
    wrong = [(gold[10][0], gold[11][1]), (gold[11][0], gold[10][1])]
    (tmp_path / "a.rdf").write_text(as_oaei(gold[:10] + wrong + pair.seeds.rows()))
    scored = "".join(f"{a}\t{b}\t0.75\n" for a, b in gold[6:14])
    (tmp_path / "b.tsv").write_text("left\tright\tscore\n" + scored)
    words = [
        str(run_file()),
        "--model",
        "paris",
        "--alignment",
        "A=a.rdf",
        "--alignment",
        "B=b.tsv",
    ]
    result = CliRunner().invoke(app, ["benchmark", *words], catch_exceptions=False)
    assert result.exit_code == 0

    out, count = tmp_path / "benchmark-out", len(gold)
    cells = {row["model"]: row for row in pl.read_parquet(out / "cells.parquet").to_dicts()}
    assert (cells["A"]["precision"], cells["A"]["recall"]) == (10 / 12, 10 / count)
    assert (cells["B"]["precision"], cells["B"]["all_hits_1"]) == (1, None)
    tools, with_model, _ = Overlap.read(out).rows()
    assert tools[1:4] == ("A", "B", 1)
    assert [share * count for share in tools[4:]] == pytest.approx([4, 6, 4, count - 14])
    assert with_model[4] + with_model[6] == pytest.approx(cells["paris"]["recall"])
    (own,) = Analyses.read(out).to_dicts()
    assert own["stable"] == pytest.approx(cells["paris"]["test_hits_1"], abs=0.02)
    assert f"| `A` | `B` | {4 / count:.3f} |" in (out / "analyses.md").read_text()


def test_each_data_set_and_split_has_its_own_file(pair, benchmark_folder, tmp_path):
    folders = [benchmark_folder("dense"), benchmark_folder("<sparse>")]
    pair.left[::2].write_csv(folders[1] / "rel_triples_1", separator="\t", include_header=False)
    for folder in folders:
        for fold in (1, 2):
            pair.gold.drop_nulls()[: 10 * fold].write_csv(folder / f"tool-{fold}.csv")
    alignments = {"tool": "{dataset}/tool-{fold}.csv"}
    results = benchmark(folders, models="paris", folds=[1, 2], alignments=alignments)
    recall = results.cells.filter(model="tool", dataset="dense")["recall"]
    assert 0 < recall[0] < recall[1]
    assert results.overlap["splits"].to_list() == [2, 2]

    steps = [AddedLinks(step=n, links=n, precision=1 / n, recall=n / 4) for n in (1, 2)]
    results.outcomes[0][1].analysis.added_links = steps
    page = {section.title: section for section in sections(results)}
    assert page["Sparse against dense"].table["data set"].to_list() == ["<sparse>", "dense"]
    assert page["Self-trained links"].table.rows() == [("dense", "paris", 0.5, 0.5)]
    plots = [plot for section in page.values() for plot in section.plots]
    assert len({plot.file_name for plot in plots}) == 5
    assert all(ElementTree.fromstring(plot.svg).tag.endswith("svg") for plot in plots)


def test_a_bad_alignment_is_refused_before_any_training(pair, benchmark_folder, started):
    one, two = benchmark_folder("one"), benchmark_folder("two")
    pair.seeds.select(left="right", right="left").write_csv("swapped.csv")
    for datasets, alignments, message in [
        ([one], {"tool": "missing.csv"}, "missing.csv"),
        ([one], {"tool": "swapped.csv"}, "look swapped"),
        ([one], {"PARIS": "swapped.csv"}, "both a model and an alignment"),
        ([one, two], {"tool": "swapped.csv"}, "needs {dataset}"),
    ]:
        with pytest.raises(InputError, match=message):
            benchmark(datasets, models="paris", alignments=alignments)
    assert not started
