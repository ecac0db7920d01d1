"""Where pickled classes have moved, and how their old state is upgraded."""

import sys
from collections.abc import Callable
from typing import Any

from setlearn_gym import task
from setlearn_gym.core import evidence
from setlearn_gym.envs import AppleGame, AppleTastingBatch, AppleTastingEnv
from setlearn_gym.envs.apples import delay
from setlearn_gym.envs.apples.task import AppleTask
from setlearn_gym.envs.sets.task import SetTask

Upgrade = Callable[[Any], None]


def install() -> None:
    """Let `pickle` open what earlier releases wrote."""
    sys.modules["setlearn_gym.envs.evidence"] = evidence
    vars(task).update(SetTask=SetTask, AppleTask=AppleTask)
    vars(delay).update(Owed=delay.Pending)
    after_loading(AppleGame, renamed(chances="item_probabilities"))
    after_loading(AppleTastingBatch, renamed(_owed="_pending"))
    after_loading(AppleTastingEnv, _note_variants, renamed(_owed="_pending"))


def after_loading(kind: Any, *upgrades: Upgrade) -> None:
    """Run these on each loaded object of a class. Each must leave today's state as it is."""

    def set_state(self: Any, state: Any) -> None:
        if isinstance(state, tuple):
            attributes, slots = state
        else:
            attributes = state
            slots = {}
        for name, value in (attributes or {}).items():
            vars(self)[sys.intern(name)] = value
        for name, value in slots.items():  # of a user's subclass
            setattr(self, name, value)
        for upgrade in upgrades:
            upgrade(self)

    kind.__setstate__ = set_state


def renamed(**names: str) -> Upgrade:
    """Give these attributes their names of today. The old ones stay: a subclass may use them."""

    def upgrade(loaded: Any) -> None:
        state = vars(loaded)
        for then, now in names.items():
            if then in state:
                state.setdefault(now, state[then])

    return upgrade


def _note_variants(env: Any) -> None:
    """Up to release 0.3, every variant of the game had a queue of labels, and only those."""
    if "_owed" in vars(env):
        env._plain = False
