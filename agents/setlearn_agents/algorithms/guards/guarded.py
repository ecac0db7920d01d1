"""Any agent, with a guarantee."""

from typing import Any

import numpy as np

from setlearn_agents.algorithms.guards.balanced import BalancedGuard
from setlearn_agents.algorithms.guards.base import AppleGuard, Guard
from setlearn_agents.algorithms.guards.coin_shield import CoinShield
from setlearn_agents.algorithms.guards.handover import Handover
from setlearn_agents.algorithms.guards.loss_budget import LossBudget
from setlearn_agents.algorithms.guards.mistake_budget import MistakeBudget
from setlearn_agents.algorithms.guards.shield import Shield
from setlearn_agents.algorithms.sets.census import Census
from setlearn_agents.core.agent import is_beneath, override_beneath, pass_override
from setlearn_agents.core.agent_wrapper import AgentWrapper
from setlearn_agents.core.coins import Coin, coin_of
from setlearn_agents.core.env_wrappers import Env, Remembering
from setlearn_gym import APPLES, SETS, InputError
from setlearn_gym.checks import bits, flag
from setlearn_gym.core.single import Step
from setlearn_gym.wrappers.tape import copied

GUARDED_PROBLEMS = (SETS, APPLES)


class Guarded(AgentWrapper):
    """Follow an agent while that is safe, so that `bound()` holds whatever the agent does.

    | Problem | `realizable` | Expected regret, at most |
    |---|---|---|
    | apples | True | the minimax value, where that can be found; else log₂ N + a fallback's bound |
    | apples | True, and `randomized` | the upper end of `minimax_bounds` |
    | apples | False | about 2 sqrt(T ln N) |
    | sets | True | 3 ln T + 1 + the expected regret of `min-consistent`, O(d ln² T) |
    | sets | False | 9 sqrt(T) + the bound of `thinned-hedge`, if the class is listed |

    N is the size of the class. `reset` refuses unequal costs, a delay, one kind of draw alone, and
    the variants of the set problem.

    Args:
        agent: Any agent for apples or sets. It is told of each action that is played in its place.
        realizable: Whether to assume that some hypothesis is never wrong. The bound then holds only
            where that is so.
        randomized: Whether to use the coin shield, for realizable apples. Its bound is on an
            expectation, and one episode can be far above it. `reset` refuses a game that is too
            large for `minimax_bounds`.

    Raises:
        InputError: If `agent` lacks `reset`, `act` or `learn`, or `randomized` is given without
            `realizable`.

    Example:
        >>> import gymnasium as gym
        >>> from setlearn_agents import AlwaysZero, run_episode
        >>> env = gym.make("AppleTasting-v0", n_items=16, horizon=50, target=range(16))
        >>> guarded = Guarded(AlwaysZero(), realizable=True)
        >>> run_episode(env, guarded, seed=0).mistakes <= guarded.bound() == 11
        True
    """

    revision = 1 + Census.revision
    needs_plain_spaces = True
    randomized = False
    _in_round = _asked = False
    _gated = False  # the agent has wrappers of its own, so the guard stands inside them

    def __init__(self, agent: Any, realizable: bool = False, randomized: bool = False) -> None:
        super().__init__(agent)
        self.realizable = flag("realizable", realizable)
        self.randomized = flag("randomized", randomized)
        if self.randomized and not self.realizable:
            raise InputError(
                "randomized=True is the coin shield, which needs realizable=True; "
                "without both, the guard for apples tosses coins anyway"
            )

    # These two speak of the bound, which is the guard's.
    needs_realizable = property(
        lambda self: self.realizable, doc="Whether the bound assumes a realizable episode."
    )
    deterministic = property(
        lambda self: self.guard.deterministic,
        doc="Whether the guard is deterministic, so that its bound holds for adaptive adversaries.",
    )

    def wrap_env(self, env: Env) -> Env:
        gate = _Gate(env, self)
        seen = super().wrap_env(gate)
        self._gated = seen is not gate
        return seen if self._gated else env

    def start(self) -> None:
        self.guard = self._choose_guard()
        self.guard.reset(self.task, int(self.rng.integers(2**32)))

    def _choose_guard(self) -> Guard:
        task = self.task
        if task.problem not in GUARDED_PROBLEMS:
            raise InputError(f"Guarded plays {' or '.join(GUARDED_PROBLEMS)}, not {task.problem}")
        if self.randomized:
            return CoinShield()
        if task.problem == SETS:
            return LossBudget() if self.realizable else Handover()
        if not self.realizable:
            return BalancedGuard()
        if not task.delay and Shield.fits(task):
            return Shield()
        return MistakeBudget()

    def accept_probability(self, item: int, proposal: bool | None = None) -> float:
        """State the probability that the next `act` accepts an apple. This changes no play.

        Args:
            item: The item on offer.
            proposal: The agent's action, if you know it. By default both its actions count, by its
                own `accept_probability`.

        Returns:
            A number from 0 to 1.

        Raises:
            InputError: If it is asked in the middle of a round or about sets, or if the agent
                states no probability and no `proposal` is given.
        """
        guard = vars(self).get("guard")
        if self._in_round or not isinstance(guard, AppleGuard):
            raise InputError("Guarded.accept_probability is for apples, after reset and before act")
        if proposal is not None:
            guard.proposal = proposal
            return guard.accept_probability(item)
        if not hasattr(self.agent, "accept_probability"):
            raise InputError(
                f"{type(self.agent).__name__} has no accept_probability; give proposal"
            )
        wanted: float = self.agent.accept_probability(item)
        if_wanted = self.accept_probability(item, True)
        return wanted * if_wanted + (1 - wanted) * self.accept_probability(item, False)

    @property
    def _latest_coin(self) -> Coin | None:
        return coin_of(self.guard)

    def act(self, observation: Any) -> Any:
        self._in_round = True
        self._asked = self._gated or self.guard.listens
        if self._asked:
            proposal = self.agent.act(self._for_agent(observation))
        else:
            proposal = None
        if self._gated:
            return proposal
        action = self._review(observation, proposal)
        # A set is only ever replaced by no longer asking for one.
        if self.task.offers_items and action != proposal:
            pass_override(self.agent, action)
        return action

    def override(self, action: Any) -> None:
        self._check_override(action)
        if self._asked:
            pass_override(self.agent, action)
        if not self._gated or is_beneath():  # or else the guard has yet to see the action
            self.overridden |= pass_override(self.guard, action)

    def learn(self, observation: Any, reward: float) -> None:
        self._in_round = False
        if not self._gated:
            self.guard.learn(observation, reward)
        if self._asked:
            self.agent.learn(self._for_agent(observation), reward)

    def bound(self) -> float | None:
        """The guard's bound on the expected regret, or None once an override has voided it.

        Raises:
            InputError: If `reset` has not been called, since the bound depends on the task.
        """
        if "guard" not in vars(self):
            raise InputError("Guarded.bound depends on the task, so call reset first")
        if self.overridden or self.guard.overridden:
            return None
        return self.guard.bound()

    def _for_agent(self, observation: Any) -> Any:
        """The agent gets a copy, so that nothing it does to that misleads the guard."""
        return observation if self._gated else copied(observation)

    def _review(self, observation: Any, proposal: Any) -> Any:
        if self.guard.listens:
            shape = () if self.task.offers_items else (self.task.n_items,)
            self.guard.proposal = bits("the guarded agent's action", proposal, shape)
        return self.guard.act(observation)


class _Gate(Remembering):
    """The guard as a wrapper, where the agent's own wrappers hide the observations or actions."""

    def __init__(self, env: Env, guarded: Guarded) -> None:
        super().__init__(env)
        self._guarded = guarded

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Any, dict[str, Any]]:
        observation, info = super().reset(seed=seed, options=options)
        return copied(observation), info

    def step(self, action: Any) -> Step:
        guarded = self._guarded
        played = guarded._review(self.seen, action)
        if not np.array_equal(played, action):
            override_beneath(guarded.agent, played)
        observation, reward, terminated, truncated, info = super().step(played)
        guarded.guard.learn(observation, reward)
        return copied(observation), reward, terminated, truncated, info
