"""Made-up loans with known chances, and a process that keeps a screener busy."""

import sys

import numpy as np
import pandas as pd
from scipy import special

from setlearn_agents import Screener

TERMS = {"id": "loan", "label": "status", "positive": "good", "costs": ("amount", "0.5*amount")}


def true_chances(frame):
    return special.expit(2 * frame["score"] + (frame["job"] == "fixed")).to_numpy()


def loans(first, count):
    rng = np.random.default_rng(first)
    frame = pd.DataFrame(
        {
            "loan": np.arange(first, first + count),
            "score": rng.normal(size=count).round(3),
            "job": rng.choice(["fixed", "free"], count),
            "amount": rng.integers(2, 20, count) * 100,
        }
    )
    return frame.assign(status=np.where(rng.random(count) < true_chances(frame), "good", "bad"))


def work(path, first, days, shared):
    """Each day's decisions and outcomes are printed once the screener has confirmed them."""
    screener = Screener(path)
    for day in range(days):
        today = pd.concat([loans(first + 10 * day, 10), loans(shared + 10 * day, 10)])
        decided = screener.decide(today)
        print("decided", decided["accept"].astype(int).to_json(), flush=True)
        granted = today[decided["accept"].to_numpy()]
        screener.record(granted)
        print("recorded", granted.set_index("loan")["status"].to_json(), flush=True)


if __name__ == "__main__":
    work(sys.argv[1], *map(int, sys.argv[2:]))
