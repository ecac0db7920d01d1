"""The baseline that shares nothing between users."""

import copy
from dataclasses import replace
from typing import Any

from setlearn_agents.algorithms.bayes import Bayes
from setlearn_agents.algorithms.sets.names import SET_AGENTS
from setlearn_agents.algorithms.uniform import Random
from setlearn_agents.algorithms.users.base import UserAgent
from setlearn_agents.core.agent import Agent, pass_override
from setlearn_agents.core.loading import load
from setlearn_gym.checks import choice, wrong

_NAMED = SET_AGENTS | {"bayes": Bayes, "random": Random}


class PerUser(UserAgent):
    """Keep one set agent for each user, and share nothing between them.

    Each is told a horizon that its user is all but sure to stay within: twice T / users and 50
    more, but at most T.

    Args:
        agent: The set agent for each user: its name, `module:Class`, a class or function that
            makes one, or an agent to copy.

    Raises:
        InputError: If `agent` is none of those, or cannot be imported.
    """

    def __init__(self, agent: Any = "census") -> None:
        self.agent = self.read_params({"agent": agent})["agent"]

    @staticmethod
    def read_params(params: dict[str, Any]) -> dict[str, Any]:
        """Load an agent that is given by name, so that a study's key follows that agent's code.

        Args:
            params: Arguments for the constructor.

        Returns:
            The same arguments, with a name in `agent` replaced by what it names.

        Raises:
            InputError: If `agent` is not a set agent, its class or its name.
        """
        agent = params.get("agent", "census")
        if isinstance(agent, str):
            if ":" in agent:
                agent = load("agent", agent)
            else:
                agent = _NAMED[choice("agent", agent, _NAMED)]
        if not (callable(agent) or hasattr(agent, "act")):
            raise wrong("agent", agent, "a set agent, its class or its name")
        return params | {"agent": agent}

    def get_params(self) -> dict[str, Any]:
        names = [name for name, kind in _NAMED.items() if kind is self.agent]
        return {"agent": names[0] if names else self.agent}

    def start(self) -> None:
        turns = min(self.task.horizon, 2 * self.task.horizon // self.task.n_users + 50)
        self.own_task = replace(self.task.each, horizon=turns)
        self.players: dict[int, Agent] = {}
        self.silence = self.own_task.silence()
        self.last_seen: dict[int, Any] = {}
        self._new()  # one that cannot play says so now

    def act(self, observation: Any) -> Any:
        self.user = user = self.on_turn(observation)
        if user not in self.players:
            self.players[user] = self._new()
        return self.players[user].act(self.last_seen.get(user, self.silence))

    def override(self, action: Any) -> None:
        self._check_override(action)
        self.overridden |= pass_override(self.players[self.user], action)

    def learn(self, observation: Any, reward: float) -> None:
        self._in_round = False
        self.last_seen[self.user] = seen = {key: observation[key] for key in self.silence}
        self.players[self.user].learn(seen, reward)

    def _new(self) -> Agent:
        player: Agent = self.agent() if callable(self.agent) else copy.deepcopy(self.agent)
        player.reset(self.own_task, int(self.rng.integers(2**32)))
        return player
