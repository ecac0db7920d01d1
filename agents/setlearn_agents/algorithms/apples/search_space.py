"""What the searches for hard apples share: an episode in blocks of rounds, and its picture."""

from abc import abstractmethod
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from setlearn_agents.core.search_space import (
    Instance,
    Panel,
    SearchSpace,
    new_seed,
    nudged,
    panel,
    pick,
)
from setlearn_gym import Table
from setlearn_gym.checks import Array
from setlearn_gym.envs import AppleGame

MAX_BLOCKS = 10
Block = dict[str, Any]  # its `rounds`, and what comes in them
_OUTCOMES = {
    (1, 1): "good, accepted",
    (0, 0): "bad, discarded",
    (1, 0): "false positive",
    (0, 1): "false negative",
}


class AppleSpace(SearchSpace):
    game: AppleGame

    def __init__(self, game: AppleGame, arguments: Mapping[str, Any], realizable: bool) -> None:
        super().__init__(game, arguments, realizable)
        self.horizon = game.task.horizon
        self.ceiling = self.horizon * max(game.task.dearest or game.task.costs)

    def gains(self, game: AppleGame, truth: Any) -> Array:
        labels = truth.labels[:, 0]
        return game.earnings(truth.items[:, 0], np.ones_like(labels), labels)[0]

    def sketch(self, game: AppleGame, truth: Any, rounds: Mapping[int, Any]) -> list[Panel]:
        axis, heights = _heights(game)
        series: dict[str, list[list[float]]] = {name: [[], []] for name in _OUTCOMES.values()}
        for number, each in rounds.items():
            xs, ys = series[_OUTCOMES[int(each.action), each.info["label"]]]
            xs.append(number)
            ys.append(heights[each.seen["item"]])
        return [panel("round", axis, series, joined=False)]


def _heights(game: AppleGame) -> tuple[str, Array]:
    """An item's number; in a table, its value in the column that goes most with the label."""
    if game.table is None:
        return "item", np.arange(game.n_items)
    column = game.table.columns[most_telling(game.table)]
    return column.name, column.values


def most_telling(table: Table) -> int:
    """The place of the column that goes most with the label."""
    sample = np.linspace(0, len(table) - 1, min(len(table), 2000)).astype(int)
    best = table.feature_names[abs(table.labels[sample] @ table.standardised(sample)).argmax()]
    return next(at for at, column in enumerate(table.columns) if best in column.feature_names)


class BlockSpace(AppleSpace):
    """An instance has a `seed`, and up to 10 `blocks` whose rounds add up to the horizon."""

    @abstractmethod
    def vary(self, block: Block, instance: Instance, rng: np.random.Generator) -> Block:
        """The block, with one change to what comes in it."""

    @abstractmethod
    def words(self, block: Block, instance: Instance) -> str: ...

    def goes_on(self, block: Block) -> bool:
        """Whether two such blocks in a row are as one."""
        return True

    def blocks(self, *parts: tuple[float, Block]) -> list[Block]:
        """Each lasts until this share of the episode, and for at least one round if it can."""
        found = []
        start = 0
        for share, block in parts:
            stop = min(self.horizon, max(start + 1, round(share * self.horizon)))
            if stop > start:
                found.append(block | {"rounds": stop - start})
            start = stop
        return found

    def mutate(self, instance: Instance, rng: np.random.Generator) -> Instance:
        for _ in range(rng.geometric(0.6)):
            self.change(instance, rng)
        kept: list[Block] = []
        for block in instance["blocks"]:
            if kept and self.goes_on(block) and kept[-1] | {"rounds": block["rounds"]} == block:
                kept[-1]["rounds"] += block["rounds"]
            elif block["rounds"]:
                kept.append(block)
        return instance | {"blocks": kept}

    def change(self, instance: Instance, rng: np.random.Generator) -> None:
        blocks = instance["blocks"]
        at, other = rng.integers(len(blocks), size=2)
        how = pick(["vary"] * 4 + ["split"] * 3 + ["resize"] * 3 + ["merge", "move", "seed"], rng)
        rounds = blocks[at]["rounds"]
        if how == "split" and len(blocks) < MAX_BLOCKS and rounds > 1:
            cut = nudged(0, 0, rounds - 1, rng) or 1
            blocks[at]["rounds"] -= cut
            new = self.vary(blocks[pick((at, other), rng)] | {"rounds": cut}, instance, rng)
            blocks.insert(at + rng.integers(2), new)
        elif how in ("resize", "merge") and at != other:
            both = rounds + blocks[other]["rounds"]
            blocks[at]["rounds"] = nudged(rounds, 0, both, rng) if how == "resize" else 0
            blocks[other]["rounds"] = both - blocks[at]["rounds"]
        elif how == "move" and at != other:
            blocks.insert(other, blocks.pop(at))
        elif how == "seed":
            instance["seed"] = new_seed(rng)
        else:
            blocks[at] = self.vary(blocks[at], instance, rng)

    def describe(self, instance: Instance) -> str:
        return " ".join(self._sentences(instance))

    def _sentences(self, instance: Instance) -> Iterator[str]:
        start = 1
        for block in instance["blocks"]:
            stop = start + block["rounds"] - 1
            if start == stop:
                when = f"Round {start:,}"
            else:
                when = f"Rounds {start:,} to {stop:,}"
            yield f"{when}: {self.words(block, instance)}."
            start = stop + 1
