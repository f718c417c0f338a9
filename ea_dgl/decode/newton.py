"""The maximisation step of learning evidence from a matching's own probabilities."""

import numpy as np

from ea_dgl.common.arrays import Floats

_FARTHEST_STEP = 2.0
_SETTLED = 1e-4


def newton_step(
    weights: Floats, design: Floats, believed: Floats, alone: Floats, precision: Floats
) -> Floats:
    """Better `weights` for the logistic regression of the beliefs on `design` (pairs, weights).

    `alone` is what the regression predicts now. `precision` holds each weight near zero.
    """
    curvature = np.maximum(alone * (1 - alone), np.abs(believed - alone) / _FARTHEST_STEP)
    active = np.flatnonzero(curvature > _SETTLED)
    rows = design[active]
    hessian = (rows.T * curvature[active].astype(rows.dtype)) @ rows
    gradient = rows.T @ (believed - alone)[active].astype(rows.dtype)
    step = np.linalg.solve(hessian + np.diag(precision), gradient - precision * weights)
    return weights + step.astype(weights.dtype)
