"""One source to the log-odds of its own pairs."""

import numpy as np

from ea_dgl.cache.artifact import Artifact, Summary, Workspace
from ea_dgl.common.arrays import save_arrays
from ea_dgl.features.own_cells import build
from ea_dgl.models.pairgraph.within.search import own_links
from ea_dgl.models.pairgraph.within.values import OwnValues
from ea_dgl.models.pairgraph.workers import workers
from ea_dgl.scoring.pairs import grouped, pair_keys
from ea_dgl.stages.linkage.scores import OWN_SCORES


def score_duplicates(work: Workspace, source: Artifact, stated: bool) -> Summary:
    """Writes pairs of entities. Each has the `key` of its records' match weights."""
    arrays = build(source.folder)
    if not arrays:
        return {"pairs": 0}
    record = arrays["record"]
    entities = np.flatnonzero(record >= 0)
    entities = entities[grouped(record[entities])]
    is_copy = np.diff(record[entities], prepend=-1) == 0
    copies = np.flatnonzero(is_copy)
    with workers() as pool:
        copied = np.unique(record[entities[copies]])
        scores, weights = own_links(OwnValues(arrays), copied, stated, pool)
    # A record's first entity stands for it. Each equal copy is linked to the one before it.
    first, differing = entities[~is_copy], scores.where(scores.left != scores.right)
    left = np.append(first[differing.left], entities[copies - 1])
    right = np.append(first[differing.right], entities[copies])
    ends = record[left], record[right]
    found = {
        "left": left,
        "right": right,
        "score": scores.lookup(*ends, 0),
        "key": pair_keys(*ends),
    }
    save_arrays(found, work.folder / OWN_SCORES)
    weights.save(work.folder)
    return {"pairs": len(left)}
