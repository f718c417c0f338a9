"""Every way of getting the source gives a whole package."""

import os
import shutil
import subprocess
import sys
import tarfile
import zipfile
from pathlib import Path

import pytest
from packaging.tags import platform_tags

ROOT = Path(__file__).parents[1]
LINKED = ("data_contracts", "deployments", "flows")
JUNK = shutil.ignore_patterns("__pycache__", ".*")
DGL_FOR_PYTHON_3_12 = {
    "dgl/__init__.py": "",
    "dgl/libdgl.so": "",
    "dgl/_ffi/_cy3/core.cpython-312.so": "",
    "dgl/backend/backend.py": '"""Segment reduction operator, \\Phi."""',
    "dgl/data/__init__.py": "from .movielens import MovieLensDataset",
    "dgl/data/movielens.py": "import pandas",
    "dgl/graphbolt/__init__.py": "import torchdata",
    "dgl-2.1.0.dist-info/METADATA": "Metadata-Version: 2.1\nName: dgl\nVersion: 2.1.0\n",
    "dgl-2.1.0.dist-info/WHEEL": "Wheel-Version: 1.0\n",
}
BUNDLED = {"dgl/METADATA", "dgl/__init__.py", "dgl/graphbolt.py", "dgl/libdgl.so"}
BUNDLED |= {"dgl/backend/backend.py", "dgl/data/__init__.py"}
PLATFORM = next(iter(platform_tags()))


@pytest.fixture(autouse=True)
def index_with_a_small_dgl(tmp_path, monkeypatch):
    with zipfile.ZipFile(tmp_path / f"dgl-2.1.0-cp312-cp312-{PLATFORM}.whl", "w") as wheel:
        for name, text in DGL_FOR_PYTHON_3_12.items():
            wheel.writestr(name, text)
    monkeypatch.setenv("PIP_CONFIG_FILE", os.devnull)
    monkeypatch.setenv("PIP_NO_INDEX", "1")
    monkeypatch.setenv("PIP_FIND_LINKS", str(tmp_path))


@pytest.fixture(params=["links", "text files", "no links"])
def source(request, tmp_path):
    """Git without symbolic links, and pip with a zip archive, turn each link into a text file."""
    source = tmp_path / "source"
    for folder in ("ea_dgl", *LINKED):
        shutil.copytree(ROOT / folder, source / folder, symlinks=True, ignore=JUNK)
    for file in ("pyproject.toml", "hatch_build.py", "README.md", "LICENSE"):
        shutil.copy(ROOT / file, source)
    for name in LINKED:
        link = source / "ea_dgl" / name
        link.unlink(missing_ok=True)
        if request.param == "links":
            link.symlink_to(f"../{name}")
        elif request.param == "text files":
            link.write_text(f"../{name}")
    return source


def python(program, folder):
    environment = os.environ | {"PYTHONPATH": str(folder)}
    command = [sys.executable, "-c", program]
    return subprocess.check_output(command, cwd=folder, env=environment, text=True).strip()


def build(kind, source):
    name = python(f"from hatchling import build; print(build.build_{kind}('dist'))", source)
    return source / "dist" / name


def installed_by(wheel):
    with zipfile.ZipFile(wheel) as archive:
        return sorted(name for name in archive.namelist() if ".dist-info/" not in name)


def files_in(folder):
    inside = (path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder.parent).as_posix() for path in inside}


def test_a_wheel_holds_dgl_and_the_whole_package_even_if_built_from_an_sdist(source, tmp_path):
    whole = files_in(source / "ea_dgl") - {f"ea_dgl/{name}" for name in LINKED}
    whole |= {f"ea_dgl/{file}" for name in LINKED for file in files_in(source / name)}
    assert "ea_dgl/deployments/prefect.yaml" in whole
    whole |= BUNDLED
    wheel = build("wheel", source)
    assert wheel.name.endswith(f"-py3-none-{PLATFORM}.whl")
    assert installed_by(wheel) == sorted(whole)
    with tarfile.open(build("sdist", source)) as archive:
        archive.extractall(tmp_path / "sdist", filter="data")
    (unpacked,) = (tmp_path / "sdist").iterdir()
    assert installed_by(build("wheel", unpacked)) == sorted(whole)


def test_an_editable_install_points_at_the_source_and_copies_only_dgl(source):
    wheel = build("editable", source)
    (pointer,) = set(installed_by(wheel)) - BUNDLED
    assert source.samefile(zipfile.Path(wheel, pointer).read_text().strip())
    assert zipfile.Path(wheel, "dgl/backend/backend.py").read_text().startswith('r"""')
    assert zipfile.Path(wheel, "dgl/data/__init__.py").read_text().startswith("#")


def test_the_source_imports_in_place_and_an_edit_to_a_contract_counts(source):
    program = """
from importlib.util import find_spec
from ea_dgl.common.code_version import code_version

print(code_version("ea_dgl.stages.ingest.stage"))
for name in ("flows", "data_contracts"):
    print(find_spec(f"ea_dgl.{name}").origin)
"""
    before, flows, contracts = python(program, source).splitlines()
    assert (source / "flows" / "__init__.py").samefile(flows)
    assert (source / "data_contracts" / "__init__.py").samefile(contracts)
    with (source / "data_contracts" / "graphs.py").open("a") as file:
        file.write("# edited\n")
    assert python(program, source).splitlines()[0] != before
