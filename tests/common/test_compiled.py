import os
import subprocess
import sys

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
PROGRAM = "from loops.kernel import run; print(run(7), sum(run.stats.cache_hits.values()))"


def test_an_edit_to_an_inlined_function_reaches_the_cached_kernel(tmp_path):
    package = tmp_path / "loops"
    package.mkdir()
    (package / "__init__.py").touch()
    (package / "kernel.py").write_text(KERNEL)

    def result_and_cache_hits(factor):
        (package / "factor.py").write_text(FACTOR.format(factor))
        environment = os.environ | {"PYTHONDONTWRITEBYTECODE": "1"}
        printed = subprocess.check_output(
            [sys.executable, "-c", PROGRAM], cwd=tmp_path, env=environment, text=True
        )
        return printed.split()

    assert result_and_cache_hits(2) == ["14", "0"]
    assert result_and_cache_hits(2) == ["14", "1"]
    assert result_and_cache_hits(3) == ["21", "0"]
