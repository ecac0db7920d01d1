"""One-sided labels on a real table: which policy loses least when a bad accept costs five times
more?

For a file of your own, use `data=setlearn_gym.read_table("cases.csv", label="outcome")`.
"""

import numpy as np

from setlearn_agents import OptimisticLogistic, compare
from setlearn_gym.data import as_table

table = as_table("breast-cancer")
print(table.describe())
print(compare("AppleTasting-v0", ["optimistic-logistic", "exp4at"], data=table, costs=(5, 1)))

# The same learner without an environment: learn from 400 rows, then score the others.
rows = table.standardised(np.arange(len(table)))
learner = OptimisticLogistic().begin(rows.shape[1], costs=(5, 1), seed=0)
for row, label in zip(rows[:400], table.labels[:400], strict=True):
    if learner.accepts(row):
        learner.observe(row, label)
right = (learner.probabilities(rows[400:]) > 0.5) == table.labels[400:]
print(f"right on {right.mean():.1%} of {len(right)} new rows")
