"""The targets that a search can try, each as a short recipe that is easy to change."""

from contextlib import suppress
from typing import Any

import numpy as np

from setlearn_agents.algorithms.class_order import class_order, listed
from setlearn_agents.core.search_space import new_seed, nudged, pick
from setlearn_gym import HypothesisClass, InputError
from setlearn_gym.checks import Array, Mask
from setlearn_gym.core import ItemGame
from setlearn_gym.hypotheses.matrix import Matrix

Recipe = list[Any]
SAMPLED = 2_000_000  # cells of a class in `targets` that is too large to list
SHARES = (0, 0.02, 0.05, 0.1, 0.25, 0.5, 1)  # of the items, in a window


class Recipes:
    """A recipe is one of these.

    - `["listed", i]`: a target that the caller fixed, or else hypothesis i of the class. Unless
      that is a built-in family, its hypotheses are counted by size, since their order may be any.
    - `["drawn", seed]`: a random hypothesis, of a class that is not numbered.
    - `["nearest", start, stop]`: the hypothesis that differs least from that window of items.
    - `["window", start, stop]`: the window itself, unless the target must be realizable.
    """

    def __init__(self, game: ItemGame, realizable: bool) -> None:
        self.hypotheses = game.hypotheses
        self.n_items = game.n_items
        self.fixed = _given_targets(game)
        self.windows: list[str] = []
        if self.fixed is None:
            self.windows = ["nearest"] if realizable else ["nearest", "window"]
        self.count = 0 if self.fixed is None else len(self.fixed)
        self.drawn = False
        with suppress(InputError):  # a user's class may be unable to sample or to number
            if self.fixed is None:
                self.hypotheses.sample(np.random.default_rng(0))
                self.drawn = True
                self.hypotheses.member(0)
                self.count = self.hypotheses.size if self.hypotheses.size < 2**62 else 0
        self.by_size = _by_size(self.hypotheses) if self.count and self.fixed is None else None

    def battery(self, rng: np.random.Generator, most: int) -> list[Recipe]:
        """Every target, if they are few; or else some at random, and windows of each size."""
        if 0 < self.count <= most:
            return [["listed", index] for index in range(self.count)]
        found = [self.fresh(rng) for _ in range(most // 2)]
        if self.by_size is not None:  # the smallest and the largest are the likeliest to be hard
            ranks = np.geomspace(1, self.count / 2, most // 4).astype(int).tolist()
            found += [
                ["listed", index] for rank in ranks for index in (rank - 1, self.count - rank)
            ]
        for share in SHARES if self.windows else ():
            size = max(1, round(share * self.n_items))
            for start in (0, (self.n_items - size) // 2, self.n_items - size):
                found.append([self.windows[-1], start, start + size])
        distinct = {self.mask(recipe).tobytes(): recipe for recipe in found}
        return list(distinct.values())

    def fresh(self, rng: np.random.Generator) -> Recipe:
        if self.count and (not self.windows or rng.random() < 0.7):
            return ["listed", int(rng.integers(self.count))]
        if self.drawn and not self.count and rng.random() < 0.7:
            return ["drawn", new_seed(rng)]
        return [pick(self.windows, rng), *sorted(rng.integers(self.n_items + 1, size=2).tolist())]

    def mutate(self, recipe: Recipe, rng: np.random.Generator) -> Recipe:
        kind, *numbers = recipe
        if kind == "drawn" or rng.random() < 0.2:
            return self.fresh(rng)
        if kind == "listed":
            return [kind, nudged(numbers[0], 0, self.count - 1, rng)]
        end = rng.integers(2)
        numbers[end] = nudged(numbers[end], 0, self.n_items, rng)
        return [kind, *sorted(numbers)]

    def mask(self, recipe: Recipe) -> Mask:
        kind, *numbers = recipe
        if kind == "listed":
            (index,) = numbers
            if self.fixed is not None:
                return self.fixed[index]
            if self.by_size is not None:
                index = int(self.by_size[index])
            return self.hypotheses.member(index)
        if kind == "drawn":
            return self.hypotheses.sample(np.random.default_rng(numbers))
        window = np.zeros(self.n_items, dtype=bool)
        window[slice(*numbers)] = True
        if kind == "window":
            return window
        return self.hypotheses.heaviest(2.0 * window - 1)

    def describe(self, recipe: Recipe) -> str:
        mask = self.mask(recipe)
        if recipe[0] == "window":
            return f"items {recipe[1]}..{recipe[2] - 1}" if mask.any() else "{}"
        return self.hypotheses.describe(mask)


def _given_targets(game: ItemGame) -> Mask | None:
    """Those that the caller allows: its masks, or the hypotheses of its classes."""
    if not game.target_classes:
        return game.targets if game.table is None else None
    parts = []
    for each in game.target_classes:
        matrix = listed(each)
        if matrix is None:
            matrix = each.samples(np.random.default_rng(0), max(2, SAMPLED // game.n_items))
        parts.append(matrix)
    return np.concatenate(parts)


def _by_size(hypotheses: HypothesisClass) -> Array | None:
    """None for a built-in family, where neighbours in its own order are alike."""
    kind = type(hypotheses)
    if kind is not Matrix and kind.__module__.startswith("setlearn_gym."):
        return None
    matrix = listed(hypotheses)
    return None if matrix is None else class_order(matrix)[0]
