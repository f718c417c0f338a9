import subprocess
import sys
from importlib.util import find_spec

import pytest

PROGRAM = """
from ea_dgl.common.collector import spare_the_collector
spare_the_collector()
import triton
"""


def test_a_process_that_loaded_triton_ends_in_silence():
    if not find_spec("triton"):
        pytest.skip("This build of torch has no Triton")
    ended = subprocess.run([sys.executable, "-c", PROGRAM], capture_output=True, text=True)
    assert (ended.returncode, ended.stderr) == (0, "")
