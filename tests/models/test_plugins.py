import re
import subprocess
import sys
import tomllib
from importlib import invalidate_caches
from pathlib import Path

import pytest

import ea_dgl
from ea_dgl.common.code_version import code_version, reach
from ea_dgl.models.registry import load_model, model_module, model_names

PAGE = (Path(__file__).parents[2] / "docs" / "architecture.md").read_text("utf-8")
CACHED_RUN = """
import sys
from ea_dgl.pipeline.job import Job
from ea_dgl.pipeline.run import run_in_process
record = run_in_process(Job.model_validate_json(sys.argv[1]))
loaded = {"torch", "neighbourly"} & {*sys.modules}
print(all(stage.cached for stage in record.stages.values()), loaded)
"""


def block(language):
    return re.search(rf"```{language}\n(.*?)```", PAGE, re.DOTALL)[1]


@pytest.fixture
def install(tmp_path, monkeypatch):
    """Lays out what pip would. The files predate this process, as after a real install."""
    site = tmp_path / "site"
    site.mkdir()
    monkeypatch.syspath_prepend(site)
    monkeypatch.setattr("ea_dgl.common.code_version._LOADED_AT", 2**63)

    def install(entries, files, name="plug", version="1.0", group="ea_dgl.models"):
        lines = "".join(f"{key} = {value}\n" for key, value in entries.items())
        files = files | {
            f"{name}.dist-info/METADATA": f"Name: {name}\nVersion: {version}\n",
            f"{name}.dist-info/entry_points.txt": f"[{group}]\n{lines}",
        }
        for path, text in files.items():
            (site / path).parent.mkdir(exist_ok=True, parents=True)
            (site / path).write_text(text)
        invalidate_caches()
        return site

    yield install
    for module in ("plug", "neighbourly"):
        sys.modules.pop(module, None)


def test_the_documented_example_learns_and_is_cached(install, small_files, tmp_path):
    ((group, entries),) = tomllib.loads(block("toml"))["project"]["entry-points"].items()
    site = install(entries, {"neighbourly.py": block("python")}, group=group)
    options = {"model": "Neighbourly", "settings": {"epochs": 10}, "out": tmp_path / "out"}
    result = ea_dgl.align(**small_files, **options)
    # Chance is 0.005.
    assert result.metrics["test_candidates"]["hits@1"] > 0.2
    assert result.record.plan.model_settings["dimensions"] == 64

    command = [sys.executable, "-c", CACHED_RUN, result.record.job.model_dump_json()]
    again = subprocess.run(command, cwd=site, capture_output=True, text=True)
    assert again.stdout.strip() == "True set()", again.stderr


PACKAGE = {
    "plug/__init__.py": "raise RuntimeError('must not be imported')\n",
    "plug/model.py": "from .deep import layer\nimport os, helper\n",
    "plug/deep/layer.py": "from ea_dgl.nn import gates\n",
    "helper.py": "from second import thing\n",
    "second.py": "import helper\n",
}
UNRELATED = {"other.py": "", "plug/out/matches.csv": ""}


@pytest.mark.parametrize("name", PACKAGE | UNRELATED)
def test_an_edit_to_a_plugins_code_changes_its_version(install, name):
    install({"mine": "plug.model:Mine"}, PACKAGE | UNRELATED)
    before = code_version(model_module("mine"))
    install({"mine": "plug.model:Mine"}, {name: (PACKAGE | UNRELATED)[name] + "# edited\n"})
    assert (code_version(model_module("mine")) != before) == (name in PACKAGE)


def test_its_release_its_entry_point_and_the_parts_that_it_uses_count(install):
    versions = set()
    for target, version in [("A", "1"), ("A", "2"), ("B", "2")]:
        install({"mine": f"plug.model:{target}"}, PACKAGE, version=version)
        versions.add(code_version("plug.model"))
    assert len(versions) == 3
    assert "ea_dgl.nn.gates" in reach("plug.model")


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("import no_such_library", "does not load: ModuleNotFoundError"),
        ("Mine = 3", "subclass of Model"),
        (
            "from ea_dgl.train.model import Model\nclass Mine(Model): paper = 'x'",
            "does not define settings_type, scorer_type, decoder, fit",
        ),
    ],
)
def test_a_faulty_plugin_is_named(install, source, message):
    install({"mine": "plug:Mine"}, {"plug.py": source})
    with pytest.raises(ea_dgl.InputError, match=f"'mine' .*{message}"):
        load_model("mine")


def test_names_cannot_be_taken_over(install):
    install({"paris": "plug:Mine", "Mine": "plug:Mine"}, {})
    install({"mine": "rival:Mine"}, {}, name="rival")
    assert model_module("paris") == "ea_dgl.models.paris.model"
    assert model_names().count("mine") == 1
    with pytest.raises(ea_dgl.InputError, match="plug:Mine and rival:Mine"):
        model_module("mine")
