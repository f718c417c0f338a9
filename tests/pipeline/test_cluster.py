"""Runs on a real Dask cluster, whose workers are processes of their own."""

import os
import signal
from functools import partial
from pathlib import Path

import numpy as np
import pytest

import ea_dgl
from ea_dgl import InputError
from ea_dgl.cache.recipe import Recipe
from ea_dgl.cache.store import Store
from ea_dgl.common import cluster
from ea_dgl.common.cluster import sharing, working_on
from ea_dgl.common.workers import executor, on_worker
from ea_dgl.datasets.synthetic.pair import generate_hard_pair
from ea_dgl.datasets.synthetic.sources import generate_sources

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def client():
    distributed = pytest.importorskip("distributed")
    with (
        distributed.LocalCluster(
            n_workers=1, threads_per_worker=1, host="127.0.0.1", dashboard_address="127.0.0.1:0"
        ) as local,
        distributed.Client(local, set_as_default=False) as client,
    ):
        yield client


@pytest.fixture
def shared(client, tmp_path):
    with (
        working_on(client.scheduler.address, tmp_path),
        sharing(cluster.current_cluster(), tmp_path, ()),
    ):
        yield tmp_path


def test_a_killed_worker_costs_only_the_chunk_that_it_had(shared):
    table, log = np.arange(50_000), shared / "log"

    def work(chunk):
        with log.open("a") as file:
            file.write(f"{chunk}\n")
        if chunk == 3 and log.read_text().count("3") == 1:
            os.kill(os.getpid(), signal.SIGKILL)
        return int(table[chunk * 10_000]), table.flags.owndata

    with executor() as pool:
        assert list(pool.map(work, range(3))) == [(0, False), (10_000, False), (20_000, False)]
        assert list(pool.map(work, [3])) == [(30_000, False)]
    assert sorted(log.read_text().split()) == ["0", "1", "2", "3", "3"]


def test_a_worker_that_lacks_the_cache_says_so(shared):
    elsewhere = sharing(cluster.current_cluster(), shared / "elsewhere", ())
    with elsewhere, pytest.raises(InputError, match="does not see this cache folder"):
        on_worker(os.getpid)


def test_a_worker_with_other_code_builds_nothing(shared, monkeypatch):
    monkeypatch.setattr("ea_dgl.common.dask_executor._version", lambda *_: "another")
    with pytest.raises(InputError, match="another version of ea-dgl"):
        on_worker(os.getpid)


def test_a_file_that_reads_otherwise_on_the_workers_is_read_by_the_driver(client, tmp_path):
    own = Path("/proc/self/cmdline")
    if not own.exists():
        pytest.skip("needs /proc")
    recipe = Recipe("ingest", "ea_dgl.pipeline.inputs:copy", {"files": {"copy": own}})
    with Store(tmp_path) as store, working_on(client.scheduler.address, tmp_path):
        artifact = store.obtain(recipe)[0]
    assert (artifact.folder / "files" / "copy").read_bytes() == own.read_bytes()


def test_a_run_on_a_cluster_writes_the_same_bytes_as_a_local_one(client, tmp_path):
    align = partial(ea_dgl.align, **generate_hard_pair(1500).write(tmp_path), progress=False)
    local = align(cache=tmp_path / "local", settings={"rounds": 3})
    address = client.scheduler.address
    with pytest.importorskip("distributed").get_task_stream(client) as stream:
        spread = align(cache=tmp_path / "shared", settings={"rounds": 3}, scheduler=address)
    assert len(local.matches) > 300
    for name in ("left", "cells", "model", "alignment"):
        assert (
            spread.record.artifact(name).manifest.files
            == local.record.artifact(name).manifest.files
        )
    kinds = {str(task["key"]).split("-")[0] for task in stream.data}
    assert {"attempt", "search", "search_rows", "score_rows"} <= kinds
    assert not list((tmp_path / "shared").rglob("*.shared"))
    # It changes no key, and a cached run needs no cluster.
    again = align(cache=tmp_path / "local", settings={"rounds": 3}, scheduler="127.0.0.1:1")
    assert again.record.stages["train"].cached


def test_a_fault_in_a_file_reads_the_same_from_a_worker(client, tmp_path):
    (tmp_path / "bad.nt").write_text("no triple\n")
    messages = []
    for scheduler in (None, client.scheduler.address):
        with pytest.raises(InputError) as raised:
            ea_dgl.align(tmp_path / "bad.nt", tmp_path / "bad.nt", scheduler=scheduler)
        messages.append(str(raised.value))
    assert messages[0] == messages[1]


def test_resolve_gives_the_same_clusters_on_a_cluster(client, tmp_path):
    files = generate_sources(2, 200, duplicates=0.1).write(tmp_path)
    resolve = partial(ea_dgl.resolve, files, progress=False)
    with pytest.importorskip("distributed").get_task_stream(client) as stream:
        spread = resolve(cache=tmp_path / "shared", scheduler=client.scheduler.address).clusters
    assert spread["cluster"].n_unique() < 350
    assert spread.equals(resolve(cache=tmp_path / "local").clusters)
    assert {"weigh", "plausible"} <= {str(task["key"]).split("-")[0] for task in stream.data}
