from hashlib import sha256

import pytest
import yaml
from prefect.utilities.schema_tools import validate

from ea_dgl import InputError
from ea_dgl.cli.execute import execute
from ea_dgl.flows.client import call_flow
from ea_dgl.flows.nightly import nightly
from ea_dgl.flows.rerun import rerun
from ea_dgl.pipeline.resolve_job import RESOLVE_STAGES, job_in

STEPS = [*(f"duplicates: {name}" for name in "abc"), "pairs: a + b", "pairs: a + c", "pairs: b + c"]
TASKS = [*RESOLVE_STAGES, *STEPS, "publish"]


def write_table(path, count):
    texts = (sha256(bytes(n)).hexdigest() for n in range(count))
    rows = (f"{path.stem}{n},{text[:12]},{text[12:24]}\n" for n, text in enumerate(texts))
    path.write_text("id,name,code\n" + "".join(rows))


def test_each_pair_is_a_task_and_a_night_redoes_only_those_of_a_changed_source(
    server, tmp_path, last_run, task_states, artifacts
):
    for name in "abc":
        write_table(tmp_path / f"{name}.csv", 40)
    options = {"sources": ["c.csv", "a.csv", "b.csv"], "settings": {"rounds": 2}, "out": "out"}
    run_file = tmp_path / "nightly.yaml"
    run_file.write_text(yaml.safe_dump(options))
    first = execute(job_in(run_file))
    first_run = last_run()
    assert first_run.name == "resolve a + b + c"
    states = task_states(first_run, len(TASKS))
    assert states == dict.fromkeys(TASKS, "Completed") | {"evaluate": "Cached"}
    shown = artifacts(first_run)
    assert "120 entities in 40 clusters" in shown["ea-dgl-clusters"].data
    assert "<td>c</td><td>40</td>" in shown["ea-dgl-data"].data

    write_table(tmp_path / "c.csv", 20)
    with pytest.raises(InputError, match=r"c.csv \(c\) shrank from 40 to 20 entities"):
        call_flow(nightly, run_file=run_file)
    states = task_states(last_run(), len(TASKS))
    cached = [step for step in STEPS if states[step] == "Cached"]
    assert cached == ["duplicates: a", "duplicates: b", "pairs: a + b"]
    assert "20 vanished" in artifacts(last_run())["ea-dgl-changes"].data

    assert call_flow(rerun, run=str(first_run.id), stage="report").files == first.files


def test_the_deployment_takes_sources_as_a_list_or_by_name(server):
    form = server.read_deployment_by_name("ea-dgl-resolve/resolve").parameter_openapi_schema
    for sources in (["/a.csv", "b=/b.csv"], {"a": "/a.csv", "b": ["/b.csv", "/c.csv"]}):
        assert validate({"job": {"sources": sources, "out": "/out"}}, form) == []
    assert validate({"job": {"sources": ["/a.csv"]}}, form) != []
