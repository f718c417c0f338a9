from itertools import count

import polars as pl
import pytest

from ea_dgl.cache.artifact import Artifact, Manifest, Workspace
from ea_dgl.common.digests import digest_folder
from ea_dgl.data_contracts import Attributes, Entities


@pytest.fixture
def stage(tmp_path):
    """Runs a stage's function, with no cache, and gives its artifact."""
    numbers = count()

    def run(function, **arguments):
        folder = tmp_path / f"artifact{next(numbers)}"
        folder.mkdir()
        summary = function(Workspace(folder, folder), **arguments) or {}
        files = digest_folder(folder)
        return Artifact(folder, Manifest(stage="", key="", files=files, summary=summary, seconds=0))

    return run


@pytest.fixture
def source(stage):
    """An ingested source, from each entity's values. The first is its name."""

    def write(work, rows):
        names = [values[0] if values else None for values in rows.values()]
        entities = pl.DataFrame({"id": list(rows), "name": pl.Series(names, dtype=pl.String)})
        linkable = ~pl.col("id").str.starts_with("class")
        Entities.write(entities.with_row_index().with_columns(linkable=linkable), work.folder)
        cells = [
            (entity, attribute, value, None, None)
            for entity, values in enumerate(rows.values())
            for attribute, value in enumerate(values)
        ]
        schema = Attributes.create_empty().schema
        Attributes.write(pl.DataFrame(cells, schema, orient="row"), work.folder)
        return {"classes": [], "missing_types": [], "missing_name_attributes": []}

    return lambda rows: stage(write, rows=rows)
