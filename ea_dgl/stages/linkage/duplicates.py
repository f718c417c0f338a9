"""One source to the log-odds of its own pairs, stored as a trained model is."""

from ea_dgl.cache.artifact import Artifact, Summary, Workspace
from ea_dgl.data_contracts import Triples
from ea_dgl.features.own_cells import build
from ea_dgl.models.pairgraph.within.entities import duplicate_links
from ea_dgl.models.pairgraph.workers import workers
from ea_dgl.scoring.table import ScoreTable
from ea_dgl.stages.train.stored import save_model


def score_duplicates(work: Workspace, source: Artifact, stated: bool) -> Summary:
    arrays = build(source.folder)
    if not arrays:
        return {"pairs": 0}
    with workers() as pool:
        triples = Triples.read(source.folder).to_numpy()
        scores, weights = duplicate_links(arrays, triples, stated, pool)
    save_model(ScoreTable(scores), [], work.folder)
    weights.save(work.folder)
    return {"pairs": len(scores)}
