"""A class of your own, given by its oracle alone: the arcs of a circle, never listed."""

import gymnasium as gym
import numpy as np

from setlearn_agents import APRIL, Census, MinConsistent, run_episode
from setlearn_gym import HypothesisClass, make_class


class Arcs(HypothesisClass):
    """Runs of items that may wrap round from the last to the first."""

    n_items = 10_000
    vc_bound = 3  # optional: only APRIL asks for it

    def heaviest(self, weights):
        # An arc is an interval, or what an interval leaves.
        intervals = make_class("intervals", self.n_items)
        arcs = intervals.heaviest(weights), ~intervals.heaviest(-weights)
        return max(arcs, key=lambda arc: weights[arc].sum())


target = np.r_[9000:10_000, 0:1500]
env = gym.make("PrecisionRecallSet-v0", hypotheses=Arcs(), target=target, horizon=1000)
for agent in (MinConsistent(), APRIL(), Census()):
    print(f"{type(agent).__name__}: regret {run_episode(env, agent, seed=0).regret:.1f}")
