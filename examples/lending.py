"""A lender's whole job, on made-up loans: see what each policy loses, then decide daily."""

import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

from setlearn_agents import Screener, compare
from setlearn_gym import Table

rng = np.random.default_rng(0)
loans = pd.DataFrame(
    {
        "loan": [f"L{number:04}" for number in range(3000)],
        "income": rng.lognormal(8, 0.5, 3000).round(),
        "job": rng.choice(["fixed", "freelance", "none"], 3000, p=[0.6, 0.3, 0.1]),
        "amount": 100 * rng.integers(5, 50, 3000),
    }
)
odds = 2 * np.log(loans["income"] / loans["amount"]) + 2 * (loans["job"] == "fixed")
loans["status"] = np.where(odds + rng.logistic(size=3000) > 0, "good", "bad")
costs = ("amount", "0.15*amount")  # a default loses the loan; a refusal, its interest

# The old policy lent to high incomes only. Then, for a trial period, everyone was accepted.
past, trial, future = loans[:300], loans[300:1500], loans[1500:]
history = past[past["income"] > 3000]

table = Table.from_frame(trial, label="status", positive="good", drop=["loan"])
agents = ["adaptive-logistic", "greedy"]
print(compare("AppleTasting-v0", agents, 3, data=table, costs=costs, delay=100, history=history))

with tempfile.TemporaryDirectory() as folder:
    file = Path(folder, "loans.db")
    known = pd.concat([history, trial])
    Screener.create(file, known, id="loan", label="status", positive="good", costs=costs)

    open_loans = future[:0]
    for start in range(0, len(future), 300):
        screener = Screener(file)  # another day, perhaps in another process
        screener.record(open_loans[["loan", "status"]])
        applicants = future[start : start + 300]
        decisions = screener.decide(applicants.drop(columns="status"))
        open_loans = applicants[decisions["accept"].to_numpy()]
    print(f"\n{screener.status()}")
