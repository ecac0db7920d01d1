"""A picture of the user who was played for last."""

from typing import Any

import numpy as np

from setlearn_gym.checks import Array, Mask
from setlearn_gym.core.picture import picture
from setlearn_gym.core.scene import item_rows
from setlearn_gym.envs.users.task import UserTask


class UserScene:
    def __init__(self, task: UserTask, targets: Mask, users: Array) -> None:
        self.task = task
        self.targets = targets
        self.users = users
        self.round = 0
        self.play = np.zeros((len(targets), task.n_items), dtype=bool)
        # By sub-environment, user, label and item. The last label and item stand for "none".
        self.seen = np.zeros((*targets.shape[:2], 3, task.n_items + 1), dtype=bool)

    def record(self, play: Any, observation: Any) -> None:
        self.play[:] = play
        for item, label in self.task.each.reveals(observation, None):
            self.seen[np.arange(len(self.play)), self.users[self.round], label, item] = True
        self.round += 1

    def render(self, mode: str, copy: int = 0) -> str | Array:
        user = self.users[max(0, self.round - 1), copy]
        task = self.task
        title = f"round {self.round} of {task.horizon}, user {user} of {task.n_users:,}"
        negative, positive, _ = self.seen[copy, user, :, :-1]
        rows = item_rows(self.targets[copy, user], self.play[copy], positive, negative)
        return picture(mode, title, rows)
