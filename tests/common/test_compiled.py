import os
import subprocess
import sys

import pytest

from ea_dgl.common.private_folder import keep_private_folder_in, private_folder

KERNEL = """
from ea_dgl.common.compiled import compiled
from .factor import scaled

@compiled()
def run(x):
    return scaled(x)
"""
FACTOR = """
from ea_dgl.common.compiled import compiled

@compiled(inline="always")
def scaled(x):
    return {} * x
"""
PROGRAM = """
from pathlib import Path
from ea_dgl.cache.store import Store
from loops.kernel import run

Store(Path("job-cache"))
print(run(7), sum(run.stats.cache_hits.values()))
"""


@pytest.fixture
def package(tmp_path):
    package = tmp_path / "loops"
    package.mkdir()
    (package / "__init__.py").touch()
    (package / "kernel.py").write_text(KERNEL)
    (package / "factor.py").write_text(FACTOR.format(2))
    return package


def result_and_cache_hits(package, **variables):
    environment = os.environ | {"PYTHONDONTWRITEBYTECODE": "1"} | variables
    printed = subprocess.check_output(
        [sys.executable, "-c", PROGRAM], cwd=package.parent, env=environment, text=True
    )
    return printed.split()


def test_an_edit_to_an_inlined_function_reaches_the_cached_kernel(package):
    assert result_and_cache_hits(package) == ["14", "0"]
    assert result_and_cache_hits(package) == ["14", "1"]
    (package / "factor.py").write_text(FACTOR.format(3))
    assert result_and_cache_hits(package) == ["21", "0"]


def test_a_read_only_install_keeps_its_machine_code_in_the_cache_of_the_job(package, tmp_path):
    # A file in a folder's place stops root too.
    (blocked := package / "__pycache__").touch()
    homeless = {"HOME": str(blocked), "XDG_CACHE_HOME": str(blocked), "NUMBA_CACHE_DIR": ""}
    (tmp_path / "job-cache").mkdir()
    assert result_and_cache_hits(package, **homeless) == ["14", "0"]
    # Other systems cannot keep the folder safe, and compile again.
    hits = "1" if sys.platform == "linux" else "0"
    assert result_and_cache_hits(package, **homeless) == ["14", hits]
    (folder,) = (tmp_path / "job-cache").iterdir()
    folder.chmod(0o770)
    assert result_and_cache_hits(package, **homeless) == ["14", "0"]


def test_a_link_or_the_folder_of_another_user_is_not_trusted(tmp_path, monkeypatch):
    keep_private_folder_in(tmp_path)
    (tmp_path / "elsewhere").mkdir(mode=0o700)
    (tmp_path / f"machine-code-{os.geteuid()}").symlink_to("elsewhere")
    with pytest.raises(OSError, match="machine-code"):
        private_folder()
    another = os.geteuid() + 1
    monkeypatch.setattr(os, "geteuid", lambda: another)
    with pytest.raises(PermissionError, match="Other users"):
        private_folder()


@pytest.mark.skipif(sys.platform != "linux", reason="Only Linux uses the folder")
def test_a_folder_swapped_in_after_the_check_is_not_used(tmp_path):
    keep_private_folder_in(tmp_path)
    checked = private_folder()
    (folder,) = tmp_path.iterdir()
    folder.rename(tmp_path / "moved")
    folder.mkdir()
    assert checked.samefile(tmp_path / "moved")
