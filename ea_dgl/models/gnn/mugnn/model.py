"""MuGNN: rules complete both graphs, and a network of two channels prunes what differs.

Rules mined in each graph cross to the other through the relation seeds, and their groundings add
triples. The relation seeds are those of the file `relation_seeds`, relations with the same IRI,
and those that the seeds imply.

    H[l+1] = mean(elu(A1 H[l] W1), elu(A2 H[l] W2)),  output = unit(H[L])

A1 is graph attention. A2 weighs an edge by how like its relation is to any of the other graph's.
The loss has four margin terms: seeds, relation seeds, triples and groundings. A triple's truth is
1 - |h + r - t| / (3 sqrt(dim)), and a grounding's 1 - premises x (1 - conclusion).

Departures from the paper:
- Rules are mined here, by AMIE+'s measures, and their bodies are paths of one or two triples.
- As in the authors' code, A2 is a softmax of cosines, and negative entities are other seeds.

The defaults add these shortcuts. `preset=paper` takes the settings of the authors' code instead:
- Adam takes tens of steps where Adagrad took 500, each on a sample of triples and groundings.
  To that end both ends of a seed start from one vector, and dropout hides whole seeds.
- Rules need a confidence of 0.95, not 0.8, and their losses weigh less.

In that code, and so in the preset, the groundings enter only their own loss, not the graphs. The
preset keeps the paper's full matrices and its mean after each layer, where the code has diagonal
ones and one mean at the end. That code also corrupts a grounding's relation, not its head or tail.
"""

from dataclasses import replace
from functools import partial

import numpy as np

from ea_dgl.common.settings import SIDES
from ea_dgl.models.gnn.mugnn.completion import Completion
from ea_dgl.models.gnn.mugnn.network import MugnnNetwork, MugnnSettings
from ea_dgl.models.gnn.mugnn.relation_seeds import relation_seeds
from ea_dgl.scoring.embeddings import EmbeddingScorer
from ea_dgl.train.fitting import fit_embeddings
from ea_dgl.train.model import Model, Task, Trained


class Mugnn(Model[MugnnSettings]):
    paper = "Multi-Channel Graph Neural Network for Entity Alignment (ACL 2019)"
    settings_type = MugnnSettings
    scorer_type = EmbeddingScorer
    decoder = "greedy"
    needs = ("seeds",)
    features = ("shared_terms",)

    def fit(self, task: Task) -> Trained:
        settings = self.settings
        pairs = relation_seeds(task.graphs, task.seeds, task.features["shared_terms"]["relations"])
        sides = Completion.of_both(
            task.graphs, pairs, settings.rule_confidence, settings.rule_support
        )
        graphs = task.graphs
        if settings.implied_edges:
            graphs = replace(graphs, left=sides[0].graph, right=sides[1].graph)
        build = partial(MugnnNetwork, pairs=pairs, groundings=[side.groundings for side in sides])
        network, trained = fit_embeddings(build, replace(task, graphs=graphs), settings)
        for name, side in zip(SIDES, sides, strict=True):
            trained.exports[f"{name}_rules"] = side.export(name)
        inverse, plain = np.divmod(pairs[:, 1], max(graphs.right.relation_count, 1))
        trained.exports["relation_seeds"] = {
            "left_relation:left": pairs[:, 0],
            "right_relation:right": plain,
            "inverse": inverse == 1,
        }
        summary = trained.summary | {
            "relation_seeds": len(pairs),
            "rules": sum(len(side.rules) for side in sides),
            "groundings": len(network.groundings),
        }
        return replace(trained, summary=summary)


MODEL = Mugnn
