"""`setlearn list`."""

import inspect

import gymnasium as gym
from gymnasium.envs.registration import load_env_creator

from setlearn_agents.algorithms.apples.fixed import Fixed
from setlearn_agents.algorithms.guards.guarded import Guarded
from setlearn_agents.algorithms.registry import AGENTS, FIXED, GUARDED, LINE_UPS, ONLINE_RL
from setlearn_agents.cli.output import say, show_table
from setlearn_agents.core.agent import ANY_PROBLEM
from setlearn_gym import APPLES, SETS
from setlearn_gym.data import BUNDLED
from setlearn_gym.hypotheses import FAMILIES


def list_names() -> None:
    """List the environments, hypothesis classes, bundled tables and agents."""
    environments = [
        [env_id, _summary(load_env_creator(str(gym.spec(env_id).entry_point)))]
        for env_id in LINE_UPS
    ]
    agents = [[name, _problems(kind.problems), _summary(kind)] for name, kind in AGENTS.items()]
    agents.append([FIXED, _problems(Fixed.problems), _summary(Fixed)])
    agents.append([GUARDED, _problems((SETS, APPLES)), _summary(Guarded)])
    agents += [
        [name, "any", f"Stable-Baselines3's {name.upper()}, learning online (the rl extra)."]
        for name in ONLINE_RL
    ]
    for table in (
        [["environment", ""], *environments],
        [["class", "hypotheses"], *([name, family.summary] for name, family in FAMILIES.items())],
        [["table", ""], *map(list, BUNDLED.items())],
        [["agent", "problems", ""], *agents],
    ):
        show_table(table, texts=3)
        say()


def _problems(problems: tuple[str, ...]) -> str:
    if problems is ANY_PROBLEM:
        return "any"
    return ", ".join(LINE_UPS[problem].nickname for problem in problems)


def _summary(kind: object) -> str:
    return (inspect.getdoc(kind) or "").partition("\n")[0]
