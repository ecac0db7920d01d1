"""Hard streams of apples: a target, and blocks of items in some order."""

import hashlib
from collections.abc import Hashable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cached_property
from typing import Any

import numpy as np

from setlearn_agents.algorithms.apples.rankings import BY_NUMBER, BY_PEELING, BY_SHARE, Rankings
from setlearn_agents.algorithms.apples.search_space import Block, BlockSpace
from setlearn_agents.algorithms.solver.minimax import minimax, minimax_bounds
from setlearn_agents.algorithms.target_search import Recipes
from setlearn_agents.core.search_space import Instance, new_seed, nudged, pick
from setlearn_gym import InputError
from setlearn_gym.checks import Array, Mask
from setlearn_gym.envs import AppleGame

# A sweep stays on each item for a while; a cycle shows each once, and begins again.
ORDERS = ("at random", "sweeping up", "sweeping down", "cycling up", "cycling down")
KINDS = ("", "good ", "bad ")
FLIPS = (0, 0, 0.05, 0.2, 0.35, 0.5, 1)
_RANKED = {
    BY_SHARE: "ranked by how many hypotheses call them good",
    BY_PEELING: "ranked so that each bad one refutes the fewest hypotheses",
}


class Streams(BlockSpace):
    """Streams made of a target and blocks of rounds.

    A block shows the items `low` to `high`, or those of one `kind` if there are any, in an `order`.
    If it names a ranking, `by`, those are places in that. `flip` is the probability that a label is
    not the target's.
    """

    revision = 2

    def __init__(self, game: AppleGame, arguments: Mapping[str, Any], realizable: bool) -> None:
        super().__init__(game, arguments, realizable)
        self.recipes = Recipes(game, realizable)
        self.last = game.n_items - 1
        self.flips = not (realizable or "noise" in self.given)

    @cached_property
    def rankings(self) -> Rankings:
        return Rankings(self.game.hypotheses)

    def battery(self, rng: np.random.Generator) -> list[Instance]:
        seed = new_seed(rng)
        return [
            {"target": target, "seed": seed, "blocks": self.blocks(*parts)}
            for target in self.recipes.battery(rng, 40)
            for by in self.rankings.names
            for parts in self._patterns(self.recipes.mask(target), by)
        ]

    def _patterns(self, target: Mask, by: str) -> Iterator[Sequence[tuple[float, Block]]]:
        whole: Block = {"low": 0, "high": self.last, "kind": "", "order": ORDERS[0], "flip": 0}
        whole["by"] = by
        places = np.flatnonzero(target[self.rankings.items(by, target)])
        good = places[[0, -1]].tolist() if target.any() else [0]
        ends = [whole | {"low": item, "high": item} for item in dict.fromkeys(good)]
        if by == BY_PEELING:
            count = max(1, self.rankings.peeling(target)[1])
            peeled = whole | {"high": count - 1, "order": "sweeping up"}
            once = min(count / self.horizon, 1)
            yield [(once, peeled | {"order": "cycling up"}), (1, ends[0])]
            yield from ([(share, peeled), (1, ends[0])] for share in (0.4, 1))
            return
        yield from ([(1, whole | {"order": order})] for order in ORDERS)
        yield from ([(1, end)] for end in ends)
        for order in ORDERS[1:3]:
            yield [(1, whole | {"kind": "good ", "order": order})]
            yield [(0.4, whole | {"kind": "bad ", "order": order}), (1, ends[0])]
        if self.flips:
            yield [(1, whole | {"flip": 0.2})]
            yield from ([(1, whole | {"flip": flip, "order": ORDERS[1]})] for flip in (0.2, 0.35))
            yield [(1, ends[0] | {"flip": 0.5})]
            yield from ([(share, ends[0] | {"flip": 1}), (1, ends[0])] for share in (0, 0.1))

    def change(self, instance: Instance, rng: np.random.Generator) -> None:
        if rng.random() < 0.15:
            instance["target"] = self.recipes.mutate(instance["target"], rng)
        else:
            super().change(instance, rng)

    def vary(self, block: Block, instance: Instance, rng: np.random.Generator) -> Block:
        low = block["low"]
        high = block["high"]
        ways = ["one", "one", "shift", "end", "range", "order", "kind", "flip", "flip"]
        how = pick(ways + ["by"] * (len(self.rankings.names) > 1), rng)
        if how == "by":
            return block | {how: pick(self.rankings.names, rng)}
        if how == "order":
            return block | {how: pick(ORDERS, rng)}
        if how == "kind":
            return block | {how: pick(KINDS, rng), "low": 0, "high": self.last}
        if how == "flip" and self.flips:
            return block | {how: pick(FLIPS, rng)}
        if how == "end":
            low, high = pick((low, high), rng), nudged(pick((low, high), rng), 0, self.last, rng)
        elif how == "range":
            low, high = rng.integers(self.last + 1, size=2).tolist()
        elif how == "shift":
            step = nudged(low, 0, self.last - high + low, rng) - low
            low = low + step
            high = high + step
        else:
            low = high = int(rng.integers(self.last + 1))
        return block | {"low": min(low, high), "high": max(low, high)}

    def changes(self, instance: Instance) -> dict[str, Any]:
        target = self.recipes.mask(instance["target"])
        rng = np.random.default_rng(instance["seed"])
        blocks = instance["blocks"]
        items = np.concatenate([_items(block, self._pool(block, target), rng) for block in blocks])
        flips = np.concatenate([np.full(block["rounds"], block["flip"]) for block in blocks])
        labels = target[items] ^ (rng.random(len(items)) < flips)
        return {"stream": (items, labels.astype(int)), "target": None, "targets": None}

    def key(self, instance: Instance) -> Hashable:
        return hashlib.sha256(np.array(self.changes(instance)["stream"]).tobytes()).digest()

    def describe(self, instance: Instance) -> str:
        target = self.recipes.describe(instance["target"])
        return f"The target is {target}. {super().describe(instance)}"

    def goes_on(self, block: Block) -> bool:
        return bool(block["order"] == ORDERS[0] or block["low"] == block["high"])

    def words(self, block: Block, instance: Instance) -> str:
        low = block["low"]
        high = block["high"]
        flip = block["flip"]
        items = self._pool(block, self.recipes.mask(instance["target"]))
        if len(items) <= high - low:
            among = f"the {block['kind']}items among"
        else:
            among = "items"
        if len(items) == 1:
            words = f"item {items[0]}"
        elif block["by"] == BY_NUMBER:
            words = f"{among} {low}..{high}, {block['order']}"
        else:
            shown = ", ".join(map(str, items[:8])) + (", …" if len(items) > 8 else "")
            words = f"{len(items):,} items ({shown}), {_RANKED[block['by']]}, {block['order']}"
        return words + (f", with {flip:.0%} of the labels flipped" if flip else "")

    def _pool(self, block: Block, target: Mask) -> Array:
        items = self.rankings.items(block["by"], target)[block["low"] : block["high"] + 1]
        wanted = target[items] == (block["kind"] == "good ")
        return items[wanted] if block["kind"] and wanted.any() else items

    def minimax(self) -> float | None:
        unit = self._unit_of_the_plain_game()
        if unit:
            with suppress(InputError):
                return unit * minimax(self.game.hypotheses, self.horizon)
        return None

    def minimax_bounds(self) -> tuple[float, float] | None:
        unit = self._unit_of_the_plain_game()
        if unit and not self.flips:  # flipped labels could force more than its upper end
            with suppress(InputError):
                low, high = minimax_bounds(self.game.hypotheses, self.horizon)
                return unit * low, unit * high
        return None

    def _unit_of_the_plain_game(self) -> float | None:
        """The cost of a mistake, if the game is the paper's and any target can come."""
        task = self.game.task
        plain = task.feedback == "apple" and not task.delay and not self.game.noise
        if plain and self.recipes.fixed is None:
            return self.game.loss_unit
        return None


def _items(block: Block, items: Array, rng: np.random.Generator) -> Array:
    rounds = block["rounds"]
    order = block["order"]
    steps = np.arange(rounds)
    if order.startswith("sweep"):
        places = steps * len(items) // rounds
    else:
        places = steps % len(items)
    if order == ORDERS[0]:
        places = rng.integers(len(items), size=rounds)
    ordered: Array = items[places if order.endswith("up") else -1 - places]
    return ordered
