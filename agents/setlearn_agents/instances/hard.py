"""The papers' hard instances, as environments that any agent can play."""

from functools import partial

import gymnasium as gym
import numpy as np

from setlearn_agents.instances.envs import Env, apples, sets
from setlearn_gym import GRAPHS, HypothesisClass, make_class
from setlearn_gym.checks import Array, Mask, number, whole_number, wrong
from setlearn_gym.dimensions import shattered_tree
from setlearn_gym.limits import MAX_CELLS, MAX_ITEMS, check_limit

_TARGETS = 100  # how many a random instance holds; each reset draws one


def bisected_thresholds(horizon: int, seed: int = 0) -> Env:
    """Bisect the thresholds on 2^T - 1 points, with a fair coin for each label.

    The stream is realizable, and yet any agent makes T/2 mistakes in the mean over seeds. The class
    keeps every point, since the order of the visited ones alone would give the labels away.

    Args:
        horizon: The number of rounds, T, from 1 to 23.
        seed: The seed of the coins.

    Returns:
        An `AppleTasting-v0` with that fixed stream.

    Raises:
        InputError: If `horizon` is outside its range.
    """
    horizon = whole_number("horizon", horizon, limit=MAX_ITEMS.bit_length() - 1)
    labels = np.random.default_rng(seed).integers(2, size=horizon)
    items = []
    low = 0  # the threshold is one of low, ..., low + 2^(rounds left) - 1
    for left, label in zip(range(horizon, 0, -1), labels, strict=True):
        items.append(low + 2 ** (left - 1) - 1)
        low += 0 if label else 2 ** (left - 1)
    return apples(hypotheses="thresholds", n_items=2**horizon - 1, stream=(items, labels))


def each_once(hypotheses: object, horizon: int) -> Env:
    """Show the items in order, of which only the last is good, and then repeat the last.

    On singletons or thresholds, an agent that accepts whenever some surviving hypothesis says 1
    errs on all the other items.

    Args:
        hypotheses: A hypothesis class, or a 0/1 matrix with a row for each hypothesis.
        horizon: The number of rounds, T. If it is below the number of items, the last never comes.

    Returns:
        An `AppleTasting-v0` with that fixed stream.

    Raises:
        InputError: If `hypotheses` is no class, or `horizon` is below 1.

    Example:
        >>> from setlearn_agents import VersionSpace, run_episode
        >>> run_episode(each_once(make_class("singletons", 4), horizon=6), VersionSpace()).mistakes
        3
    """
    known = make_class(hypotheses)
    items = np.minimum(np.arange(whole_number("horizon", horizon)), known.n_items - 1)
    return apples(hypotheses=known, stream=(items, items == known.n_items - 1))


def coin_stream(hypotheses: object, horizon: int, seed: int = 0) -> Env:
    """The lower bound of Theorem 15 of Raman et al.: expected regret at least sqrt(L T / 8).

    Each node of a Littlestone tree is shown for T/L rounds with coin labels, and the walk follows
    their majority. So every agent errs half of the time, and some hypothesis less often.

    Args:
        hypotheses: A hypothesis class, or a 0/1 matrix with a row for each hypothesis.
        horizon: The number of rounds, T.
        seed: The seed of the coins. The bound is for the mean over seeds.

    Returns:
        An `AppleTasting-v0` with that fixed stream.

    Raises:
        InputError: If `hypotheses` is no class, or `horizon` is below 1.
        LimitError: If the class is too large to search for a Littlestone tree.
    """
    known = make_class(hypotheses)
    tree = shattered_tree(known)
    labels = np.random.default_rng(seed).integers(2, size=whole_number("horizon", horizon))
    items = np.zeros(horizon, dtype=int)
    node = 0 if tree.depth else None
    for block in np.array_split(np.arange(horizon), max(1, tree.depth)):
        if node is not None:
            items[block] = tree.items[node]
            node = tree.children[node][int(2 * labels[block].sum() > len(block))]
    return apples(hypotheses=known, stream=(items, labels))


