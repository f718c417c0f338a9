"""`ea-dgl explain` and the report on a real run of fifty entities."""

import polars as pl
from typer.testing import CliRunner

import ea_dgl
from ea_dgl.cli.app import app
from ea_dgl.datasets.synthetic.pair import generate_pair


def test_a_real_run_is_explained_and_reported(tmp_path):
    tables = generate_pair(50, typos=0, named=1).tables()
    marked = pl.when(pl.col("attribute").is_in(["name", "label"])).then(
        "[red]<i>" + pl.col("value")
    )
    for name in ("left_attributes", "right_attributes"):
        tables[name] = tables[name].with_columns(value=marked.otherwise("value"))
    out = tmp_path / "out"
    result = ea_dgl.align(**tables, out=out, progress=False)
    best = result.matches.row(0, named=True)

    ran = CliRunner().invoke(app, ["explain", str(out), best["left_name"], best["right"]])
    assert ran.exit_code == 0
    assert f"{best['left_name']} ({best['left']})" in ran.output
    assert f"Linked, with a score of {best['score']:.3f}" in ran.output
    assert "shared value" in ran.output

    assert ea_dgl.load(out).explain(best["left"]).right.id == best["right"]

    page = (out / "report.html").read_text("utf-8")
    assert f"<h1>{len(result.matches)} new links" in page
    assert "[red]&lt;i&gt;" in page
    assert "[red]<i>" not in page
