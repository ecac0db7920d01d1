"""Bayesian logistic regression, one row at a time."""

import math

import numpy as np

from setlearn_gym.checks import Array


def sigmoid(score: float) -> float:
    return 0.5 + 0.5 * math.tanh(score / 2)


class Posterior:
    """A Gaussian belief about the weights of a logistic model, from the prior N(0, I)."""

    def __init__(self, length: int) -> None:
        self.mean, self.covariance = np.zeros(length), np.eye(length)

    def score(self, row: Array) -> tuple[float, float]:
        """The mean s and the variance v of a row's log odds."""
        return float(self.mean @ row), max(0.0, float(row @ self.covariance @ row))

    def chance(self, row: Array) -> float:
        """The chance of label 1, drawn towards 1/2 by the doubt (MacKay's approximation)."""
        score, variance = self.score(row)
        return sigmoid(score / math.sqrt(1 + math.pi * variance / 8))

    def update(self, row: Array, label: bool) -> None:
        """Move to the posterior's mode, and take the curvature there."""
        direction = self.covariance @ row
        score, variance = float(self.mean @ row), float(row @ direction)
        # Solve g = y - σ(s + v g). Fixed-point iteration would swing to and fro when v is large.
        low, high = label - 1.0, float(label)
        for _ in range(20):
            step = (low + high) / 2
            if step < label - sigmoid(score + variance * step):
                low = step
            else:
                high = step
        chance = sigmoid(score + variance * step)
        curvature = chance * (1 - chance)
        self.mean += step * direction
        direction *= math.sqrt(curvature / (1 + curvature * variance))
        self.covariance -= direction[:, None] * direction

    def loosen(self, variance: float) -> None:
        self.covariance.flat[:: len(self.mean) + 1] += variance
