"""One real Prefect server and worker on loopback, for every test that asks for `server`."""

import os
import socket
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest
import yaml

import ea_dgl

# Prefect reads its home as it is imported, and the developer's own profile must stay out.
_CLIENT_HOME = TemporaryDirectory(prefix="ea-dgl-tests-")
os.environ["PREFECT_HOME"] = _CLIENT_HOME.name
os.environ["DO_NOT_TRACK"] = "1"


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if "service" in item.fixturenames:
            item.add_marker(pytest.mark.xdist_group("prefect"))


def _wait_for(look, seconds=300):
    deadline = time.monotonic() + seconds
    while not (found := look()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.3)
    return found


@pytest.fixture(scope="session")
def wait_for():
    """Polls a function until it gives something true, and returns that."""
    return _wait_for


class Service:
    """`ea-dgl serve`, which runs a server and a worker."""

    def __init__(self, folder):
        self.folder = folder
        with socket.create_server(("127.0.0.1", 0)) as probe:
            self.port = probe.getsockname()[1]
        source = str(Path(ea_dgl.__file__).parents[1])
        self.environment = os.environ | {"PYTHONPATH": source, "OMP_NUM_THREADS": "1"}

    def start(self, *more):
        """Gives what it printed before it was ready."""
        options = ["--port", str(self.port), "--home", "home", "--cache", "cache", *more]
        self.process = subprocess.Popen(
            [sys.executable, "-m", "ea_dgl", "serve", *options],
            cwd=self.folder,
            env=self.environment,
            stdout=subprocess.PIPE,
            text=True,
        )
        said = ""
        while "Ready" not in said:
            line = self.process.stdout.readline()
            assert line, said
            said += line
        return said

    def stop(self):
        self.process.terminate()
        self.process.communicate()
        assert self.process.returncode == 0
        with pytest.raises(ConnectionRefusedError):
            socket.create_connection(("127.0.0.1", self.port))


@pytest.fixture(scope="session")
def service(tmp_path_factory):
    """Started in a folder with a `flows` package of its own."""
    service = Service(tmp_path_factory.mktemp("service"))
    (service.folder / "flows").mkdir()
    (service.folder / "flows" / "__init__.py").write_text("raise ImportError('not ours')")
    try:
        service.start()
        yield service
        _flush_client()
    finally:
        service.stop()


@pytest.fixture(scope="session")
def server_url(service):
    return f"http://127.0.0.1:{service.port}/api"


def _flush_client():
    from prefect.events.worker import EventsWorker
    from prefect.logging.handlers import APILogWorker

    EventsWorker.drain_all()
    APILogWorker.drain_all()


@pytest.fixture
def server(server_url, monkeypatch):
    """Points this process and its children at the server, and gives a client of it."""
    from prefect import get_client
    from prefect.settings import PREFECT_API_URL, temporary_settings

    monkeypatch.setenv("PREFECT_API_URL", server_url)
    with temporary_settings({PREFECT_API_URL: server_url}), get_client(sync_client=True) as client:
        yield client


@pytest.fixture
def last_run(server):
    """Gives the flow run that started last."""
    from prefect.client.schemas.filters import FlowRunFilter

    started = FlowRunFilter(start_time={"is_null_": False})
    return lambda: server.read_flow_runs(flow_run_filter=started, sort="START_TIME_DESC")[0]


@pytest.fixture
def task_states(server):
    """Gives a flow run's task states by task name, once `count` of them have ended."""
    from prefect.client.schemas.filters import FlowRunFilter

    def states(flow_run, count):
        def ended():
            tasks = server.read_task_runs(flow_run_filter=FlowRunFilter(id={"any_": [flow_run.id]}))
            found = {task.name: task.state_name for task in tasks if task.end_time}
            return found if len(found) >= count else None

        return _wait_for(ended)

    return states


@pytest.fixture
def logs(server):
    """Gives a flow run's log messages so far, oldest first."""
    from prefect.client.schemas.filters import LogFilter

    def messages(flow_run):
        return [
            log.message for log in server.read_logs(LogFilter(flow_run_id={"any_": [flow_run.id]}))
        ]

    return messages


@pytest.fixture
def artifacts(server):
    """Gives a flow run's artifacts by key."""
    from prefect.client.schemas.filters import ArtifactFilter

    def by_key(flow_run):
        wanted = ArtifactFilter(flow_run_id={"any_": [flow_run.id]})
        return {found.key: found for found in server.read_artifacts(artifact_filter=wanted)}

    return by_key


@pytest.fixture
def submit(server):
    """Hands the worker a run of a deployment. What a test leaves unfinished is cancelled."""
    from prefect.states import Cancelling

    runs = []

    def start(name, state=None, **parameters):
        deployment = server.read_deployment_by_name(f"ea-dgl-{name.partition('-')[0]}/{name}")
        create = server.create_flow_run_from_deployment
        runs.append(create(deployment.id, parameters=parameters, state=state))
        return runs[-1]

    yield start
    for run in runs:
        if not server.read_flow_run(run.id).state.is_final():
            server.set_flow_run_state(run.id, Cancelling())


@pytest.fixture
def ended(server):
    """Waits for a flow run's final state, and gives that."""

    def final_state(flow_run):
        _wait_for(lambda: server.read_flow_run(flow_run.id).state.is_final())
        return server.read_flow_run(flow_run.id).state

    return final_state


@pytest.fixture
def options(small_files, tmp_path):
    """A quick job, as JSON."""
    paths = small_files | {"out": tmp_path / "out", "cache": tmp_path / "cache"}
    return {name: str(path) for name, path in paths.items()} | {"settings": {"rounds": 2}}


@pytest.fixture
def run_file(options, tmp_path):
    path = tmp_path / "nightly.yaml"
    path.write_text(yaml.safe_dump(options))
    return path
