import os
import stat

import pytest

from ea_dgl.cache.recipe import Recipe
from ea_dgl.cache.store import Store


@pytest.fixture(params=[0o022, 0o077, 0o000])
def modes(request, root, tmp_path):
    """Copies a private input into the cache, and gives the permissions of all that is in there."""
    secret = tmp_path / "secret.tsv"
    secret.touch(mode=0o600)

    def modes():
        with Store(root) as store:
            store.obtain(Recipe("inputs", "ea_dgl.pipeline.inputs:copy", {"files": {"a": secret}}))
            store.note_output(tmp_path / "run.json")
            return {path: stat.S_IMODE(path.stat().st_mode) for path in root.rglob("*")}

    umask = os.umask(request.param)
    yield modes
    os.umask(umask)


def test_a_new_cache_is_private(root, modes):
    assert set(modes().values()) == {0o700, 0o600}
    assert stat.S_IMODE(root.stat().st_mode) == 0o700


def test_a_cache_that_others_could_only_read_is_closed_to_them(root, modes):
    for folder in (root, root / "artifacts"):
        folder.mkdir()
        folder.chmod(0o755)
    assert set(modes().values()) == {0o700, 0o600}


def test_a_shared_cache_follows_its_folder(root, modes):
    root.mkdir()
    root.chmod(0o2775)
    for path, mode in modes().items():
        is_content = path.name in ("a", "manifest.json")
        assert mode == (0o2770 if path.is_dir() else 0o640 if is_content else 0o660), path
