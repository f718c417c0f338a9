"""The index of a result of `align`: its right graph, and the links that it has."""

from contextlib import suppress

import numpy as np
import polars as pl
from scipy.sparse import csr_array

from ea_dgl.cache.artifact import Artifact
from ea_dgl.common.arrays import Arrays, load_arrays
from ea_dgl.common.errors import InputError
from ea_dgl.common.ids import indexes_of
from ea_dgl.common.settings import SIDES, pick
from ea_dgl.common.sparse import Rows
from ea_dgl.data_contracts import Entities, Links, Ranking, Rejected
from ea_dgl.features import cells
from ea_dgl.features.new_cells import Tokens
from ea_dgl.features.settings import FeatureSettings
from ea_dgl.formats.settings import IngestSettings
from ea_dgl.models.pairgraph.lookup.indexing import graph_arrays, run_arrays
from ea_dgl.models.pairgraph.restored import Saved, TaughtValues
from ea_dgl.models.pairgraph.tuning import PairGraphSettings
from ea_dgl.pipeline.chain import feature_recipe
from ea_dgl.pipeline.matching.habits import habits_of, keys_of
from ea_dgl.pipeline.matching.index import MatchIndex
from ea_dgl.pipeline.record import RunRecord
from ea_dgl.stages.features import FEATURES_FILE
from ea_dgl.stages.train.learned import has_learned, read_dictionary, read_learned

_LEAST_FREE = 1e-12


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
    targets = _targets(record, Entities.read(left.folder)["id"], entities)
    saved = Saved(read_learned(model.folder, left.folder, right.folder))
    if not (taught := TaughtValues.of(saved)):
        return MatchIndex(habits, targets, pl.Series(dtype=pl.String), {})
    both, settings = (
        _cells(record, left, right),
        pick(PairGraphSettings, record.plan.model_settings),
    )
    words = Tokens.of(both).words
    trigrams = pl.Series(both["trigram_letters"].view("S3")[:, 0]).cast(pl.String)
    dictionaries = {
        kind: _numbered(entries, words, tokens)
        for kind, tokens in (("words", words), ("trigrams", trigrams))
        if len(entries := read_dictionary(model.folder, kind))
    }
    arrays = graph_arrays(both, entities["linkable"].to_numpy(), taught.fields(), settings)
    return MatchIndex(
        habits, targets, words, arrays | taught.arrays() | run_arrays(saved, dictionaries)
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
    """With the left entity that each is `linked_to`, those that answers have it `refused_for`,
    and the log of the chance that it is `free`."""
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
    rejected = Rejected.read(record.artifact("training").folder)
    refusals = (
        rejected.with_columns(left=left_ids.gather(rejected["left"]))
        .group_by("right")
        .agg(refused_for="left")
    )
    entities = entities.join(
        refusals, left_on="index", right_on="right", how="left", maintain_order="left"
    )
    return entities.select(
        "id",
        "refused_for",
        "name",
        linked_to=left_ids.gather(pl.Series(partner).replace(-1, None)),
        free=np.log((1 - claimed).clip(_LEAST_FREE)).astype(np.float32),
    )


def _numbered(entries: pl.DataFrame, words: pl.Series, tokens: pl.Series) -> Rows:
    ends = indexes_of(entries["word"], words), indexes_of(entries["token"], tokens)
    known = entries.with_columns(ends).drop_nulls()
    places = known["word"].to_numpy(), known["token"].to_numpy()
    return Rows.of(csr_array((known["value"].to_numpy(), places), (len(words), len(tokens))))
