"""The index of a result of `resolve`: the members of all clusters, under shared attributes."""

from collections.abc import Mapping

import numpy as np
import polars as pl

from ea_dgl.cache.artifact import Artifact
from ea_dgl.common.ids import indexes_of
from ea_dgl.common.order import fixed_hash
from ea_dgl.common.settings import pick
from ea_dgl.data_contracts import AttributeNames, Attributes, Entities
from ea_dgl.data_contracts.clusters import Clusters
from ea_dgl.data_contracts.linkage import SharedAttributes
from ea_dgl.features.cells import cells_of
from ea_dgl.features.new_cells import Tokens, new_cells
from ea_dgl.features.statements import NAME
from ea_dgl.formats.settings import IngestSettings
from ea_dgl.models.pairgraph.lookup.clusters import cluster_arrays
from ea_dgl.models.pairgraph.lookup.indexing import graph_arrays
from ea_dgl.models.pairgraph.restored import unmeasured_fields
from ea_dgl.models.pairgraph.tuning import PairGraphSettings
from ea_dgl.pipeline.matching.habits import Habits, habits_of, keys_of
from ea_dgl.pipeline.matching.index import MatchIndex
from ea_dgl.pipeline.record import ResolveRecord

_EXAMPLES = 3000


def index_of_clusters(record: ResolveRecord) -> MatchIndex:
    sources = {name: record.artifact(own) for name, own in sorted(record.graphs.items())}
    clusters = Clusters.read(record.artifact("clusters").folder)
    shared = SharedAttributes.read(record.artifact("linkage").folder)
    shared = shared.with_columns(number=pl.col("shared").rank("dense").cast(pl.Int32) - 1)
    numbers = {name: _shared_numbers(name, own, shared) for name, own in sources.items()}
    habits = _habits(record, sources, numbers, shared)
    members, stated = _members(sources, clusters, numbers)
    cells = cells_of(stated.with_columns(side=0), [len(members)])
    if not cells:
        return MatchIndex(habits, members, pl.Series(dtype=pl.String), {})

    settings, tokens = pick(PairGraphSettings, record.plan.model_settings), Tokens.of(cells)
    fields = unmeasured_fields(
        np.flatnonzero(np.bincount(cells["attribute"]))[:, None].repeat(2, 1)
    )
    arrays = graph_arrays(cells, np.ones(len(members), bool), fields, settings)
    arrays["cluster"] = members["cluster"].to_numpy().astype(np.int32)
    described = np.flatnonzero(np.diff(cells["cell_starts"]))
    own = np.sort(described[fixed_hash(members["id"].gather(described)).arg_sort()[:_EXAMPLES]])
    rows = stated.filter(pl.col("entity").is_in(own.tolist()))
    rows = rows.with_columns(entity=np.searchsorted(own, rows["entity"]).astype(np.int32))
    sample = new_cells(rows, len(own), tokens, habits.readings)
    arrays |= cluster_arrays(arrays, sample, own, settings)
    return MatchIndex(habits, members, tokens.words, arrays)


def _shared_numbers(name: str, source: Artifact, shared: pl.DataFrame) -> pl.Series:
    """For each attribute of the source."""
    own = shared.filter(source=name)
    return own["number"].gather(
        indexes_of(AttributeNames.read(source.folder)["id"], own["attribute"])
    )


def _members(
    sources: Mapping[str, Artifact], clusters: pl.DataFrame, numbers: Mapping[str, pl.Series]
) -> tuple[pl.DataFrame, pl.DataFrame]:
    """Their `source`, `id`, `name` and `cluster`; and rows of `entity`, `attribute` and `text`."""
    members: list[pl.DataFrame] = []
    stated = []
    for name, source in sources.items():
        own = Entities.read(source.folder).join(
            clusters.filter(source=name), on="id", maintain_order="left"
        )
        own = own.with_row_index("member", sum(map(len, members))).cast({"member": pl.Int32})
        values = Attributes.read(source.folder)
        values = values.with_columns(attribute=numbers[name].gather(values["attribute"]))
        values = values.join(
            own.select("member", entity="index"), on="entity", maintain_order="left"
        )
        stated += [
            values.select(entity="member", attribute="attribute", text="value"),
            own.select(entity="member", attribute=NAME, text="name"),
        ]
        members.append(own.select("source", "id", "name", "cluster"))
    return pl.concat(members, rechunk=True), pl.concat(stated).drop_nulls()


def _habits(
    record: ResolveRecord,
    sources: Mapping[str, Artifact],
    numbers: Mapping[str, pl.Series],
    shared: pl.DataFrame,
) -> Habits:
    """A new row may be written like any of the sources, or like the table of records."""
    # A heading that means different things in two sources is recognised by its values instead.
    clear = shared.filter(pl.col("number").n_unique().over("attribute") == 1)
    names = dict(shared.select("shared", "number").rows())
    names = {name: number for name, number in names.items() if name not in shared["attribute"]}
    habits = Habits(attributes=names | dict(clear.select("attribute", "number").rows()))
    habits.labels = dict(shared.select("number", "shared").rows())
    for name, source in sources.items():
        own = habits_of(source.folder, pick(IngestSettings, record.plan.stage_settings))
        habits.relations |= own.relations
        habits.keys += keys_of(source)
        habits.ignored |= {*record.job.read_options(name).ignore} - habits.attributes.keys()
        habits.naming += [numbers[name][attribute] for attribute in own.naming]
        habits.has_names_in_ids |= own.has_names_in_ids
        habits.readings += [(numbers[name][at], text, filler) for at, text, filler in own.readings]
    habits.naming = list(dict.fromkeys(habits.naming))
    return habits
