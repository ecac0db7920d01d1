"""Ridge logistic regression on a few hundred weighted rows."""

import numpy as np

from setlearn_gym.checks import Array


def sigmoid(logits: Array) -> Array:
    """The logistic function, in a form that cannot overflow."""
    probabilities: Array = (1 + np.tanh(logits / 2)) / 2
    return probabilities


def newton(
    rows: Array, labels: Array, weights: Array, ridge: float, start: Array, steps: int = 2
) -> Array:
    """Newton's steps from `start`. Each is halved until the loss falls, or it could blow up."""
    signs = 1 - 2.0 * labels

    def loss(fit: Array) -> float:
        return float(weights @ np.logaddexp(0, signs * (rows @ fit)) + ridge / 2 * fit @ fit)

    fit = start
    current = loss(start)
    for _ in range(steps):
        probabilities = sigmoid(rows @ fit)
        gradient = rows.T @ (weights * (probabilities - labels)) + ridge * fit
        step = _solve(
            rows * np.sqrt(weights * probabilities * (1 - probabilities))[:, None], ridge, gradient
        )
        for _ in range(20):
            trial = loss(fit - step)
            if trial <= current:
                fit = fit - step
                current = trial
                break
            step /= 2
    return fit


def _solve(roots: Array, ridge: float, vector: Array) -> Array:
    """(RᵀR + ridge)⁻¹ vector, by Woodbury's identity if R has fewer rows than columns."""
    height, width = roots.shape
    if width <= height:
        return np.linalg.solve(roots.T @ roots + ridge * np.eye(width), vector)
    inner = np.linalg.solve(roots @ roots.T + ridge * np.eye(height), roots @ vector)
    solved: Array = (vector - roots.T @ inner) / ridge
    return solved
