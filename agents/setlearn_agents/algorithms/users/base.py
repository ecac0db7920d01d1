"""What every agent for many users does with an observation."""

from typing import Any

from setlearn_agents.core.agent import Agent
from setlearn_gym import USERS, UserTask
from setlearn_gym.checks import wrong


class UserAgent(Agent):
    """The base class of agents for many users, whose `act` begins with `on_turn`."""

    problems = (USERS,)
    needs_plain_spaces = True
    task: UserTask
    _in_round = False

    def on_turn(self, observation: Any) -> int:
        """Open a round, and say which user it is for.

        Args:
            observation: The observation that `act` got.

        Returns:
            The user's number, from 0.

        Raises:
            InputError: If the task has no such user.
        """
        user = int(observation["user"])
        if not 0 <= user < self.task.n_users:
            raise wrong("user", user, f"one of the rows of users, 0..{self.task.n_users - 1}")
        self._in_round = True
        return user
