"""Puts DGL in the wheel, as pip finds no build of it for a Python after 3.12.

DGL calls its C++ library through ctypes, so its official wheel for 3.12 runs on later Pythons too.
"""

import subprocess
import sys
import zipfile
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

LEFT_OUT = (
    # Compiled for one Python or for torch 2.2, and DGL works without them.
    *("dgl/_ffi/_cy3/core.", "dgl/dgl_sparse/", "dgl/graphbolt/", "dgl/tensoradapter/"),
    # Sample data sets, for which every import of DGL would need pandas.
    *("dgl/data/lrgb.py", "dgl/data/movielens.py"),
)
NO_GRAPHBOLT = '"""Emptied by ea-dgl: DGL imports it, but it loads beside no torch after 2.2."""\n'
EDITS = {
    "dgl/data/__init__.py": (b"from .movielens", b"# Left out by ea-dgl: from .movielens"),
    # Python warns of this docstring's escapes when it first compiles the file.
    "dgl/backend/backend.py": (b'"""Segment reduction', b'r"""Segment reduction'),
}


class BundleDgl(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        self.scratch = TemporaryDirectory()
        folder = Path(self.scratch.name)
        wheel = download(self.config["requirement"], folder)
        with zipfile.ZipFile(wheel) as archive:
            wanted = [name for name in archive.namelist() if not name.startswith(LEFT_OUT)]
            archive.extractall(folder, wanted)
        (folder / "dgl" / "graphbolt.py").write_text(NO_GRAPHBOLT)
        for name, edit in EDITS.items():
            (folder / name).write_bytes((folder / name).read_bytes().replace(*edit))
        # It names DGL's version, makers and licence.
        next(folder.glob("*.dist-info/METADATA")).rename(folder / "dgl" / "METADATA")
        build_data["force_include"][str(folder / "dgl")] = "dgl"
        build_data["tag"] = f"py3-none-{wheel.stem.rpartition('-')[2]}"
        build_data["pure_python"] = False

    def finalize(self, version: str, build_data: dict[str, Any], artifact_path: str) -> None:
        self.scratch.cleanup()


def download(requirement: str, folder: Path) -> Path:
    options = ["--quiet", "--no-deps", "--only-binary=:all:", "--python-version=3.12"]
    command = [sys.executable, "-m", "pip", "download", *options, "--dest", folder, requirement]
    subprocess.run(command, check=True)
    return next(folder.glob("*.whl"))
