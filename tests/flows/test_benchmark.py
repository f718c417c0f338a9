"""The benchmark on a real server, and on a Dask cluster of two workers."""

import socket

import polars as pl
import pytest
from typer.testing import CliRunner

from ea_dgl.benchmark import benchmark, cluster
from ea_dgl.benchmark.cell import CellPart
from ea_dgl.benchmark.cell_process import perform
from ea_dgl.cli.app import app
from ea_dgl.common.errors import InputError
from ea_dgl.datasets.synthetic.pair import generate_pair
from ea_dgl.pipeline.job import make_job

GOOD = [f"good.yaml, pairgraph, rounds={rounds}, seed 0" for rounds in (1, 2)]
BAD = "{bad}.yaml, pairgraph, rounds=1, seed 0"


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """Two run files, one of which names an empty file, and a cache that holds the first cell."""
    folder = tmp_path_factory.mktemp("benchmark")
    files = generate_pair(60, seed_share=0.3).write(folder)
    text = "".join(f"{key}: {path.name}\n" for key, path in files.items()) + "cache: cache\n"
    (folder / "good.yaml").write_text(text)
    (folder / "{bad}.yaml").write_text(text.replace("left.tsv", "empty.tsv"))
    (folder / "empty.tsv").touch()
    state = CellPart(job=make_job({"settings": {"rounds": 1}}, folder / "good.yaml"))
    while isinstance(state, CellPart):
        state = perform(state)
    return folder


@pytest.fixture(scope="module")
def dask():
    distributed = pytest.importorskip("distributed")
    with (
        distributed.LocalCluster(
            n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address="127.0.0.1:0"
        ) as local,
        distributed.Client(local, set_as_default=False) as client,
    ):
        yield client


@pytest.fixture
def command(folder, tmp_path, monkeypatch):
    monkeypatch.chdir(folder)

    def command(*arguments):
        arguments = ["benchmark", *arguments, "--out", str(tmp_path)]
        result = CliRunner().invoke(app, arguments, catch_exceptions=False)
        return result, pl.read_parquet(tmp_path / "cells.parquet")

    return command


@pytest.fixture
def cell_states(server, last_run, wait_for):
    from prefect.client.schemas.filters import FlowRunFilter

    def states(count):
        def ended():
            tasks = server.read_task_runs(
                flow_run_filter=FlowRunFilter(id={"any_": [last_run().id]})
            )
            found = {task.name: task.state.name for task in tasks if task.state.is_final()}
            return found if len(found) == count else None

        return wait_for(ended)

    return states


def test_cells_fan_out_over_two_workers_then_come_from_the_cache(
    command, dask, server, cell_states, last_run, monkeypatch
):
    on_cluster = ["--scheduler", dask.scheduler.address]
    result, cells = command("good.yaml", "{bad}.yaml", "--grid", "rounds=1,2", *on_cluster)
    assert (result.exit_code, cells["error"].is_null().to_list()) == (1, [True, True, False, False])
    assert "empty.tsv" in cells["error"][2]
    states = cell_states(4)
    assert [states[name] for name in (*GOOD, BAD)] == ["Cached", "Completed", "Failed"]
    assert last_run().name == "benchmark good.yaml and 1 more"
    executed = dask.run(lambda dask_worker: dask_worker.state.executed_count)
    assert len(executed) == 2
    assert min(executed.values()) > 0

    pages = {a.key: a.data for a in server.read_artifacts() if a.flow_run_id == last_run().id}
    assert "<td>pairgraph rounds=1</td><td>pairgraph rounds=2</td>" in pages["ea-dgl-analyses"]
    page = pages["ea-dgl-leaderboard"]
    assert f"<td>{cells['all_hits_1'][0]:.3f}</td>" in page
    assert "data:image/svg+xml" in page
    assert "empty.tsv" in page

    result, again = command("good.yaml", "--grid", "rounds=1,2")
    assert result.exit_code == 0
    assert cell_states(2) == dict.fromkeys(GOOD, "Cached")
    assert again.drop("cached").equals(cells[:2].drop("cached"))

    flow_run = last_run().id
    monkeypatch.delenv("PREFECT_API_URL")
    _, without_prefect = command("good.yaml", "--grid", "rounds=1,2", *on_cluster)
    assert without_prefect.equals(again)
    assert last_run().id == flow_run
    assert sum(dask.run(lambda dask_worker: dask_worker.state.executed_count).values()) == 6


def test_a_bad_cell_or_request_fails_the_flow_with_its_message(command, server, last_run):
    with pytest.raises(InputError, match=r"Every cell failed.*empty\.tsv"):
        command("{bad}.yaml")
    with pytest.raises(InputError, match="Did you mean 'rounds'"):
        command("good.yaml", "--grid", "round=1")
    assert last_run().state.is_failed()
    assert "Did you mean 'rounds'" in last_run().state.message


def test_parameters_from_the_ui_are_typed_and_need_absolute_paths(server, last_run):
    from ea_dgl.flows.benchmark import benchmark as flow

    state = flow(sweep={"datasets": ["data/zh_en"], "folds": ["2"]}, return_state=True)
    assert "Give `datasets` as an absolute path" in state.message
    assert last_run().name == "benchmark zh_en"


def test_a_scheduler_that_does_not_answer_is_named(folder, monkeypatch):
    pytest.importorskip("distributed")
    monkeypatch.setattr(cluster, "CONNECT_SECONDS", 0.2)
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{closed.getsockname()[1]}"
        with pytest.raises(InputError, match=f"Cannot use the Dask scheduler at {address}"):
            benchmark(folder / "good.yaml", scheduler=address)
