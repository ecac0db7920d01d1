"""Agents as a user would write them, for studies to load as module:Class."""

import os
import time

from setlearn_agents import Agent
from setlearn_gym import APPLES


class Slow(Agent):
    """Takes long enough for a study to be caught in the middle."""

    problems = (APPLES,)

    def __init__(self, seconds=0.02, chance=0.5, eager=False):
        self.seconds, self.chance, self.eager = seconds, chance, eager

    def start(self):
        time.sleep(self.seconds)

    def act(self, observation):
        return int(self.rng.random() < self.chance)


class Flaky(Agent):
    """Raises for as long as the variable FLAKY is set."""

    def act(self, observation):
        if "FLAKY" in os.environ:
            raise RuntimeError(os.environ["FLAKY"])
        return 1


class Fatal(Agent):
    def act(self, observation):
        os._exit(1)


class Stillborn(Fatal):
    def __init__(self):
        os._exit(1)
