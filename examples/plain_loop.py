"""A plain Gymnasium loop: play the smallest run of items that holds every positive seen."""

import gymnasium as gym
import numpy as np

from setlearn_gym.wrappers import RecordRegret

N_ITEMS = 60

env = RecordRegret(gym.make("PrecisionRecallSet-v0", n_items=N_ITEMS, render_mode="ansi"))
env.reset(seed=2)

play = np.zeros(N_ITEMS, dtype=np.int8)
positives = []
terminated = False
while not terminated:
    observation, reward, terminated, truncated, info = env.step(play)
    if observation["recall_item"] < N_ITEMS:  # N_ITEMS means that there was no recall draw
        positives.append(observation["recall_item"])
        play[min(positives) : max(positives) + 1] = 1

print(env.render())
print(f"precision {info['precision']:.2f}, recall {info['recall']:.2f}")
print(f"regret {info['regret']:.1f}")
