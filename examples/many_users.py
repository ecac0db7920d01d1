"""Sixty users of three kinds: sharing what is learnt against learning each alone."""

import numpy as np
import pandas as pd

from setlearn_agents import compare
from setlearn_gym import user_targets

rng = np.random.default_rng(0)
tastes = [rng.choice(50, 12, replace=False) for _ in range(3)]
likes = pd.DataFrame(
    [(person, film) for person in range(60) for film in tastes[person % 3]],
    columns=["person", "film"],
)

users = user_targets(likes, user="person", item="film")
print(compare("ManyUserSet-v0", ["per-user", "mixture"], seeds=2, users=users, score="f"))
