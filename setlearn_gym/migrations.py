"""Where pickled classes have moved, and how their old state is upgraded."""

import sys
from collections.abc import Callable
from typing import Any

from setlearn_gym import task
from setlearn_gym.core import evidence
from setlearn_gym.envs.apples.task import AppleTask
from setlearn_gym.envs.sets.task import SetTask

Upgrade = Callable[[Any], None]


def after_loading(kind: Any, *upgrades: Upgrade) -> None:
    """Run these on each loaded object of a class. Each must leave today's state as it is."""

    def set_state(self: Any, state: dict[str, Any]) -> None:
        for name, value in state.items():  # vars(self) would slow every later access
            object.__setattr__(self, name, value)
        for upgrade in upgrades:
            upgrade(self)

    kind.__setstate__ = set_state


def install() -> None:
    """Let `pickle` open what earlier releases wrote."""
    sys.modules["setlearn_gym.envs.evidence"] = evidence
    vars(task).update(SetTask=SetTask, AppleTask=AppleTask)
