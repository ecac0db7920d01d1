"""Bayesian logistic regression, one row at a time."""

import math

import numpy as np

from setlearn_gym.checks import Array, Mask


def sigmoid(score: float) -> float:
    return 0.5 + 0.5 * math.tanh(score / 2)


def moderated(score: float, variance: float) -> float:
    """Log odds, shrunk towards 0 by their uncertainty (MacKay's approximation)."""
    return score / math.sqrt(1 + math.pi * variance / 8)


def _sigmoids(scores: Array) -> Array:
    probabilities: Array = 0.5 + 0.5 * np.tanh(scores / 2)
    return probabilities


def probabilities_of(means: Array, variances: Array) -> Array:
    """Of the label 1, by the `moderated` log odds."""
    return _sigmoids(means / np.sqrt(1 + math.pi * variances / 8))


class Belief:
    """A Gaussian belief about the weights of a logistic model, from the prior N(0, I)."""

    def __init__(self, length: int) -> None:
        self.mean = np.zeros(length)
        self.covariance = np.eye(length)

    @classmethod
    def fitted(
        cls, rows: Array, labels: Mask, prior: Array, start: Array, centre: Array | float = 0.0
    ) -> "Belief":
        """Laplace's approximation under the prior N(`centre`, `prior`), by Newton's method."""

        def cost(weights: Array) -> float:
            scores = rows @ weights
            penalty = (weights - centre) ** 2 @ (0.5 / prior)
            return float(np.logaddexp(0, scores).sum() - scores @ labels + penalty)

        belief = cls(0)
        belief.mean = start
        least = cost(start)
        for _ in range(50):
            precision = belief.information(rows) + np.diag(1 / prior)
            slope = (labels - _sigmoids(rows @ belief.mean)) @ rows - (belief.mean - centre) / prior
            step = np.linalg.solve(precision, slope)
            if slope @ step < 1e-4:  # within a hundredth of a standard deviation
                belief.mean = belief.mean + step
                break
            while (found := cost(belief.mean + step)) > least:
                step /= 2
            belief.mean = belief.mean + step
            least = found
        belief.covariance = np.linalg.inv(precision)
        return belief

    @classmethod
    def of_history(cls, features: Array, labels: Mask) -> "Belief":
        """With an intercept first. All labels are fitted at once, so their order plays no part."""
        rows = np.insert(features.astype(float), 0, 1, axis=1)
        ones = np.ones(rows.shape[1])
        if len(rows):
            return cls.fitted(rows, labels, ones, 0 * ones)
        return cls(len(ones))

    def information(self, rows: Array) -> Array:
        """What these rows' labels add to the precision, whatever they are."""
        probabilities = _sigmoids(rows @ self.mean)
        weighed: Array = rows * np.sqrt(probabilities * (1 - probabilities))[:, None]
        return weighed.T @ weighed

    def score(self, row: Array) -> tuple[float, float]:
        """The mean s and the variance v of a row's log odds."""
        return float(self.mean.dot(row)), max(0.0, float(row.dot(self.covariance).dot(row)))

    def probability(self, row: Array) -> float:
        """The probability of label 1, shrunk towards 1/2 by the uncertainty of the weights."""
        return sigmoid(moderated(*self.score(row)))

    def scores(self, rows: Array) -> tuple[Array, Array]:
        """The means and the variances of several rows' log odds."""
        return rows @ self.mean, np.einsum("ij,ij->i", rows @ self.covariance, rows).clip(min=0)

    def probabilities(self, rows: Array) -> Array:
        return probabilities_of(*self.scores(rows))

    def update(self, row: Array, label: bool) -> None:
        """Move to the posterior's mode, and take the curvature there."""
        direction = self.covariance.dot(row)  # on short vectors, quicker than @
        score = float(self.mean.dot(row))
        variance = float(row.dot(direction))
        # Solve g = y - σ(s + v g). Fixed-point iteration would swing to and fro when v is large.
        low = label - 1.0
        high = float(label)
        for _ in range(20):
            step = (low + high) / 2
            if step < label - sigmoid(score + variance * step):
                low = step
            else:
                high = step
        probability = sigmoid(score + variance * step)
        curvature = probability * (1 - probability)
        self.mean += step * direction
        direction *= math.sqrt(curvature / (1 + curvature * variance))
        self.covariance -= direction[:, None].dot(direction[None])  # quicker than np.outer

    def loosen(self, variance: float) -> None:
        self.covariance.flat[:: len(self.mean) + 1] += variance
