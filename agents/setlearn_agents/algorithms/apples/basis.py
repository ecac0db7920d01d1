"""Terms in which a linear model can bend, and on which an outlier has little pull."""

import math

import numpy as np

from setlearn_gym.checks import Array

CLIP = 2.0
QUANTILES = np.linspace(0, 1, 33)
WAVES = np.arange(1, 5)
MAX_TERMS = 1_000  # columns get curves only while there is room
INTERCEPT, LINE, SLOW_WAVE, FAST_WAVE = range(4)


class Basis:
    """An intercept, each feature clipped to ±2, and √2 cos(kπu) / k for k = 1..4.

    u is a value's mid-rank among the rows `seen`, for each feature that has more than two values
    there. All but the intercept are centred on those rows. Each term has a `group`, the `feature`
    that it comes from, and a `slot` that it keeps from one basis to the next.
    """

    def __init__(self, seen: Array) -> None:
        rows, width = seen.shape
        ordered = np.sort(seen, axis=0)
        many = np.count_nonzero(np.diff(ordered, axis=0), axis=0) > 1
        self.curved = np.flatnonzero(many)[: max(0, MAX_TERMS - width) // len(WAVES)]

        # The arctangent bounds each feature, so they lie end to end and one call ranks them all.
        self.offsets = 4.0 * np.arange(len(self.curved))
        knots = [np.array([-9.0])]
        ranks = [np.zeros(1)]
        for column, offset in zip(ordered.T[self.curved], self.offsets, strict=True):
            values = np.unique(column[(QUANTILES * (rows - 1)).round().astype(int)])
            middle = column.searchsorted(values) + column.searchsorted(values, "right")
            knots.append(offset + np.r_[-1.9, np.arctan(values, dtype=float), 1.9])
            ranks.append(np.r_[middle[0], middle, middle[-1]] * (math.pi / 2 / rows))
        self.knots = np.concatenate(knots)
        self.angles = np.concatenate(ranks)

        waves = np.tile(WAVES, len(self.curved))
        self.frequencies = waves.astype(float)
        self.heights = math.sqrt(2) / waves
        self.feature = np.r_[width, np.arange(width), self.curved.repeat(len(WAVES))]
        self.group = np.r_[INTERCEPT, [LINE] * width, np.where(waves == 1, SLOW_WAVE, FAST_WAVE)]
        self.slot = (1 + len(WAVES)) * self.feature + np.r_[np.zeros(1 + width, int), waves]
        self.centre = np.zeros(len(self.slot))
        self.centre[1:] = self(ordered)[:, 1:].mean(axis=0)

    def __call__(self, features: Array) -> Array:
        """The terms of one row, or of each of several."""
        shape = features.shape[:-1]
        width = features.shape[-1]
        terms = np.empty((*shape, len(self.slot)))
        terms[..., 0] = 1
        terms[..., 1 : 1 + width] = np.minimum(np.maximum(features, -CLIP), CLIP)
        places = np.arctan(features.take(self.curved, axis=-1), dtype=float) + self.offsets
        # On one row, repeating is quicker than broadcasting.
        angles = np.interp(places, self.knots, self.angles).repeat(len(WAVES), axis=-1)
        terms[..., 1 + width :] = np.cos(angles * self.frequencies) * self.heights
        terms -= self.centre
        return terms
