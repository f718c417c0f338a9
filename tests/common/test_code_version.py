import os
import time
from importlib import import_module
from unittest.mock import patch

import grimp
import pytest

from ea_dgl.common.code_version import reach
from ea_dgl.models.registry import model_module, model_names

SOURCES = {
    "stage.py": (
        "from ea_dgl import top\n"
        "from ea_dgl.parts import (\n    first,\n    second as other,\n)\n"
        "def late():\n    import ea_dgl.lazy\n"
    ),
    "top.py": "from ea_dgl.deep import thing\n",
    "deep.py": "from ea_dgl.top import circle\n",
    "lazy.py": "",
    "parts/__init__.py": "from .own import thing\n",
    "parts/first.py": "from . import sibling\nfrom ..above import thing\n",
    "parts/second.py": "try:\n    pass\nexcept OSError:\n    from \\\n  .fallback import thing\n",
    "parts/sibling.py": "",
    "parts/fallback.py": "",
    "parts/own.py": "",
    "above.py": "",
    "parts/templates/inner/page.html": "",
}
UNRELATED = ["__init__.py", "other.py", "parts/third.py", "parts/templates/.page.swp"]


@pytest.fixture
def package(tmp_path):
    """A small package of our name, around a copy of the module under test."""
    folder = tmp_path / "ea_dgl"
    for name, text in (SOURCES | dict.fromkeys(UNRELATED, "")).items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    return folder


def start_process(package):
    """What a new process would see: `code_version` with nothing remembered."""
    module = import_module("ea_dgl.common.code_version")
    scope = {}
    with patch("ea_dgl.__path__", [str(package)]):
        exec(module.__loader__.get_code(module.__name__), scope)
    return lambda: scope["code_version"]("ea_dgl.stage")


@pytest.mark.parametrize("name", [*SOURCES, *UNRELATED])
def test_an_edit_counts_if_the_stage_can_reach_it(package, name):
    before = start_process(package)()
    with (package / name).open("a") as file:
        file.write("# edited\n")
    assert (start_process(package)() != before) == (name in SOURCES)


def test_a_reinstall_of_the_same_code_changes_nothing(package):
    before = start_process(package)()
    for shift in (-1000, 1000):
        os.utime(package / "deep.py", (time.time() + shift,) * 2)
        assert start_process(package)() == before


def test_a_process_whose_code_is_edited_under_it_shares_no_version(package):
    live = start_process(package)
    before = live()
    (package / "deep.py").write_text("# edited\n")
    os.utime(package / "deep.py", ns=(time.time_ns(),) * 2)
    assert live() == live()
    assert live() not in (before, start_process(package)())


def test_no_real_import_is_missed():
    graph = grimp.build_graph("ea_dgl", cache_dir=None)
    for module in graph.modules - {"ea_dgl"}:
        imported = graph.find_modules_directly_imported_by(module) - {"ea_dgl"}
        assert imported <= reach(module), module


@pytest.mark.parametrize("model", model_names())
def test_no_edit_to_a_later_stage_retrains(model):
    later = ("stages.align", "stages.report", "results", "flows", "cli", "pipeline")
    later = tuple(f"ea_dgl.{name}" for name in later)
    reached = reach("ea_dgl.stages.train.stage", model_module(model))
    assert [name for name in reached if name.startswith(later)] == []
