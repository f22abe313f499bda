"""Solving the problem on a working set, by proximal gradient descent with momentum."""

import math

import numpy as np

from .checks import FitError
from .projection import ball_threshold, soft_threshold
from .working_set import WorkingSet

MAX_STEPS = 50_000
RUNG = 1.25  # μ moves by whole powers of this, or it would amplify rounding errors


def violation(x: np.ndarray, gradient: np.ndarray, penalty: float) -> float:
    """Distance from optimality: ∇L = −penalty·sign(x) where x ≠ 0, and |∇L| ≤ penalty at 0."""
    return float((np.abs(gradient + penalty * np.sign(x)) - penalty * (x == 0)).max(initial=0))


def minimise(
    work: WorkingSet,
    factor: np.ndarray,
    x: np.ndarray,
    penalty: float,
    budget: float | None,
    tol: float,
) -> tuple[np.ndarray, np.ndarray, float]:
    """Descend until the violation is at most `tol`. Return x, its gradient and the penalty.

    This is Polyak's heavy ball. If the loss curves between μ² and 1 times `work.curvature`, the
    step and momentum below shrink the error by (1 − μ)/(1 + μ) each time. μ is not known, so it
    follows the curvature met along the way: a flat valley gains momentum, and a swing loses it.

    A projection onto the ℓ1 ball is a soft threshold whose level is chosen to meet the budget.
    That level, per unit of step, is the penalty that the budget implies.
    """
    if not len(x):
        return x, x, penalty
    curvature, gradient = work.curvature(factor), work.gradient(x, factor)
    moved, mu, steps, taken = np.zeros(len(x)), 0.35, 4, 0
    while taken < MAX_STEPS:
        rate = (1 - mu) / (1 + mu)
        step, momentum = 0.98 * (1 + rate) ** 2 / curvature, rate**2
        for _ in range(steps):
            pull = (x + momentum * moved) / step - gradient
            if budget is not None:
                penalty = ball_threshold(np.abs(pull), step, budget, penalty)
            new = step * soft_threshold(pull, penalty)
            x, moved = new, new - x
            gradient, previous = work.gradient(x, factor), gradient
        if (error := violation(x, gradient, penalty)) <= tol:
            return x, gradient, penalty
        taken += steps
        # One move mixes flat and steep directions, so the flattest is well below what it met.
        met = moved.dot(gradient - previous) / (moved.dot(curvature * moved) or 1.0)
        rungs = math.log(max(0.3 * met, 1e-8) / mu**2, RUNG**2)
        mu *= RUNG ** min(max(round(rungs), -6), 1)
        steps = min(10, math.ceil(math.log(error / tol) / (2 * mu)))  # until the next check
    raise FitError(f"The solver did not reach tol={tol:g} in {MAX_STEPS:,} steps.")
