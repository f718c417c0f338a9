import shutil
from threading import Thread

import polars as pl
import pytest

import ea_dgl
from ea_dgl.datasets.synthetic.pair import generate_pair
from ea_dgl.formats.spreadsheet import unguarded
from ea_dgl.review.server import ReviewServer

MARKUP = '"><img src=x onerror=alert(1)> =cmd() {{7*7}}'


@pytest.fixture(scope="session")
def first_run(tmp_path_factory):
    """A generated pair, and an entity whose id, name and attribute are markup."""
    folder = tmp_path_factory.mktemp("reviewed")
    tables = generate_pair(200, seed_share=0.2).tables() | {"gold": None}
    for side in ("left", "right"):
        table = tables[f"{side}_attributes"]
        name = "name" if side == "left" else "label"
        rows = [(f"={side}<b>&/?#", name, MARKUP), (f"={side}<b>&/?#", "<i>", f"<b>{side}</b>")]
        tables[f"{side}_attributes"] = table.vstack(pl.DataFrame(rows, table.schema, orient="row"))
    seeds = tables["seeds"]
    tables["seeds"] = seeds.vstack(pl.DataFrame([("<u>", "<s>")], seeds.schema, orient="row"))
    options = {"cache": folder / "cache", "out": folder / "out", "settings": {"rounds": 2}}
    ea_dgl.align(**tables, **options, progress=False)
    return folder / "out"


@pytest.fixture
def out(first_run, tmp_path):
    return shutil.copytree(first_run, tmp_path / "out")


@pytest.fixture
def questions(out):
    return pl.read_csv(out / "review.csv").select(unguarded(pl.col("left", "right"))).rows()


@pytest.fixture
def saved(out):
    """Reads the answers that are on the disk."""

    def saved():
        path = out / "saved_answers.csv"
        rows = pl.read_csv(path).select("left", "right", "answer").rows() if path.exists() else []
        return {(left, right): answer for left, right, answer in rows}

    return saved


@pytest.fixture
def server(out):
    server = ReviewServer(out)
    thread = Thread(target=server.run)
    thread.start()
    yield server
    server.stop()
    thread.join()


@pytest.fixture
def page(browser, server):
    page = browser.new_page()
    page.set_default_timeout(120_000)
    faults = []
    page.on("pageerror", lambda error: faults.append(error))
    page.on("dialog", lambda dialog: faults.append(dialog.message))
    page.goto(server.url_for_one_visit)
    yield page
    page.close()
    assert faults == []
