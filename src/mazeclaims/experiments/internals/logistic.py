"""Fit many logistic regressions on the same features at once, for the linear probes.

Each fit is the one that scikit-learn gives with ``C=1``. Newton's method reaches the unique
optimum, so every machine gets the same fit. Only the gradient decides where the method ends. The
Hessian, which takes most of the time, can therefore be computed in single precision and reused for
several steps.

The work is done on each sample's *lean*, tanh(score / 2), which is twice its chance less one. Both
the loss and its derivatives follow from it.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.linalg import cho_factor
from scipy.linalg.lapack import dpotrs

from mazeclaims.mazes.rng import Bools, Floats

MOST_STEPS = 200
# A fit is done when one more step would lower the loss by less than this for each sample.
TOLERANCE = 1e-12
WORTH_REUSING = 10  # a Hessian is reused while each step shrinks that expected fall by this factor
ROUNDING = 1e-12  # the rounding error that is allowed in the loss, for each sample
JITTER = 1e-7  # keeps a Hessian positive definite in spite of rounding


def _leans_and_losses(
    weights: Floats, design: Floats, pulls: Floats, ridge: Floats
) -> tuple[Floats, Floats]:
    """Return the leans, as (fit, sample), and each fit's penalised log loss less a constant."""
    halves = weights / 2 @ design.T
    leans = np.tanh(halves)
    # Each term is log(cosh(half)), in a form that cannot overflow.
    terms = np.abs(halves, out=halves).sum(axis=1) - np.log1p(
        np.abs(leans, out=halves), out=halves
    ).sum(axis=1)
    return leans, terms + (weights * (ridge * weights - pulls)).sum(axis=1) / 2


def _whitened(features: Floats) -> tuple[Floats, Floats]:
    """Return a design matrix that suits single precision, and the map back from its weights."""
    centre = features.mean(axis=0)
    variances, axes = np.linalg.eigh((features - centre).T @ (features - centre))
    axes /= np.sqrt(variances.clip(min=0) + 1)
    back = np.block([[axes, np.zeros((len(axes), 1))], [-centre @ axes, len(features) ** -0.5]])
    return np.column_stack([features, np.ones(len(features))]) @ back, back


def _hessian_factor(design: NDArray[np.float32], leans: Floats, ridge: Floats) -> Any:
    """Return the Cholesky factor of one fit's Hessian. The design has shape (weight, sample)."""
    weighted = design * np.sqrt((1 - leans**2) / 4).astype(np.float32)
    hessian = weighted @ weighted.T + np.diag(ridge + JITTER)
    return cho_factor(hessian, check_finite=False)[0]


def _newton_step(factor: Any, gradient: Floats) -> Floats:
    """Return the inverse Hessian times the gradient."""
    return np.asarray(dpotrs(factor, gradient)[0])


def fit_logistic(features: Floats, labels: Bools) -> Floats:
    """Fit an L2-penalised logistic regression for each column of labels.

    Args:
        features: An array of shape (sample, feature).
        labels: An array of shape (sample, fit). Each column must hold both outcomes.

    Returns:
        An array with a column for each fit: its weights, and last its intercept, which has no
        penalty.
    """
    design, back = _whitened(features)
    ridge = np.square(back[:-1]).sum(axis=0)  # the penalty on each whitened weight
    single_precision = np.ascontiguousarray(design.T, np.float32)
    pulls = (2.0 * labels.T - 1) @ design  # all that the loss needs of the labels, as (fit, weight)
    weights, expected_fall = np.zeros_like(pulls), np.full(len(pulls), np.nan)
    leans, losses = np.zeros(labels.T.shape), np.zeros(len(pulls))
    factors = [_hessian_factor(single_precision, np.zeros(len(design)), ridge)] * len(pulls)
    for _ in range(MOST_STEPS):
        gradients = (leans @ design - pulls) / 2 + ridge * weights
        steps = np.array([*map(_newton_step, factors, gradients)])
        before, expected_fall = expected_fall, (steps * gradients).sum(axis=1) / len(design)
        if (expected_fall < TOLERANCE).all():
            return np.asarray(back @ (weights - steps).T)
        is_slow = (WORTH_REUSING * expected_fall > before) & (expected_fall >= TOLERANCE)
        for fit in np.flatnonzero(is_slow):
            factors[fit] = _hessian_factor(single_precision, leans[fit], ridge)
            steps[fit] = _newton_step(factors[fit], gradients[fit])
        while True:  # halve each step that overshoots
            moved = weights - steps
            leans, reached = _leans_and_losses(moved, design, pulls, ridge)
            overshot = reached > losses + ROUNDING * len(design)
            if not overshot.any():
                break
            steps[overshot] /= 2
        weights, losses = moved, reached
    raise ArithmeticError("a logistic regression did not converge")
