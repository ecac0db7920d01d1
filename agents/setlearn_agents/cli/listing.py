"""`setlearn list`."""

import inspect

import gymnasium as gym
from gymnasium.envs.registration import load_env_creator

from setlearn_agents.algorithms.guards.guarded import GUARDED_PROBLEMS
from setlearn_agents.algorithms.registry import AGENTS, GUARDED, LINE_UPS, ONLINE_RL, OTHER_AGENTS
from setlearn_agents.cli.output import say, show_table
from setlearn_agents.core.agent import ANY_PROBLEM
from setlearn_gym.data import BUNDLED
from setlearn_gym.hypotheses import FAMILIES

GROUPS = {
    "agents to use": (
        "auto census occupancy pretrained adaptive-logistic optimistic-logistic patient mixture "
        "posterior balanced thinned-hedge guarded"
    ),
    "from the papers": (
        "min-consistent april april-search soa-reduction probe exp4at exp4at-cover version-space "
        "conversion counting soa constrained-soa exp4g"
    ),
    "baselines": (
        "bayes exp3 reinforce greedy fixed per-user ppo a2c dqn everything nothing always-1 "
        "always-0 random"
    ),
    "counterexamples": "any-consistent april-printed",
}


def list_names() -> None:
    """List the environments, hypothesis classes, bundled tables and agents."""
    environments = [
        [env_id, _summary(load_env_creator(str(gym.spec(env_id).entry_point)))]
        for env_id in LINE_UPS
    ]
    tables = [
        [["environment", ""], *environments],
        [["class", "hypotheses"], *([name, family.summary] for name, family in FAMILIES.items())],
        [["table", ""], *map(list, BUNDLED.items())],
    ]
    for group, names in GROUPS.items():
        tables.append([[group, "problems", ""], *map(_agent, names.split())])
    for table in tables:
        show_table(table, texts=3)
        say()


def _agent(name: str) -> list[str]:
    if name in ONLINE_RL:
        return [name, "any", f"Stable-Baselines3's {name.upper()}, learning online (the rl extra)."]
    kind = (AGENTS | OTHER_AGENTS)[name]
    problems = GUARDED_PROBLEMS if name == GUARDED else kind.problems
    if problems is ANY_PROBLEM:
        return [name, "any", _summary(kind)]
    return [name, ", ".join(LINE_UPS[problem].nickname for problem in problems), _summary(kind)]


def _summary(kind: object) -> str:
    return (inspect.getdoc(kind) or "").partition("\n")[0]
