"""New left entities against a result of `align`."""

from contextlib import suppress

import numpy as np
import polars as pl

from ea_dgl.cache.artifact import Artifact
from ea_dgl.common.arrays import Arrays, load_arrays
from ea_dgl.common.errors import InputError
from ea_dgl.common.settings import SIDES, pick
from ea_dgl.data_contracts import Entities, Links, Ranking
from ea_dgl.features import cells
from ea_dgl.features.settings import FeatureSettings
from ea_dgl.formats.settings import IngestSettings
from ea_dgl.models.pairgraph.restored import Saved
from ea_dgl.models.pairgraph.tuning import PairGraphSettings
from ea_dgl.pipeline.chain import feature_recipe
from ea_dgl.pipeline.matching.habits import habits_of, keys_of
from ea_dgl.pipeline.matching.index import MatchIndex
from ea_dgl.pipeline.record import RunRecord
from ea_dgl.stages.features import FEATURES_FILE
from ea_dgl.stages.train.learned import has_learned, read_dictionary, read_learned

_LEAST_FREE = 1e-12


def check_can_match(record: RunRecord) -> None:
    if record.plan.model != "pairgraph":
        raise InputError(
            f"Only pairgraph can match new entities, and this result is from {record.plan.model}. "
            "Run `ea-dgl align` again without --model."
        )


def index_of_links(record: RunRecord) -> MatchIndex:
    left, right, model = map(record.artifact, (*SIDES, "model"))
    if not has_learned(model.folder):
        raise InputError(
            "This result is from a release that did not keep what it learned. "
            "Run `ea-dgl align` on its inputs again."
        )
    habits = habits_of(left.folder, pick(IngestSettings, record.plan.stage_settings))
    habits.keys, habits.ignored = keys_of(left), {*record.job.read.left.ignore}
    entities = Entities.read(right.folder)
    return MatchIndex.of(
        habits,
        _targets(record, Entities.read(left.folder)["id"], entities),
        entities["linkable"].to_numpy(),
        _cells(record, left, right),
        Saved(read_learned(model.folder, left.folder, right.folder)),
        lambda kind: read_dictionary(model.folder, kind),
        pick(PairGraphSettings, record.plan.model_settings),
    )


def _cells(record: RunRecord, left: Artifact, right: Artifact) -> Arrays:
    """The run's own, if this code made them and the cache still has them."""
    settings = pick(FeatureSettings, record.plan.stage_settings)
    key = feature_recipe("cells", left, right, settings).key()
    if record.stages["features"].artifacts["cells"].startswith(key):
        with suppress(InputError):
            return load_arrays(record.artifact("cells").folder / FEATURES_FILE)
    return cells.build(left.folder, right.folder, settings)


def _targets(record: RunRecord, left_ids: pl.Series, entities: pl.DataFrame) -> pl.DataFrame:
    claimed, partner = np.zeros(len(entities)), np.full(len(entities), -1)
    if not record.plan.model_settings["many_to_one"]:
        alignment = record.artifact("alignment")
        ranking = Ranking.read(alignment.folder)
        parts = (record.artifact(part).folder for part in ("training", "validation"))
        given = pl.concat(map(Links.read, parts))
        links = pl.concat(table.select(SIDES) for table in (ranking.filter("matched"), given))
        partner[links["right"].to_numpy()] = links["left"].to_numpy()
        claimed[partner >= 0] = 1
        if alignment.summary["probabilities"]:
            claimed[:] = np.bincount(ranking["right"], ranking["score"], len(entities))
            claimed[given["right"].to_numpy()] = 1
    return entities.select(
        "id",
        "name",
        linked_to=left_ids.gather(pl.Series(partner).replace(-1, None)),
        free=np.log((1 - claimed).clip(_LEAST_FREE)).astype(np.float32),
    )