def random_half(dimension: int, seed: int = 0, feedback: str = "both") -> Env:
    """Theorem 3 of Cohen et al.: the target is a random half of d shattered items.

    The game lasts d/10 rounds, in which no agent can see most of the target.

    Args:
        dimension: d, the number of items and the VC dimension of their powerset; at least 10.
        seed: The seed of 100 random targets, of which each `reset` draws one.
        feedback: The environment's `feedback`, such as `"both"` or `"random"`.

    Returns:
        A `PrecisionRecallSet-v0` on the powerset.

    Raises:
        InputError: If `dimension` is below 10, or `feedback` is unknown.
        LimitError: If `dimension` is above 2,000,000.
    """
    dimension = whole_number("dimension", dimension, least=10, limit=MAX_CELLS // _TARGETS)
    half = np.tile(np.arange(dimension) < dimension // 2, (_TARGETS, 1))
    targets = np.random.default_rng(seed).permuted(half, axis=1)
    horizon = dimension // 10
    return sets(
        hypotheses="powerset",
        n_items=dimension,
        horizon=horizon,
        targets=targets,
        feedback=feedback,
    )


def block_shares(blocks: int, world: int, epsilon: float = 0.1) -> Array:
    """The share of each block that is in the target, in world 1 or 2 of `two_worlds`."""
    leading = [0.5 + epsilon, 0.5 + 2 * epsilon][:world]
    rest = (blocks / 2 - sum(leading)) / (blocks - world)
    return np.array(leading + [rest] * (blocks - world))


def two_worlds(
    blocks: int, world: int, horizon: int | None = None, seed: int = 0, scale: int = 1
) -> Env:
    """Theorem 4 of Cohen et al.: k disjoint blocks as the class, in two worlds that look alike.

    The target holds 60% of one block, and about half of each of the others. In world 2 it also
    holds 70% of a second block, which is then the best hypothesis.

    Args:
        blocks: The number of blocks, k; at least 11.
        world: 1 or 2.
        horizon: The number of rounds, T. With None it is k.
        seed: The seed that orders the blocks, and places the target's items within each.
        scale: A whole factor on the size of a block, which has `scale` × 10 (k - 1)(k - 2) items.

    Returns:
        A `PrecisionRecallSet-v0` with that target and `feedback="both"`.

    Raises:
        InputError: If a number is outside its range.
        LimitError: If there would be more than 10,000,000 items.
    """
    blocks = whole_number("blocks", blocks, least=11)
    if world not in (1, 2):
        raise wrong("world", world, "1 or 2")
    length = whole_number("scale", scale) * 10 * (blocks - 1) * (blocks - 2)
    check_limit(blocks * length, MAX_ITEMS, "the number of items")
    rng = np.random.default_rng(seed)
    counts = rng.permutation(np.round(block_shares(blocks, world) * length))
    target = rng.permuted(np.arange(length) < counts[:, None], axis=1).ravel()
    return sets(
        hypotheses=f"blocks:{blocks}",
        n_items=len(target),
        horizon=horizon or blocks,
        target=target,
        feedback="both",
    )


def short_blocks(blocks: int, horizon: int, seed: int = 0) -> Env:
    """World 2 of `two_worlds` with blocks of 20 items, so that there can be thousands of them.

    The target holds 14 items of the best block, 12 of the second best, and 10 of each other.

    Args:
        blocks: The number of blocks, k; at least 2.
        horizon: The number of rounds, T.
        seed: The seed that orders the blocks.

    Returns:
        A `PrecisionRecallSet-v0` with that target and `feedback="both"`.

    Raises:
        InputError: If `blocks` is below 2, or `horizon` is below 1.
        LimitError: If there would be more than 10,000,000 items.
    """
    counts = np.full(whole_number("blocks", blocks, least=2, limit=MAX_ITEMS // 20), 10)
    counts[:2] = 12, 14
    target = np.arange(20) < np.random.default_rng(seed).permutation(counts)[:, None]
    return sets(
        hypotheses=f"blocks:{blocks}",
        n_items=target.size,
        horizon=horizon,
        target=target.ravel(),
        feedback="both",
    )


def star(n_items: int, horizon: int) -> Env:
    """Section 3.2 of Cohen et al.: the target is {0}, and every other hypothesis is {0, i}."""
    return sets(hypotheses="star", n_items=n_items, target=[0], horizon=horizon)


def hidden_bulk(k: int, horizon: int, hide_available: bool = True) -> Env:
    """Two hypotheses on which `min-consistent` fails if the available set is hidden.

    The target is {0}, and the items 0..k are available. One hypothesis is 0..k. The other is {0}
    with 2k unavailable items, so it is exactly right but looks the larger.

    Args:
        k: The number of available items outside the target; at least 1.
        horizon: The number of rounds, T.
        hide_available: Whether to keep the available set from the agent. False is the easy control.

    Returns:
        A `PrecisionRecallSet-v0` on 3k + 1 items.

    Raises:
        InputError: If `k` or `horizon` is below 1.
        LimitError: If there would be more than 10,000,000 items.
    """
    items = np.arange(3 * whole_number("k", k, limit=MAX_ITEMS // 3) + 1)
    return sets(
        hypotheses=[items <= k, (items == 0) | (items > k)],
        target=[0],
        available=items <= k,
        hide_available=hide_available,
        horizon=horizon,
    )


def two_coins(graph: object, horizon: int, gap: float) -> Env:
    """Random labels that show a feedback graph's rate of regret, against three constant hypotheses.

    The label is 1 with probability (1 + `gap`) / 2, and otherwise 2. It is never 0.

    Args:
        graph: The environment's `graph` on three labels: a name such as `"bandit"`, or a matrix.
        horizon: The number of rounds, T.
        gap: The probability of the label 1 less that of the label 2, from 0 to 1.

    Returns:
        A `FeedbackGraph-v0` that draws new labels at each `reset`.

    Raises:
        InputError: If `graph` is no such graph, or a number is outside its range.
    """
    stream = partial(_coin_labels, number("gap", gap, 0, 1))
    return gym.make(GRAPHS, disable_env_checker=True, graph=graph, horizon=horizon, stream=stream)


def _coin_labels(gap: float, rng: np.random.Generator, horizon: int) -> tuple[Array, Array]:
    return np.zeros(horizon, dtype=int), 1 + (rng.random(horizon) < (1 - gap) / 2)


class TaggedSubsets(HypothesisClass):
    """Each subset C of the first d items, joined with a block of 10 d items that is its alone."""

    name = "tagged subsets"

    def __init__(self, dimension: int) -> None:
        self.vc_bound = whole_number("dimension", dimension, limit=15)
        self.subsets = make_class("powerset", dimension).matrix()
        self.size = len(self.subsets)
        self.length = 10 * dimension
        self.n_items = dimension + self.size * self.length

    def member(self, index: int) -> Mask:
        return np.append(self.subsets[index], np.repeat(np.arange(self.size) == index, self.length))

    def heaviest(self, weights: Array) -> Mask:
        core, tags = np.split(weights, [self.vc_bound])
        totals = self.subsets @ core + tags.reshape(self.size, -1).sum(axis=1)
        return self.member(int(totals.argmax()))


def tagged_subsets(dimension: int, horizon: int, *, core_only: bool) -> Env:
    """Appendix C of Cohen et al.: a class that is easy until some items become unavailable.

    Each hypothesis is a subset of d core items, joined with a block of 10 d items that is its own.
    One draw from that block gives the target away.

    Args:
        dimension: d, from 1 to 15. The class has 2^d hypotheses.
        horizon: The number of rounds, T.
        core_only: Whether only the core items are available, which leaves their whole powerset.

    Returns:
        A `PrecisionRecallSet-v0` with `feedback="both"`, whose target is a random hypothesis.

    Raises:
        InputError: If a number is outside its range.
    """
    available = range(dimension) if core_only else None
    return sets(
        hypotheses=TaggedSubsets(dimension), horizon=horizon, available=available, feedback="both"
    )
