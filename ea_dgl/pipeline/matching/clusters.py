"""New entities against a result of `resolve`."""

from collections.abc import Callable

import numpy as np
import polars as pl

from ea_dgl.common.errors import InputError
from ea_dgl.data_contracts.updates import NewMembers
from ea_dgl.decode.propagation import matching_marginals
from ea_dgl.models.pairgraph.lookup.clusters import best_of_clusters
from ea_dgl.pipeline.matching.cluster_index import index_of_clusters
from ea_dgl.pipeline.matching.matcher import Matched, Matcher
from ea_dgl.pipeline.matching.rows import NewEntities
from ea_dgl.pipeline.record import ResolveRecord
from ea_dgl.scoring.best import sole_best
from ea_dgl.scoring.pairs import ScoredPairs

_COLUMNS = NewMembers.create_empty().schema
_ADVICE = "To let edges count, add the entities to their source and run `ea-dgl resolve` again."


class ClusterMatcher(Matcher[ResolveRecord]):
    contract = NewMembers

    def __init__(
        self, record: ResolveRecord, on_indexing: Callable[[], None] | None = None
    ) -> None:
        super().__init__(record, index_of_clusters, on_indexing)

    def _match(self, new: NewEntities, threshold: float | None) -> Matched:
        if not self._values or new.values.is_empty():
            raise InputError(f"A new entity's cluster is found by names and values. {_ADVICE}")
        names, count = new.names(self.habits), len(new.ids)
        scores = self._values.score(new.stated(names), count)
        scores = scores.where(best_of_clusters(scores, self._index.arrays["cluster"]))
        # Any number of new entities may join one cluster, so each has a row of its own.
        rows = ScoredPairs(scores.left, np.zeros(len(scores), np.int32), scores.score)
        found = matching_marginals(rows, 1, exclusive=False).probability
        joins = sole_best(scores.left, found) & (found >= (0.5 if threshold is None else threshold))
        score = (1 - np.bincount(scores.left, found, count)).clip(0)
        member = np.full(count, -1)
        score[scores.left[joins]], member[scores.left[joins]] = found[joins], scores.right[joins]
        best = self._index.targets.select(pl.all().gather(pl.Series(member).replace(-1, None)))
        columns = new.ids, best["cluster"], score, names, best["source"], best["id"], best["name"]
        table = pl.DataFrame(dict(zip(_COLUMNS, columns, strict=True)), _COLUMNS)
        return Matched(
            # Shorter ids first, so that row numbers stay in order.
            table.sort(pl.col("id").str.len_bytes(), "id") if count > 1 else table,
            f"Found a cluster for {joins.sum():,} of {count:,} new entities.",
            (f"Only names and values were compared. {_ADVICE}",) * bool(len(new.triples)),
        )
