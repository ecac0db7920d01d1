"""The same labels under three feedback graphs: the less a prediction shows, the more it costs."""

import gymnasium as gym

from setlearn_agents import EXP4G, run_episode
from setlearn_gym.dimensions import observability

for graph in ("full", "bandit", "revealing"):
    env = gym.make("FeedbackGraph-v0", graph=graph, noise=0.3, horizon=4000)
    regret = run_episode(env, EXP4G(), seed=0).regret
    print(f"{graph} ({observability(graph)}): regret {regret:.0f}")
