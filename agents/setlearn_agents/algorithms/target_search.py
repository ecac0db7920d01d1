"""The targets that a search can try, each as a short recipe that is easy to change."""

from contextlib import suppress
from typing import Any

import numpy as np

from setlearn_agents.core.search_space import new_seed, nudged, pick
from setlearn_gym import InputError
from setlearn_gym.checks import Mask
from setlearn_gym.core import ItemGame

Recipe = list[Any]
SHARES = (0, 0.02, 0.05, 0.1, 0.25, 0.5, 1)  # of the items, in a window


class Recipes:
    """A recipe is one of these.

    - `["listed", i]`: a target that the caller fixed, or else hypothesis i of the class.
    - `["drawn", seed]`: a random hypothesis, of a class that is not numbered.
    - `["nearest", start, stop]`: the hypothesis that differs least from that window of items.
    - `["window", start, stop]`: the window itself, unless the target must be realizable.
    """

    def __init__(self, game: ItemGame, realizable: bool) -> None:
        self.hypotheses = game.hypotheses
        self.n_items = game.n_items
        self.fixed = game.targets if game.table is None else None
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

    def battery(self, rng: np.random.Generator, most: int) -> list[Recipe]:
        """Every target, if they are few; or else some at random, and windows of each size."""
        if 0 < self.count <= most:
            return [["listed", index] for index in range(self.count)]
        found = [self.fresh(rng) for _ in range(most // 2)]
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
            if self.fixed is None:
                return self.hypotheses.member(*numbers)
            return self.fixed[numbers[0]]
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
