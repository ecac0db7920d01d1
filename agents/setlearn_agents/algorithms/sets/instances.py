"""The instances of `PrecisionRecallSet-v0` that a search can try."""

from collections.abc import Mapping
from dataclasses import replace
from itertools import product
from typing import Any

import numpy as np

from setlearn_agents.algorithms.class_order import listed
from setlearn_agents.algorithms.target_search import Recipes
from setlearn_agents.core.search_space import Instance, Panel, SearchSpace, new_seed, panel, pick
from setlearn_gym.checks import Mask, as_item_set, counted
from setlearn_gym.envs import SetGame

BINS = 100
# The shares of the items inside a base set, and outside it, that are in the target.
DENSITIES = ((1, 0), (1, 0.01), (1, 0.05), (1, 0.25), (0.5, 0), (0.7, 0.3))


class Targets(SearchSpace):
    """A base set, the target's density inside and outside it, and the share that is available.

    With `far`, the target also has the stray item that takes the largest hypothesis to hold along
    with the base. If the caller fixed the target, all these give way to `noise`.
    """

    game: SetGame
    revision = 1

    def __init__(self, game: SetGame, arguments: Mapping[str, Any], realizable: bool) -> None:
        super().__init__(game, arguments, realizable)
        self.recipes = Recipes(game, realizable)
        self.ceiling = game.task.horizon
        self.genes = [] if "available" in self.given else ["available"]
        if not (realizable or "noise" in self.given):
            self.genes += ["inside", "outside"] if self.recipes.fixed is None else ["noise"]
        self.matrix = listed(game.hypotheses) if "inside" in self.genes else None
        if self.matrix is not None:
            self.matrix = self.matrix[self.matrix.sum(axis=1).argsort(kind="stable")]  # by size

    def battery(self, rng: np.random.Generator) -> list[Instance]:
        strays: list[Instance] = [{}]
        if "inside" in self.genes:
            strays = [{"inside": inside, "outside": outside} for inside, outside in DENSITIES]
        if self.matrix is not None:
            strays.append({"far": True})
        if "noise" in self.genes:
            strays = [{"noise": noise} for noise in (0, 0.01, 0.05, 0.25, 0.5)]
        plain = {"available": 1, "inside": 1, "outside": 0, "noise": 0, "seed": new_seed(rng)}
        bases = self.recipes.battery(rng, 120 // len(strays) if self.realizable else 12)
        found = [plain | {"base": base} | stray for base, stray in product(bases, strays)]
        return found + [
            each | {"available": 0.3} for each in found[::7] if "available" in self.genes
        ]

    def mutate(self, instance: Instance, rng: np.random.Generator) -> Instance:
        gene = pick(["base", "base", "seed", *self.genes, *self.genes], rng)
        if gene == "base":
            return instance | {gene: self.recipes.mutate(instance[gene], rng)}
        if gene == "seed" and self.matrix is not None and rng.random() < 0.5:
            return instance | {"far": not instance.get("far")}
        if gene == "seed":
            return instance | {gene: new_seed(rng)}
        # A step on the scale of log odds reaches both rare strays and rare gaps.
        rare = 0.5 / max(2, self.game.n_items)
        share = min(max(instance[gene], rare), 1 - rare)
        odds = share / (1 - share) * np.exp(rng.normal(0, pick((0.5, 2), rng)))
        return instance | {gene: float(odds / (1 + odds)) if rng.random() < 0.9 else round(share)}

    def changes(self, instance: Instance) -> dict[str, Any]:
        target, available = self._masks(instance)
        found: dict[str, Any] = {"targets": None, "target": as_item_set(target)}
        table = self.game.table
        if table is not None:
            name = f"{table.name} with other labels"
            found = {"data": replace(table, labels=target, name=name, notes=(), warnings=())}
        if "available" in self.genes and not available.all():
            found["available"] = as_item_set(available)
        return found | ({"noise": instance["noise"]} if instance["noise"] else {})

    def _masks(self, instance: Instance) -> tuple[Mask, Mask]:
        base = self.recipes.mask(instance["base"])
        available = self.game.available
        coins = np.random.default_rng(instance["seed"]).random((2, len(base)))
        target = coins[0] < np.where(base, instance["inside"], instance["outside"])
        if instance.get("far") and self.matrix is not None:
            target[_farthest(self.matrix, base, available)] = True
        if "available" in self.genes:
            available = (coins[1] < instance["available"]) | (coins[1] == coins[1].min())
            available |= target & (self.recipes.fixed is not None)
        return target & available, available

    def describe(self, instance: Instance) -> str:
        target, available = self._masks(instance)
        base = self.recipes.mask(instance["base"])
        words = f"The target is {self.recipes.describe(instance['base'])}"
        gaps = np.count_nonzero(base & available & ~target)
        if gaps:
            words += f", less {gaps:,} of its {np.count_nonzero(base & available):,} items"
        strays = int(np.count_nonzero(target & ~base))
        if strays:
            words += f", and {counted(strays, 'stray item')}"
        if not available.all():
            words += f"; {available.sum():,} of the {len(available):,} items are available"
            if base.any() and not target.any():
                words += ", and none of the target's, which makes it empty"
        if instance["noise"]:
            words += f"; the noise is {instance['noise']:.2g}"
        return words + "."

    def sketch(self, game: SetGame, truth: Mask, rounds: Mapping[int, Any]) -> list[Panel]:
        best = game.comparators(truth).members[0]
        later = list(rounds.values())[len(rounds) // 2 :]
        items = np.flatnonzero(game.available)
        axis = "available items"
        if np.count_nonzero(np.diff(best[items])) > 2:
            items = items[np.argsort(~best[items], kind="stable")]
            axis += ", those of the best hypothesis first"
        bins = np.array_split(items, min(BINS, len(items)))
        starts = np.cumsum([0, *map(len, bins[:-1])])
        played = np.mean([each.action for each in later], axis=0)
        shares = {"target": truth[0], "best hypothesis": best, "played in the second half": played}
        by_item = {name: [starts, [of[b].mean() for b in bins]] for name, of in shares.items()}
        by_round = {
            name: [list(rounds), [each.info[name] for each in rounds.values()]]
            for name in ("precision", "recall")
        }
        return [
            panel(axis, "share", by_item, True),
            panel("round", "score of its play", by_round, True),
        ]


def _farthest(by_size: Mask, base: Mask, available: Mask) -> int:
    """The available item for which the smallest hypothesis that holds it and the base is largest.

    >>> _farthest(np.tri(3, dtype=bool), np.array([True, False, False]), np.ones(3, dtype=bool))
    2
    """
    holders = by_size[by_size[:, base].all(axis=1)]
    holders = np.vstack([holders, np.ones_like(base)])  # for an item that none holds
    return int(np.where(available & ~base, holders.argmax(axis=0), -1).argmax())
