"""The adversary of Lemma 14 of Raman et al. (2024), for any agent as a black box."""

import copy
import math

import numpy as np

from setlearn_agents.agent import Agent
from setlearn_agents.instances.envs import Env, apples
from setlearn_gym import AppleTask
from setlearn_gym.checks import whole_number
from setlearn_gym.dimensions import BudgetError, apple_littlestone, shattered_tree
from setlearn_gym.envs import AppleGame
from setlearn_gym.task import NO_LABEL


class _Copy:
    """One copy of the agent, which is told a round's outcome only when it gets the next item."""

    def __init__(self, agent: Agent, task: AppleTask, seed: int) -> None:
        self.agent, self.task = copy.deepcopy(agent), task
        self.agent.reset(task, seed)
        self.tasted: int | None = None

    def offer(self, item: int, last_label: int) -> int:
        observation = {"item": item, "label": NO_LABEL}
        if self.tasted is not None:
            observation["label"], reward, _ = self.task.outcome(self.tasted, last_label)
            self.agent.learn(observation, reward)
        self.tasted = int(self.agent.act(observation))
        return self.tasted

    def until_taste(self, item: int, last_label: int, most: int) -> int:
        """The rounds played. A discard shows nothing, so this item needs no label yet."""
        played = 1
        while not self.offer(item, last_label) and played < most:
            played += 1
        return played


def adversary(
    agent: Agent,
    hypotheses: object,
    horizon: int,
    width: int = 1,
    *,
    copies: int = 256,
    seed: int = 0,
) -> Env:
    """An environment whose fixed, realizable stream is hard for `agent`.

    It walks down a shattered tree, showing each node's item for a block of rounds. If at least half
    of the agent's `copies` would taste it within the block, its label is 0, and otherwise 1. The
    depth is min(AL_w, floor(sqrt(w T))) and a block has floor(T / depth) rounds, which are both
    larger than in the paper. One copy is enough for a deterministic agent.
    """
    task = AppleGame(hypotheses=hypotheses, horizon=horizon).task
    try:
        reach = apple_littlestone(task.hypotheses, width)
    except BudgetError as error:
        reach = error.lower
    depth = min(reach, math.isqrt(width * horizon), horizon)
    tree = shattered_tree(task.hypotheses, width, depth)
    seeds = np.random.default_rng(seed).integers(2**32, size=whole_number("copies", copies))
    crowd = [_Copy(agent, task, int(own)) for own in seeds]

    item, label = 0, int(task.hypotheses.advice(0)[0])  # all that a class of one member allows
    stream: list[tuple[int, int]] = []
    node = 0 if depth else None
    while node is not None:
        item, block = tree.items[node], horizon // depth
        played = [player.until_taste(item, label, block) for player in crowd]
        label = int(2 * sum(bool(player.tasted) for player in crowd) < copies)
        for player, done in zip(crowd, played, strict=True):
            for _ in range(block - done):
                player.offer(item, label)
        stream += [(item, label)] * block
        node = tree.children[node][label]
    stream += [(item, label)] * (horizon - len(stream))
    return apples(hypotheses=task.hypotheses, stream=np.array(stream).T)
