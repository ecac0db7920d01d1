"""Studies: two processes beside one, and 10,000 short runs with their resume."""

import tempfile

from harness import in_fresh_process, report, seconds
from setlearn_agents import compare
from setlearn_gym import APPLES


def long_runs(jobs):
    with tempfile.TemporaryDirectory() as out:
        compare(APPLES, ["exp4at", "patient"], 90, out=out, jobs=jobs, horizon=20_000, noise=0.1)


def short_runs(out):
    compare(APPLES, ["exp4at", "version-space"], 2500, out=out)  # and the two constants


def main():
    one, two = seconds(long_runs, 1), seconds(long_runs, 2)
    report("a study in one process, seconds", one)
    report("speed of two processes / one", one / two, at_least=1.6)
    with tempfile.TemporaryDirectory() as out:
        for what in ("10,000 short runs", "their resume, with nothing to do"):
            elapsed, peak = in_fresh_process(seconds, short_runs, out)
            report(f"{what}: seconds", elapsed)
            report(f"{what}: peak memory in GB", peak, at_most=1)


if __name__ == "__main__":
    main()
