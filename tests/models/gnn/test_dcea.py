import torch
from torch.nn.functional import normalize

from ea_dgl.models.gnn.dcea.decision_fusion import fuse, tune_weights

from ...train.by_hand import graph_of, task_of


def test_decision_fusion_trusts_the_view_that_ranks_validation_links_right():
    torch.manual_seed(0)
    good, noise = normalize(torch.randn(40, 3)).repeat(2, 1), normalize(torch.randn(80, 3))
    task = task_of(graph_of(40), graph_of(40), validation=[(at, at) for at in range(40)])
    weights = tune_weights([noise, good], torch.tensor([0.5, 0.5]), task)
    torch.testing.assert_close(weights, torch.tensor([0.1, 0.9]))
    fused = fuse([noise, good], weights)
    torch.testing.assert_close(fused @ fused.T, 0.1 * noise @ noise.T + 0.9 * good @ good.T)
