import pytest
import torch

from ea_dgl.nn.distances import row_distances


@pytest.mark.parametrize("squared", [False, True])
@pytest.mark.parametrize("terms", [(), (2,)])
def test_values_and_gradients_follow_the_dense_formula(squared, terms):
    torch.manual_seed(0)
    vectors = torch.randn(9, 37, requires_grad=True)
    # Anchors repeat, and some meet themselves.
    anchors, others = torch.randint(9, (20, *terms)), torch.randint(9, (20, 6))
    upstream = torch.randn(20, 6).relu()
    gaps = vectors[anchors.view(20, -1)].sum(1, keepdim=True) - vectors[others]
    expected = (gaps.square() if squared else gaps.abs()).sum(-1)
    found = row_distances(vectors, anchors, others, squared=squared)
    torch.testing.assert_close(found, expected)
    gradients = (torch.autograd.grad(each, vectors, upstream) for each in (found, expected))
    torch.testing.assert_close(*gradients, atol=1e-4, rtol=1e-4)
