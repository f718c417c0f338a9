import os
import shutil
from pathlib import Path

import pytest

from ea_dgl.common.collector import spare_the_collector

spare_the_collector()

# Workers that each take every core spend their time waiting for one another. NumPy reads this as
# it is imported, so nothing above may import it.
if "PYTEST_XDIST_WORKER" in os.environ:
    os.environ.setdefault("OMP_NUM_THREADS", "1")

# No test may reach a server that the developer has configured.
for name in [name for name in os.environ if name.startswith("PREFECT_")]:
    del os.environ[name]

# Files and folders whose tests take long: most run stages, or start servers or processes.
SLOW = [
    *("benchmark", "benchmarks", "cache", "cli", "flows", "models", "pipeline", "stages"),
    "review",
    *("results/merge", "results/publish", "results/explain", "datasets/test_sample.py"),
    *("common/test_compiled.py", "test_api.py", "test_install.py", "test_thread_counts.py"),
]


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    slow = {Path(__file__).parent / name for name in SLOW}
    for item in items:
        if slow & {item.path, *item.path.parents}:
            item.add_marker(pytest.mark.slow)
    if "PYTEST_XDIST_WORKER" in os.environ:
        _schedule(items)


def _schedule(items):
    """A file stays on one worker, which builds its fixtures once. The long groups start first."""
    named = {item for item in items if item.get_closest_marker("xdist_group")}
    for item in {*items} - named:
        item.add_marker(pytest.mark.xdist_group(f"{item.path.parent.name}.{item.path.stem}"))
    items.sort(key=lambda item: (item not in named, not item.get_closest_marker("slow")))


@pytest.fixture(autouse=True)
def _own_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("EA_DGL_CACHE", str(tmp_path / "cache"))


@pytest.fixture
def shared_cache(request, tmp_path_factory, monkeypatch, _own_cache):
    """One cache for a file whose tests start from the same run, and do not mind what is cached."""
    folder = tmp_path_factory.getbasetemp() / f"cache-of-{request.path.stem}"
    monkeypatch.setenv("EA_DGL_CACHE", str(folder))


@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    if not chromium:
        pytest.skip("Chromium is not installed")
    with pytest.importorskip("playwright.sync_api").sync_playwright() as playwright:
        # No name resolves, so nothing leaves the machine.
        rules = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
        with playwright.chromium.launch(executable_path=chromium, args=[rules]) as browser:
            yield browser


@pytest.fixture(scope="session")
def small_pair():
    from ea_dgl.datasets.synthetic.pair import generate_pair

    return generate_pair(300, seed_share=0.3)


@pytest.fixture
def small_files(small_pair, tmp_path):
    """The small pair as TSV files, by option name."""
    return small_pair.write(tmp_path / "input")
