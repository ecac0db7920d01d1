"""The adversary of Lemma 14 of Raman et al. (2024), for any agent as a black box."""

import math

import numpy as np

from setlearn_agents.core.agent import Agent
from setlearn_agents.core.driver import Driver, copy_of
from setlearn_agents.instances.envs import Env, apples
from setlearn_gym.checks import Array, whole_number
from setlearn_gym.dimensions import BudgetError, ShatteredTree, apple_littlestone, shattered_tree
from setlearn_gym.envs import AppleGame


def adversary(
    agent: Agent,
    hypotheses: object,
    horizon: int,
    width: int = 1,
    *,
    copies: int = 256,
    seed: int = 0,
) -> Env:
    """Build a realizable apple stream that is hard for an agent (Lemma 14 of Raman et al., 2024).

    It walks down a shattered tree, showing each node's item for a block of rounds. If the agent
    would accept the item within the block in at least half of `copies` episodes, its label is 0,
    and otherwise 1. The depth is min(AL_w, floor(sqrt(w T))) and a block has floor(T / depth)
    rounds, which are both larger than in the paper.

    Args:
        agent: Any apple agent, as a black box. It is left as it is.
        hypotheses: A hypothesis class, or a 0/1 matrix with a row for each hypothesis.
        horizon: The number of rounds, T.
        width: w, the most labels of 1 on a path of the tree.
        copies: The number of episodes from which the agent's probability of accepting is estimated.
            A deterministic agent needs only one.
        seed: The seed from which the agent's seeds in those episodes are drawn.

    Returns:
        An `AppleTasting-v0` whose stream is fixed, so that any agent can play it.

    Raises:
        InputError: If a number is below 1, or the agent cannot play this class.
        LimitError: If the class is too large to search for a shattered tree.

    Example:
        >>> from setlearn_agents import VersionSpace, run_episode
        >>> env = adversary(VersionSpace(), np.eye(4, dtype=int), horizon=16, copies=1)
        >>> run_episode(env, VersionSpace()).mistakes  # AL_1 of four singletons
        3
    """
    known = AppleGame(hypotheses=hypotheses, horizon=horizon).task.hypotheses
    try:
        deepest = apple_littlestone(known, width)
    except BudgetError as error:
        deepest = error.lower
    seeds = np.random.default_rng(seed).integers(2**32, size=whole_number("copies", copies))
    depth = min(deepest, math.isqrt(width * horizon), horizon)
    if not depth:  # a class of one hypothesis
        return apples(hypotheses=known, stream=np.tile([[0], [int(known.advice(0)[0])]], horizon))
    tree = shattered_tree(known, width, depth)
    block = horizon // depth
    player = copy_of(agent)

    # Until its first accept in a block an agent cannot know the label. So the blocks that are still
    # open all get a 0, and the first of them that too few copies accept is changed to 1.
    ones: list[int] = []
    while True:
        path = _path(tree, ones)
        rounds = np.minimum(np.arange(horizon) // block, len(path) - 1)
        env = apples(hypotheses=known, stream=path[rounds].T)
        settled = max(ones, default=-1) + 1
        accepts = np.zeros(len(path))
        for own in seeds.tolist() if settled < len(path) else ():
            mistakes = Driver(env, player, 0, agent_seed=own).finish().regret_curve
            accepts += np.diff(mistakes[block - 1 :: block][: len(path)], prepend=0) > 0
        shunned = [at for at in range(settled, len(path)) if 2 * accepts[at] < copies]
        if not shunned:
            return apples(hypotheses=known, stream=path[rounds].T)
        ones.append(shunned[0])


def _path(tree: ShatteredTree, ones: list[int]) -> Array:
    """The item and the label of each node on the path that has a 1 at these depths."""
    path: list[tuple[int, int]] = []
    node: int | None = 0
    while node is not None:
        label = int(len(path) in ones)
        path.append((tree.items[node], label))
        node = tree.children[node][label]
    return np.array(path)
