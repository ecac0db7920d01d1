"""`setlearn list`."""

import inspect

from setlearn_agents.cli.output import say, show_table
from setlearn_agents.registry import AGENTS, ONLINE_RL
from setlearn_gym import APPLES, SETS
from setlearn_gym.data import BUNDLED
from setlearn_gym.envs import AppleTastingEnv, PrecisionRecallSetEnv
from setlearn_gym.hypotheses import FAMILIES


def list_names() -> None:
    """List the environments, classes, tables and agents."""
    problem: dict[tuple[str, ...], str] = {(SETS,): "sets", (APPLES,): "apples"}
    environments = [[SETS, _summary(PrecisionRecallSetEnv)], [APPLES, _summary(AppleTastingEnv)]]
    agents = [
        [name, problem.get(kind.problems, "both"), _summary(kind)] for name, kind in AGENTS.items()
    ]
    agents += [
        [name, "both", f"Stable-Baselines3's {name.upper()}, learning online (the rl extra)."]
        for name in ONLINE_RL
    ]
    for table in (
        [["environment", ""], *environments],
        [["class", "members"], *([name, family.summary] for name, family in FAMILIES.items())],
        [["table", ""], *map(list, BUNDLED.items())],
        [["agent", "plays", ""], *agents],
    ):
        show_table(table, texts=3)
        say()


def _summary(kind: type) -> str:
    return (inspect.getdoc(kind) or "").partition("\n")[0]
