"""A move changes no key, and a pickle finds each class where it was."""

import copy
import importlib
import pickle

import numpy as np
import pytest

from setlearn_agents import (
    APRIL,
    AdaptiveLogistic,
    Conversion,
    Fixed,
    Guarded,
    Mixture,
    Random,
    Repeat,
    SOALearner,
    migrations,
)
from setlearn_agents.study.agent_spec import AgentSpec


@pytest.mark.parametrize(
    ("agent", "key"),
    [
        (Random(), "57cf424087ba3b7b58669e9869791ac4"),
        (AdaptiveLogistic(), "73b3d665031843a3507399d4a042d03e"),
        (Repeat(APRIL()), "e3b5915cd90845477df0115edde92eba"),
        (Conversion(SOALearner()), "1d43da396593488a42356f79dd3525fb"),
    ],
    ids=repr,
)
def test_an_object_keeps_the_key_that_release_0_3_gave_it(agent, key):
    assert AgentSpec.of(agent).key == key


def test_a_pickle_of_several_frames_is_whole_under_the_released_names():
    agents = [Random(), Fixed(np.ones(200_000, bool)), Guarded(APRIL(delta=0.1))]
    pickled = migrations.with_released_names(pickle.dumps(agents, 5))
    assert b"algorithms" not in pickled
    assert repr(pickle.loads(pickled)) == repr(agents)


@pytest.mark.parametrize("then", migrations.MOVED)
def test_each_released_module_is_found(then):
    assert importlib.import_module(f"setlearn_agents.{then}").__name__.endswith(then)


@pytest.mark.parametrize("name", ["setlearn_agents.nowhere", "setlearn_agents.apple.nowhere"])
def test_no_other_module_is_made_up(name):
    with pytest.raises(ModuleNotFoundError):
        importlib.import_module(name)


class Mine(Mixture):
    __slots__ = ("kept",)


def test_an_upgrade_leaves_a_subclass_its_own_attributes():
    agent = Mine()
    agent.chances = "an old name of ours"
    agent.kept = "a slot"
    twin = copy.deepcopy(agent)
    assert (twin.chances, twin.kept) == (agent.chances, agent.kept)
