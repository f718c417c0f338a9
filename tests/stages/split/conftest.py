from itertools import count
from types import SimpleNamespace

import pytest

from ea_dgl.cache.recipe import Recipe
from ea_dgl.cache.store import Store
from ea_dgl.common.settings import pick
from ea_dgl.data_contracts import Entities, Links, Rejected, TestLinks
from ea_dgl.formats.settings import IngestSettings
from ea_dgl.pipeline.job import Job
from ea_dgl.pipeline.sources import find_sources
from ea_dgl.stages.split.settings import SplitSettings


@pytest.fixture(scope="session")
def split(tmp_path_factory):
    """Runs `ingest` and `split` on files given as text, bytes or paths. Gives pairs of ids."""
    root, numbers = tmp_path_factory.mktemp("split"), count()
    store = Store(root / "cache")

    def run(settings=None, fold=None, types=(), read=None, **files):
        folder, settings = root / str(next(numbers)), settings or {}
        folder.mkdir()
        for name, content in files.items():
            if isinstance(content, str | bytes):
                files[name] = folder / name
                files[name].write_bytes(content.encode() if isinstance(content, str) else content)
        sources = find_sources(Job(fold=fold, types=types, read=read or {}, **files))
        made = {}
        for side, graph in sources.graphs.items():
            arguments = {"side": side, "files": graph, "settings": pick(IngestSettings, settings)}
            made[side], _ = store.obtain(
                Recipe("ingest", "ea_dgl.stages.ingest.stage:ingest", arguments)
            )
        arguments = made | {"files": sources.links, "settings": pick(SplitSettings, settings)}
        for part in ["training", "validation", "test"][: 2 + sources.links.has_test_links]:
            recipe = Recipe("split", f"ea_dgl.stages.split.stage:{part}_links", arguments)
            made[part], _ = store.obtain(recipe)
        left, right = (Entities.read(made[side].folder)["id"] for side in sources.graphs)

        def pairs(contract, part):
            if part not in made:
                return None
            table = contract.read(made[part].folder)
            ends = {"left": left.gather(table["left"]), "right": right.gather(table["right"])}
            return set(table.with_columns(**ends).rows())

        return SimpleNamespace(
            training={row[:2] for row in pairs(Links, "training")},
            answered={row[:2] for row in pairs(Links, "training") if row[2] == "answer"},
            validation={row[:2] for row in pairs(Links, "validation")},
            rejected=pairs(Rejected, "training"),
            test=pairs(TestLinks, "test"),
            notices=[line for part in made.values() for line in part.summary.get("notices", [])],
            artifacts=made,
        )

    return run
