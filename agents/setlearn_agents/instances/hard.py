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
    """Bisect the thresholds on 2^T - 1 points, with a coin for each label: T/2 mistakes for all.

    The class keeps every point, since the order of the visited ones alone would give the labels
    away.
    """
    horizon = whole_number("horizon", horizon, limit=MAX_ITEMS.bit_length() - 1)
    labels = np.random.default_rng(seed).integers(2, size=horizon)
    items, low = [], 0  # the threshold is one of low, ..., low + 2^(rounds left) - 1
    for left, label in zip(range(horizon, 0, -1), labels, strict=True):
        items.append(low + 2 ** (left - 1) - 1)
        low += 0 if label else 2 ** (left - 1)
    return apples(hypotheses="thresholds", n_items=2**horizon - 1, stream=(items, labels))


def each_once(hypotheses: object, horizon: int) -> Env:
    """The items in order, of which only the last is good, and then that one for the rounds left.

    On singletons or thresholds, whoever tastes while some member says 1 errs on all the others.
    """
    known = make_class(hypotheses)
    items = np.minimum(np.arange(whole_number("horizon", horizon)), known.n_items - 1)
    return apples(hypotheses=known, stream=(items, items == known.n_items - 1))


def coin_stream(hypotheses: object, horizon: int, seed: int = 0) -> Env:
    """The lower bound of Theorem 15 of Raman et al.: expected regret at least sqrt(L T / 8).

    Each node of a Littlestone tree is shown for T/L rounds with coin labels, and the walk follows
    their majority. So every agent errs half of the time, and some member less often.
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
    """Theorem 3 of Cohen et al.: a random half of d shattered items, for d/10 rounds."""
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
    """The share of each block that is in the target, in world 1 or 2 of their Theorem 4."""
    leading = [0.5 + epsilon, 0.5 + 2 * epsilon][:world]
    rest = (blocks / 2 - sum(leading)) / (blocks - world)
    return np.array(leading + [rest] * (blocks - world))


def two_worlds(
    blocks: int, world: int, horizon: int | None = None, seed: int = 0, scale: int = 1
) -> Env:
    """Their Theorem 4: k disjoint blocks, of which one is a little better; in world 2 another is
    best.

    A block has `scale` * 10 (k - 1)(k - 2) items, and the seed places them. T is k by default.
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
    """World 2 of that theorem, with blocks of 20 items, so that there can be thousands of them."""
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
    """Their Section 3.2: the target is {0}, and every other member is {0, i}."""
    return sets(hypotheses="star", n_items=n_items, target=[0], horizon=horizon)


def hidden_bulk(k: int, horizon: int, hide_available: bool = True) -> Env:
    """The target is {0} and 0..k are on offer. H = {0..k; {0} with 2k items that are not}."""
    items = np.arange(3 * whole_number("k", k, limit=MAX_ITEMS // 3) + 1)
    return sets(
        hypotheses=[items <= k, (items == 0) | (items > k)],
        target=[0],
        available=items <= k,
        hide_available=hide_available,
        horizon=horizon,
    )


def two_coins(graph: object, horizon: int, gap: float) -> Env:
    """Three constant members. Labels 1 and 2 come with chances `gap` apart, and 0 never."""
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
        self.size, self.length = len(self.subsets), 10 * dimension
        self.n_items = dimension + self.size * self.length

    def member(self, index: int) -> Mask:
        return np.append(self.subsets[index], np.repeat(np.arange(self.size) == index, self.length))

    def heaviest(self, weights: Array) -> Mask:
        core, tags = np.split(weights, [self.vc_bound])
        totals = self.subsets @ core + tags.reshape(self.size, -1).sum(axis=1)
        return self.member(int(totals.argmax()))


def tagged_subsets(dimension: int, horizon: int, *, core_only: bool) -> Env:
    """Their Appendix C: easy, unless `core_only` takes the tell-tale blocks off the offer."""
    available = range(dimension) if core_only else None
    return sets(
        hypotheses=TaggedSubsets(dimension), horizon=horizon, available=available, feedback="both"
    )
