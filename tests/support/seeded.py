"""Record each built-in agent's regret on one seed: `python tests/support/seeded.py`.

tests/test_seeded.py holds the code to this snapshot. Stored runs are keyed by an agent's
`revision`, so the snapshot takes a new regret only together with a new revision.
"""

import json
import math
import sys
import warnings
from pathlib import Path

import release
from setlearn_agents import compare
from setlearn_agents.study.comparison import comparison

SNAPSHOT = Path(__file__).parents[1] / "seeded.json"


def games():
    """The agent, the environment, its arguments, and the options of `compare`."""
    for agent, env_id, arguments in release.games():
        yield agent, env_id, arguments, {}
    for env_id in (release.APPLES, release.SETS):
        yield "random", env_id, {"n_items": 8, "noise": 0.1, "horizon": 300}, {"guard": True}


def measure(agent, env_id, arguments, options):
    """The key under which the run is stored, which follows every revision, and its regret."""
    arguments = release.with_table(arguments) | options
    name = f"guarded {agent}" if options else agent
    jobs = comparison(env_id, [agent], [1], dict(arguments)).jobs
    key = next(job.pairing.key for job in jobs if job.agent.description.name == name)
    runs = compare(env_id, [agent], [1], **arguments).runs
    return key, runs["regret"][runs["agent"] == name].item()


def record():
    old = json.loads(SNAPSHOT.read_text()) if SNAPSHOT.exists() else []
    regrets = {key: regret for *_, key, regret in old}
    rows = []
    for game in games():
        key, regret = measure(*game)
        if not math.isclose(regrets.get(key, regret), regret, rel_tol=1e-6):
            sys.exit(f"{game} plays differently, so raise the agent's revision")
        rows.append([*game, key, regret])
    release.write_lines(SNAPSHOT, rows)


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    record()
