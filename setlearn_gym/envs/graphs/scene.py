"""A picture of the rounds, from left to right."""

from typing import Any

import numpy as np

from setlearn_gym.checks import Array
from setlearn_gym.core.picture import BLUE, GREEN, RED, Row, picture
from setlearn_gym.envs.graphs.task import GraphTask

WINDOW = 100


class GraphScene:
    """The latest rounds: which were right, which wrong, and in which any loss was shown."""

    def __init__(self, task: GraphTask, labels: Array) -> None:
        self.task = task
        self.labels = labels
        self.round = 0
        self.plays = np.zeros(labels.shape, dtype=np.uint8)

    def record(self, play: Any, observation: Any) -> None:
        self.plays[self.round] = play
        self.round += 1

    def render(self, mode: str, copy: int = 0) -> str | Array:
        title = f"round {self.round} of {self.task.horizon}, {self.task.n_labels} labels"
        rounds = np.arange(min(WINDOW, self.task.horizon)) + max(0, self.round - WINDOW)
        plays = self.plays[rounds, copy]
        labels = self.labels[rounds, copy]
        past = rounds < self.round
        if self.round:
            title += f", played {plays[past][-1]} for {labels[past][-1]}"
        rows = [
            Row("right", "+", GREEN, past & (plays == labels)),
            Row("wrong", "-", RED, past & (plays != labels)),
            Row("shown", "#", BLUE, past & self.task.graph[plays].any(axis=1)),
        ]
        return picture(mode, title, rows)
