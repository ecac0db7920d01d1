"""The Bayes-optimal baselines of sets and apples, under one name."""

from typing import Any

from setlearn_agents.algorithms.apples.bayes import AppleBayes
from setlearn_agents.algorithms.sets.bayes import SetBayes
from setlearn_agents.core.agent import Agent, pass_override
from setlearn_gym import APPLES, SETS

_PLAYERS: dict[str, type[Agent]] = {SETS: SetBayes, APPLES: AppleBayes}


class Bayes(Agent):
    """The Bayes-optimal baseline, for a target that is a uniformly drawn hypothesis.

    It assumes that there is no noise, and `learn` raises an `InputError` once no hypothesis agrees
    with the feedback. It lists the class, so `reset` raises a `LimitError` on a large one.

    On apples it is optimal for uniformly drawn items, by backward induction over version spaces.
    That is within reach for about 100 thresholds. On sets it keeps the posterior and plays the best
    set for the next round alone, so another agent could do a little better.

    Attributes:
        player: The agent for the task's problem, after `reset`. On apples, `player.value` is its
            expected regret.
    """

    problems = tuple(_PLAYERS)
    needs_plain_spaces = deterministic = True
    _in_round = False

    def start(self) -> None:
        self.player = _PLAYERS[self.task.problem]()
        self.player.reset(self.task)

    def act(self, observation: Any) -> Any:
        self._in_round = True
        return self.player.act(observation)

    def override(self, action: Any) -> None:
        self._check_override(action)
        self.overridden = pass_override(self.player, action)

    def learn(self, observation: Any, reward: float) -> None:
        self._in_round = False
        self.player.learn(observation, reward)
