"""The instances of `AppleTasting-v0` that a search can try."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from setlearn_agents.algorithms.apples.orders import Orders
from setlearn_agents.algorithms.apples.search_space import AppleSpace
from setlearn_agents.algorithms.apples.streams import Streams
from setlearn_agents.algorithms.target_search import Recipes
from setlearn_agents.core.search_space import Instance, SearchSpace, pick
from setlearn_gym.checks import as_item_set
from setlearn_gym.envs import AppleGame

NOISES = (0, 0.01, 0.05, 0.1, 0.2, 0.35, 0.5, 0.75, 1)


def search_space(game: AppleGame, arguments: Mapping[str, Any], realizable: bool) -> SearchSpace:
    fixed = any(arguments.get(name) is not None for name in ("stream", "weights", "adversary"))
    if fixed or game.order == "file":
        return FixedItems(game, arguments, realizable)
    return (Streams if game.table is None else Orders)(game, arguments, realizable)


class FixedItems(AppleSpace):
    """The caller has said how the items come, so at most the target and the noise are left."""

    revision = 1

    def __init__(self, game: AppleGame, arguments: Mapping[str, Any], realizable: bool) -> None:
        super().__init__(game, arguments, realizable)
        self.recipes = Recipes(game, realizable) if "weights" in self.given else None
        free = not (realizable or {"noise", "adversary"} & self.given.keys())
        self.noises = NOISES if free else NOISES[:1]

    def battery(self, rng: np.random.Generator) -> list[Instance]:
        targets = self.recipes.battery(rng, 40) if self.recipes else [None]
        return [{"target": target, "noise": noise} for target in targets for noise in self.noises]

    def mutate(self, instance: Instance, rng: np.random.Generator) -> Instance:
        if self.recipes and rng.random() < 0.7:
            return instance | {"target": self.recipes.mutate(instance["target"], rng)}
        return instance | {"noise": pick(self.noises, rng)}

    def changes(self, instance: Instance) -> dict[str, Any]:
        found = {"noise": instance["noise"]} if instance["noise"] else {}
        if self.recipes:
            target = as_item_set(self.recipes.mask(instance["target"]))
            found |= {"target": target, "targets": None}
        return found

    def describe(self, instance: Instance) -> str:
        words = "The items come as they were given"
        if self.recipes:
            words += f"; the target is {self.recipes.describe(instance['target'])}"
        return words + (f"; the noise is {instance['noise']:g}." if instance["noise"] else ".")
