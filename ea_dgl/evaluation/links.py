"""Sets of links against the gold. This runs after training, so the gold never reaches a trainer."""

from base64 import b64decode, b64encode

import numpy as np
import polars as pl

from ea_dgl.cache.artifact import Artifact
from ea_dgl.common.arrays import Bools
from ea_dgl.common.ids import with_indexes
from ea_dgl.common.settings import SIDES
from ea_dgl.data_contracts import Entities
from ea_dgl.evaluation.metrics import judge
from ea_dgl.evaluation.record import AddedLinks
from ea_dgl.train.exports import read_export


def added_links(
    model: Artifact, left: Artifact, right: Artifact, gold: pl.DataFrame, *, complete: bool = False
) -> list[AddedLinks]:
    """From the model's export of the links that it had added itself, at each step."""
    added = read_export(model.folder, "added_links", "step", *SIDES)
    if added is None:
        return []
    added = with_indexes(added, left=Entities.read(left.folder), right=Entities.read(right.folder))
    judged = (
        judge(added, gold, complete=complete)
        .group_by("step")
        .agg(
            precision=pl.col("correct").mean(),
            recall=pl.col("correct").sum() / len(gold.drop_nulls()),
        )
    )
    steps = added.group_by("step").len("links").join(judged, on="step", how="left")
    rows = steps.with_columns(pl.col("recall").fill_null(0)).sort("step").to_dicts()
    return [AddedLinks(**row) for row in rows]


def found_links(matches: pl.DataFrame, gold: pl.DataFrame) -> str:
    flagged = matches.select(*SIDES, found=True)
    found = gold.drop_nulls().join(flagged, on=SIDES, how="left", maintain_order="left")["found"]
    return b64encode(np.packbits(found.is_not_null().to_numpy()).tobytes()).decode()


def found_flags(found: str, count: int) -> Bools:
    return np.unpackbits(np.frombuffer(b64decode(found), np.uint8), count=count).astype(bool)
