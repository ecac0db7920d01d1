"""A batched policy where we expect an `Agent`."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any

import numpy as np
from gymnasium import spaces

from setlearn_agents.core.agent import Agent, derived_seed, own_generator
from setlearn_agents.core.batches import stack
from setlearn_agents.core.coins import Coin, toss
from setlearn_agents.core.env_wrappers import UNWRAPPED, Env, Wrapper, read_wrappers, wrap
from setlearn_agents.core.lockstep import Batched
from setlearn_gym import APPLES, InputError
from setlearn_gym.checks import Array, whole_number, wrong

ROUNDING = 1e-3  # of a sum of probabilities, which may be in half precision


class PolicyAgent(Agent, Batched):
    """Use any batched policy as an agent, such as a recurrent or a stochastic network.

    A study and `find_worst` play many of its episodes together, with one call of the policy for
    each round. Each episode's own generator draws its actions, so the size of the batch does not
    change the draws. On apples it states its probabilities, as `worst_case` needs.

    Args:
        policy: A function `policy(observations, state)` that returns `(probabilities, state)`.
            The observations are NumPy arrays with a batch axis, in a dictionary if the space is a
            `Dict`. `state` is None in the first round, and then what the last call returned; keep
            all memory there, and draw no random numbers. The probabilities are an array or a
            tensor: of shape (batch, actions) for `Discrete` actions, or (batch, items) for
            `MultiBinary` ones, where each item is drawn by itself.
        wrappers: The wrappers that it was trained under, the innermost first. Each is a function
            of an environment, `module:Name`, or the name of one of ours or of Gymnasium's.
        training_steps: If given, a study marks it as trained beforehand for so many steps.

    Attributes:
        state: What the policy last returned as its state.

    Raises:
        InputError: If `policy` is not callable, or a wrapper cannot be found.

    Example:
        >>> import gymnasium as gym
        >>> from setlearn_agents import run_episode
        >>> def until_bitten(observations, bitten):
        ...     bad = observations["label"] == 0
        ...     bitten = bad if bitten is None else bitten | bad
        ...     return np.stack([bitten, ~bitten], axis=1), bitten
        >>> env = gym.make("AppleTasting-v0", n_items=4, target=[])
        >>> run_episode(env, PolicyAgent(until_bitten), seed=0).mistakes
        1
    """

    training_steps: int | None = None
    _in_round = False
    _latest_coin: Coin | None = None

    def __init__(
        self,
        policy: Callable[[Any, Any], tuple[Any, Any]],
        *,
        wrappers: Iterable[Wrapper | str] = (),
        training_steps: int | None = None,
    ) -> None:
        if not callable(policy):
            raise wrong("PolicyAgent's policy", policy, "a function of observations and a state")
        self.policy = policy
        self.wrappers = read_wrappers(wrappers)
        self._wrapped = not self.wrappers
        if training_steps is not None:
            self.trained_beforehand = True
            self.training_steps = whole_number("training_steps", training_steps, least=0)

    def get_params(self) -> dict[str, Any]:
        return super().get_params() | {"wrappers": tuple(self.wrappers)}

    def wrap_env(self, env: Env) -> Env:
        self._wrapped = True
        return super().wrap_env(wrap(env, self.wrappers))

    def start(self) -> None:
        """Clear the state.

        Raises:
            InputError: If the actions are neither `Discrete` nor `MultiBinary`.
        """
        self.state: Any = None
        self._round = 0
        self._space: Any = self._wrapped_actions or self.task.action_space()
        if not isinstance(self._space, spaces.Discrete | spaces.MultiBinary):
            raise InputError(
                f"PolicyAgent plays Discrete or MultiBinary actions, not {self._space}; "
                "use FunctionAgent"
            )
        self._tosses_coin = self.task.problem == APPLES and self._space == spaces.Discrete(2)

    def act(self, observation: Any) -> Any:
        """Call the policy on a batch of one, and draw an action.

        Args:
            observation: The latest observation of the environment that `wrap_env` returned.

        Returns:
            An action in that environment's action space.

        Raises:
            InputError: If the agent has `wrappers`, but `wrap_env` was never called; or if the
                probabilities have the wrong shape, are not finite, or do not add up to 1.
        """
        if not self._wrapped:
            raise InputError(UNWRAPPED)
        self._in_round = True
        probabilities = self._ask(stack([observation]), 1)
        if not self._tosses_coin:
            return self._draw(probabilities, [self.rng])[0]
        accept = float(probabilities[0, 1])
        self._latest_coin = Coin(accept, toss(self.rng, accept))
        return int(self._latest_coin.accept)

    def _begin_batch(self, envs: Sequence[Env], seeds: Sequence[int], observation: Any) -> None:
        self._generators = [own_generator(derived_seed(seed)) for seed in seeds]

    def _act_batch(self, observations: Any) -> Sequence[Any]:
        return self._draw(self._ask(observations, len(self._generators)), self._generators)

    def _draw(self, probabilities: Array, generators: list[np.random.Generator]) -> list[Any]:
        space = self._space
        if isinstance(space, spaces.MultiBinary):
            rolls = np.array([rng.random(space.shape) for rng in generators])
            return list((rolls < probabilities).astype(space.dtype))
        # The last action takes the lowest rolls, so that two actions are drawn as a coin is tossed.
        tails = probabilities[:, ::-1].cumsum(axis=1)
        tails[tails == tails[:, -1:]] = 1  # rounding must not give a roll to an action without any
        rolls = np.array([rng.random() for rng in generators])
        actions: list[Any] = (space.start + (rolls[:, None] < tails[:, :-1]).sum(axis=1)).tolist()
        return actions

    def _ask(self, observations: Any, count: int) -> Array:
        self._round += 1
        answer = self.policy(observations, self.state)
        if not isinstance(answer, tuple | list) or len(answer) != 2:
            raise wrong("what PolicyAgent's policy returns", answer, "(probabilities, state)")
        stated, self.state = answer
        if hasattr(stated, "detach"):  # a tensor of torch's
            stated = stated.detach().cpu().double()
        self._batch_probabilities = self._checked(stated, count)
        return self._batch_probabilities

    def _checked(self, stated: Any, count: int) -> Array:
        what = f"PolicyAgent's probabilities in round {self._round:,}"
        discrete = isinstance(self._space, spaces.Discrete)
        shape = (count, int(self._space.n)) if discrete else (count, *self._space.shape)
        try:
            found = np.asarray(stated, dtype=float)
        except (TypeError, ValueError):
            raise wrong(what, stated, f"numbers of the shape {shape}") from None
        if found.shape != shape:
            each = "action" if discrete else "item"
            raise InputError(
                f"{what} have the shape {found.shape}, not {shape}: "
                f"a row for each episode, with a number for each {each}"
            )
        if not np.isfinite(found).all():
            raise InputError(f"{what} are not finite: one is {found[~np.isfinite(found)][0]}")
        clipped: Array = found.clip(0, 1)
        if abs(found - clipped).max() > ROUNDING:
            worst = found.flat[abs(found - clipped).argmax()]
            raise InputError(f"{what} must be from 0 to 1, but one is {worst:g}; are they logits?")
        if not discrete:
            return clipped
        sums = clipped.sum(axis=1, keepdims=True)
        if abs(sums - 1).max() > ROUNDING:
            raise InputError(f"{what} add up to {sums.flat[abs(sums - 1).argmax()]:g}, not to 1")
        clipped /= sums
        return clipped
