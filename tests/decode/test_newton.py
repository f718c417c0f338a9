import numpy as np
from scipy.special import expit

from ea_dgl.decode.newton import newton_step


def test_the_steps_settle_where_the_penalised_likelihood_is_flat():
    design = np.random.default_rng(0).normal(size=(200, 3))
    believed, precision = expit(design @ [2, -1, 0]), np.array([1e-9, 1e-9, 1.0])
    weights = np.zeros(3)
    for _ in range(12):
        weights = newton_step(weights, design, believed, expit(design @ weights), precision)
    np.testing.assert_allclose(weights, [2, -1, 0], atol=1e-6)
    held = newton_step(weights, design, believed, believed, np.array([1e9, 1e-9, 1.0]))
    assert abs(held[0]) < 1e-6
