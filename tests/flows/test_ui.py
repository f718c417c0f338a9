"""Prefect's UI, in the system's Chromium."""

import shutil

import pytest

from ea_dgl.cli.execute import execute
from ea_dgl.models.registry import model_names
from ea_dgl.pipeline.job import make_job

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
pytestmark = pytest.mark.skipif(not CHROMIUM, reason="Chromium is not installed")
browsers = pytest.importorskip("playwright.sync_api")

MARKUP = r"<script>x()</script> <b>b</b> **c** [d](/e) a\|b `f` www.example.org =cmd()"


@pytest.fixture
def run(server, options, small_files, last_run):
    """A finished run, in which every name ends in markup and every id is long."""
    for path in small_files.values():
        rows = [row.split("\t") for row in path.read_text().splitlines()]
        ids = {"left": (0, 2), "right": (0, 2), "seeds": (0, 1), "gold": (0, 1)}.get(path.stem, [0])
        for row in rows:
            for column in ids:
                row[column] = f"http://example.org/{'0123456789abcdef' * 8}/{row[column]}"
        path.write_text("".join("\t".join(row) + "\n" for row in rows))
    for path in (small_files["left_attributes"], small_files["right_attributes"]):
        path.write_text("".join(f"{row} {MARKUP}\n" for row in path.read_text().splitlines()))
    execute(make_job(options))
    return last_run()


@pytest.fixture
def page(server_url, run):
    origin = server_url.removesuffix("/api")
    with browsers.sync_playwright() as playwright:
        # No name resolves, so nothing leaves the machine.
        rules = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
        browser = playwright.chromium.launch(executable_path=CHROMIUM, args=[rules])
        page = browser.new_page(base_url=origin, reduced_motion="reduce")
        page.set_default_timeout(180_000)
        yield page
        browser.close()


def test_the_ui_tells_the_story_and_reruns_a_stage_from_its_form(
    server, run, page, artifacts, ended, task_states, tmp_path
):
    page.goto(f"/v2/artifacts/artifact/{artifacts(run)['ea-dgl-matches'].id}")
    cell = page.get_by_role("cell").filter(has_text="<script>").first
    assert cell.inner_text().splitlines()[0].endswith(MARKUP)
    assert page.locator("td :not(br)").count() == 0
    assert "0123456789abcdef" * 8 in cell.text_content()
    table = page.get_by_role("table").first
    assert table.evaluate("table => table.offsetWidth <= table.parentElement.offsetWidth")

    page.goto(f"/v2/artifacts/artifact/{artifacts(run)['ea-dgl-curves'].id}")
    page.wait_for_function("document.querySelector('img[src^=\"data:image/svg\"]')?.naturalWidth")

    def open_form(name):
        deployment = server.read_deployment_by_name(f"ea-dgl-{name}/{name}")
        page.goto(f"/v2/deployments/deployment/{deployment.id}/run")
        page.get_by_text("(Required)").first.wait_for()

    open_form("align")
    labels = page.locator("fieldset label").all_inner_texts()
    assert labels[:3] == ["Left (Required)", "Right (Optional)", "Out (Required)"]
    page.get_by_text("For the GPU, use align-gpu.").wait_for()
    page.get_by_role("button").filter(has_text="pairgraph").click()
    page.get_by_role("option").first.wait_for()
    assert page.get_by_role("option").all_inner_texts() == model_names()

    open_form("rerun")
    page.get_by_role("textbox").first.fill("Small-Test")
    page.get_by_role("textbox", name="Run (Required)").fill(str(run.id))
    page.get_by_role("textbox", name="Out (Optional)").fill(f" {tmp_path / 'again'} \n")
    page.get_by_role("button", name="Select Stage").click()
    page.get_by_role("option", name="report").click()
    with page.expect_response("**/create_flow_run") as created:
        page.get_by_role("button", name="Submit").click()
    rerun = server.read_flow_run(created.value.json()["id"])
    page.goto("about:blank")
    assert ended(rerun).is_completed()
    states = task_states(rerun, 9)
    assert (states["train"], states["report"]) == ("Cached", "Completed")
    assert (tmp_path / "again" / "matches.csv").exists()
    rerun = server.read_flow_run(rerun.id)
    assert rerun.name == "Small-Test"
    assert rerun.tags == ["rerun report of left.tsv + right.tsv (pairgraph)"]

    page.goto(f"/v2/runs/flow-run/{rerun.id}?tab=Artifacts")
    page.get_by_text("Small-Test").first.wait_for()
    for key in ("data", "curves", "matches", "metrics", "result"):
        page.get_by_text(f"ea-dgl-{key}").first.wait_for()
