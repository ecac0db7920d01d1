"""Time and memory from a CSV file of a million rows to a finished run in each environment."""

import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

from harness import in_fresh_process, report, seconds
from setlearn_agents import compare
from setlearn_gym import APPLES, SETS, read_table


def write(path, rows):
    """24 numeric columns with gaps, 5 of text, and a label."""
    rng = np.random.default_rng(0)
    numbers = rng.normal(size=(rows, 24)).round(4)
    good = numbers[:, :5].sum(axis=1) + rng.logistic(size=rows) > 0
    numbers[:, 20:][rng.random((rows, 4)) < 0.05] = np.nan
    texts = {f"kind{i}": rng.choice([f"level {j}" for j in range(12)], rows) for i in range(5)}
    pd.DataFrame(numbers).add_prefix("x").assign(**texts, label=good).to_csv(path, index=False)


def load_and_run(path):
    table = read_table(path, "label")
    compare(APPLES, ["adaptive-logistic"], seeds=1, data=table)
    compare(SETS, ["census"], seeds=1, data=table)


def main():
    times = {}
    with tempfile.TemporaryDirectory() as folder:
        for rows in (100_000, 1_000_000):
            write(path := Path(folder, f"{rows}.csv"), rows)
            times[rows], peak = in_fresh_process(seconds, load_and_run, path)
        reading = seconds(read_table, path, "label") / seconds(pd.read_csv, path)
    report("reading a million rows, to pandas.read_csv alone", reading)
    report("a million rows by 30 columns, peak memory in GB", peak, at_most=2)
    report("a million rows by 30 columns, seconds", times[1_000_000])
    report("cost of ten times the rows", times[1_000_000] / times[100_000])


if __name__ == "__main__":
    main()
