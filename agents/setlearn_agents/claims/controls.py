"""Wrong algorithms, formulas and instances, on which the claims must fail."""

from typing import Any

import numpy as np

from setlearn_agents.algorithms.apples.exp4at import EXP4AT
from setlearn_agents.algorithms.guards.guarded import Guarded
from setlearn_agents.algorithms.guards.mistake_budget import MistakeBudget
from setlearn_agents.algorithms.registry import make_agent
from setlearn_agents.algorithms.sets.april import APRIL
from setlearn_agents.algorithms.sets.repeat import Repeat
from setlearn_agents.algorithms.sets.target_size import TargetSize
from setlearn_agents.claims import sets_margin
from setlearn_agents.claims.claim import Control
from setlearn_agents.instances import hard
from setlearn_agents.instances.adversary import adversary
from setlearn_agents.instances.envs import apples, sets
from setlearn_gym.checks import Array
from setlearn_gym.dimensions import apple_littlestone


def played_by(stand_in: str) -> Control:
    return Control(f"{stand_in} plays", lambda name, **params: make_agent(stand_in))


def changed(what: str, **changes: Any) -> Control:
    """The same agents, with these parameters."""
    return Control(what, lambda name, **params: make_agent(name, **params | changes))


class _IgnoresLabels(TargetSize):
    def add_precision(self, label: bool) -> None:
        super().add_precision(True)


class _Scaled(TargetSize):
    factor = 1.0

    def estimate(self, recall_draws: int) -> float:
        return self.factor * super().estimate(recall_draws)


class _Misjudging(APRIL):
    def __init__(self, factor: float, **params: Any) -> None:
        super().__init__(**params)
        self.factor = factor

    def _screen(self, alpha: float) -> None:
        super()._screen(alpha)
        self.estimates.sizer = sizer = _Scaled()
        sizer.factor = self.factor


class _Unweighted(EXP4AT):
    def update(self, item: int, label: bool) -> None:
        self.probability = 1.0
        super().update(item, label)


def misjudged(factor: float) -> Control:
    what = f"the estimate of the target's size is {factor} times what it should be"
    return Control(what, lambda name, **params: _Misjudging(factor, **params))


def width_off_by(shift: int) -> Control:
    def wrong(matrix: Any, width: int) -> int:
        return apple_littlestone(matrix, max(1, width + shift))

    return Control(
        f"AL is taken at a width that is off by {shift}", swaps={apple_littlestone: wrong}
    )


def _wider_lead(blocks: int, world: int, epsilon: float) -> Array:
    shares = hard.block_shares(blocks, world, epsilon)
    if world == 2:
        shares += epsilon * np.r_[0, 1, np.full(blocks - 2, -1 / (blocks - 2))]
    return shares


class _Unshielded(Guarded):
    def start(self) -> None:
        self.guard = MistakeBudget()
        self.guard.reset(self.task)


UNGUARDED = Control("the agent has no guard", lambda name, agent, **params: make_agent(agent))
NO_SHIELD = Control(
    "the mistake budget guards it", lambda name, agent, **params: _Unshielded(make_agent(agent))
)
NO_COINS = changed("the shield tosses no coins", randomized=False)
ASSUMES_REALIZABLE = changed("the guard assumes a realizable stream", realizable=True)
NO_REPAIR = changed("the repair is left out", repair=False)
DEFAULT_CONSTANT = changed("the leading 64 is 1/4, as in the default april", constant=0.25)
ABOVE_THE_MARGIN = changed("α is above the margin", alpha=0.99)
NO_SEARCH = Control("plain april plays", lambda name, **params: make_agent("april", **params))
NO_REPEAT = Control("no set is held", swaps={Repeat: lambda agent: agent})
NO_LABELS = Control("EST ignores the labels", swaps={TargetSize: _IgnoresLabels})
NO_WEIGHTS = Control(
    "losses are not divided by the probability of accepting", lambda name: _Unweighted()
)
WIDER_LEAD = Control("world 2's best block leads by 3ε", swaps={hard.block_shares: _wider_lead})
MARGIN_AS_G = Control("the margin is g*", swaps={sets_margin.margin_of: lambda best: best})
NOT_SHATTERED = Control(
    "the class is intervals, which shatters two items",
    swaps={hard.random_half: lambda d: sets(n_items=d, horizon=d // 10, feedback="both")},
)
FEW_BLOCKS = Control(
    "there are 11 blocks, however many rounds",
    swaps={hard.short_blocks: lambda blocks, **more: hard.short_blocks(11, **more)},
)
BLOCKS_STAY = Control(
    "the blocks do not grow",
    swaps={hard.two_worlds: lambda *given, scale, **more: hard.two_worlds(*given, **more)},
)
TAGS_STAY = Control(
    "the tell-tale blocks stay on offer",
    swaps={
        hard.tagged_subsets: lambda *size, core_only: hard.tagged_subsets(*size, core_only=False)
    },
)
SMALL_STAR = Control(
    "the star has 8 items, so its wrong hypotheses run out",
    swaps={hard.star: lambda n_items, horizon: hard.star(8, horizon)},
)
NO_ADVERSARY = Control(
    "the items are uniform",
    swaps={
        adversary: lambda _, known, horizon, *more, copies: apples(
            hypotheses=known, horizon=horizon
        )
    },
)
NOT_HIDDEN = Control(
    "the available set is known",
    swaps={hard.hidden_bulk: lambda k, horizon: hard.hidden_bulk(k, horizon, hide_available=False)},
)
ALL_SHOWN = Control(
    "every graph shows every loss",
    swaps={hard.two_coins: lambda graph, *more: hard.two_coins("full", *more)},
)
