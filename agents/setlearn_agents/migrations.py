"""Where pickled classes have moved, and how their old state is upgraded.

A pickle names each class by its module. `install` makes the modules of earlier releases findable,
and gives each class whose state has changed a step that brings it up to date.
"""

import importlib
import pickletools
import sys
from collections.abc import Mapping
from functools import partial
from importlib.abc import Loader, MetaPathFinder
from importlib.machinery import ModuleSpec
from types import ModuleType, SimpleNamespace
from typing import Any

from setlearn_agents.algorithms.apples.adaptive_logistic import AdaptiveLogistic
from setlearn_agents.algorithms.apples.adaptive_rule import AdaptiveRule
from setlearn_agents.algorithms.apples.exp4at import EXP4AT
from setlearn_agents.algorithms.apples.exp4at_cover import EXP4ATCover
from setlearn_agents.algorithms.apples.logistic import Belief
from setlearn_agents.algorithms.apples.optimistic_logistic import OptimisticLogistic
from setlearn_agents.algorithms.full_information.dimension import Dimension
from setlearn_agents.algorithms.full_information.soa import ConstrainedSOALearner, SOALearner
from setlearn_agents.algorithms.graphs.exp4g import EXP4G
from setlearn_agents.algorithms.guards.guarded import Guarded
from setlearn_agents.algorithms.sets.april import APRIL
from setlearn_agents.algorithms.sets.april_estimates import Estimates
from setlearn_agents.algorithms.sets.bayes import SetBayes
from setlearn_agents.algorithms.sets.exp3 import EXP3
from setlearn_agents.algorithms.sets.reinforce import Reinforce
from setlearn_agents.algorithms.users.mixture import Mixture
from setlearn_gym.migrations import after_loading, renamed

PACKAGE = "setlearn_agents."
# Each released module or folder, and where it is now. The longest match counts.
MOVED = {
    "agent": "core.agent",
    "agent_wrapper": "core.agent_wrapper",
    "apple": "algorithms.apples",
    "apple.line_up": "algorithms.apples.defaults",
    "bayes": "algorithms.bayes",
    "bounds": "algorithms.bounds",
    "chance": "algorithms.uniform",
    "checker": "core.checker",
    "claims.instances": "instances.hard",
    "driver": "core.driver",
    "function_agent": "core.function_agent",
    "guards.leads": "algorithms.guards.balanced",
    "guards.shortfall": "algorithms.guards.handover",
    "graphs": "algorithms.graphs",
    "graphs.line_up": "algorithms.graphs.defaults",
    "guards": "algorithms.guards",
    "line_up": "core.line_up",
    "online": "algorithms.full_information",
    "online.gauge": "algorithms.full_information.dimension",
    "params": "core.params",
    "prior": "algorithms.bayes_prior",
    "recipes": "algorithms.target_search",
    "registry": "algorithms.registry",
    "report": "study.report",
    "report.cost_report": "output.cost_report",
    "report.figures": "output.figures",
    "search_space": "core.search_space",
    "sets": "algorithms.sets",
    "sets.april_stages": "algorithms.sets.april_estimates",
    "sets.line_up": "algorithms.sets.defaults",
    "solver": "algorithms.solver",
    "store": "study.store",
    "study.run": "study.comparison",
    "users": "algorithms.users",
    "users.line_up": "algorithms.users.defaults",
    "wrapping": "core.env_wrappers",
}
# What stands for a class that has another name now, or is gone.
RENAMED = {
    "guards.leads.LeadGuard": SimpleNamespace,
    "guards.shortfall.ShortfallGuard": SimpleNamespace,
    "apple.logistic.Posterior": Belief,
    "online.gauge.Gauge": Dimension,
    "sets.april_stages.Refining": SimpleNamespace,
    "sets.april_stages.Screening": SimpleNamespace,
}
# These modules were dissolved, so no key knows another by their names.
_GONE = ("claims.instances", "guards.leads", "guards.shortfall", "sets.april_stages")
_RELEASED = {now: then for then, now in MOVED.items() if then not in _GONE}


def install() -> None:
    """Let `pickle` open what earlier releases wrote."""
    sys.meta_path.append(_ReleasedModules())
    after_loading(AdaptiveLogistic, renamed(awaited="pending", stakes="total_costs"))
    after_loading(
        AdaptiveRule,
        renamed(awaited="pending", chance="probability", mean_stake="mean_total_cost"),
        renamed(probes="forced_accepts", probing="forced"),
    )
    after_loading(APRIL, _merge_stages)
    after_loading(EXP3, _build_sum_tree)
    after_loading(EXP4AT, renamed(awaited="pending"))
    after_loading(EXP4ATCover, renamed(gauge="dimension"), _list_states)
    after_loading(Guarded, _replace_guard)
    after_loading(OptimisticLogistic, renamed(probes="forced_accepts"), _note_teaching)
    after_loading(SetBayes, renamed(chances="posterior"))
    for kind in (EXP4G, Mixture, Reinforce):
        after_loading(kind, renamed(chances="probabilities"))
    for learner in (ConstrainedSOALearner, SOALearner):
        after_loading(learner, renamed(gauge="dimension"))


def released_name(module: str) -> str:
    """The name by which the keys of stored runs know a module, so that a move changes no key.

    >>> released_name("setlearn_agents.algorithms.apples.exp4at")
    'setlearn_agents.apple.exp4at'
    """
    return _translate(module, _RELEASED) or module


def with_released_names(pickled: bytes) -> bytes:
    """The bytes that a pickle had before its modules moved, for the same reason."""
    if PACKAGE.encode() not in pickled:  # as for a class of hypotheses, which can be large
        return pickled
    result = bytearray(pickled)
    grown = 0
    frame = None
    for opcode, value, position in pickletools.genops(pickled):
        start = (position or 0) + grown + 1
        if opcode.name == "FRAME":
            frame = slice(start, start + 8)
        elif opcode.name == "SHORT_BINUNICODE" and frame and str(value).startswith(PACKAGE):
            name = released_name(str(value)).encode()
            change = len(name) - result[start]
            result[start : start + 1 + result[start]] = bytes([len(name)]) + name
            result[frame] = (int.from_bytes(result[frame], "little") + change).to_bytes(8, "little")
            grown += change
    return bytes(result)


def _translate(module: str, table: Mapping[str, str]) -> str | None:
    if not module.startswith(PACKAGE):
        return None
    parts = module.removeprefix(PACKAGE).split(".")
    for length in range(len(parts), 0, -1):
        head = ".".join(parts[:length])
        if head in table:
            return PACKAGE + ".".join([table[head], *parts[length:]])
    return None


class _ReleasedModules(MetaPathFinder, Loader):
    """Makes a module that has moved, when a pickle asks for it."""

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        home = _translate(name, MOVED)
        if home is None:
            return None
        return ModuleSpec(name, self, loader_state=home, is_package=True)

    def exec_module(self, module: ModuleType) -> None:
        assert module.__spec__
        home = importlib.import_module(module.__spec__.loader_state)
        vars(module)["__getattr__"] = partial(_find, module.__name__, home)


def _find(module: str, home: ModuleType, name: str) -> Any:
    return RENAMED.get(f"{module.removeprefix(PACKAGE)}.{name}") or getattr(home, name)


def _merge_stages(agent: Any) -> None:
    """Release 0.1 kept APRIL's state in one object for each stage."""
    if not isinstance(getattr(agent, "stage", None), SimpleNamespace):
        return
    stage = vars(agent.stage)
    agent.stage = stage.get("stage", 3)
    agent.estimates = Estimates(agent.task, agent.first_alpha, agent.lengths[0])
    for name in stage.keys() & vars(agent.estimates).keys():
        setattr(agent.estimates, name, stage[name])


def _build_sum_tree(agent: Any) -> None:
    """Release 0.1 drew from the log weights themselves."""
    if hasattr(agent, "log_weights") and not hasattr(agent, "_weights"):
        agent._rescale()


def _list_states(agent: Any) -> None:
    """Release 0.1 kept a dictionary of log weights, and split its states after the label."""
    if isinstance(getattr(agent, "log_weights", None), dict):
        agent._take_up(agent.log_weights)
        if hasattr(agent, "_item"):  # if that round is over, this splits nothing
            agent._predict(agent._item)
            agent._branch(agent._item)


def _note_teaching(agent: Any) -> None:
    """Release 0.1 recorded neither its exploration nor a call of `observe`."""
    if hasattr(agent, "belief") and "_taught" not in vars(agent):
        agent._taught = not hasattr(agent, "task") and bool(agent.belief.mean.any())
        agent.explored = getattr(agent, "explored", bytearray())


def _replace_guard(guarded: Any) -> None:
    """Release 0.3 had other guards for any stream and any target. The new one takes over.

    Its bound does not cover rounds that it has not seen, so such an episode goes on without one.
    """
    old = vars(guarded).get("guard")
    if not isinstance(old, SimpleNamespace):
        return
    guarded.start()
    guarded.overridden |= old.overridden or hasattr(old, "proposal")
    if getattr(old, "_in_round", False):
        action = old._tasted if guarded.task.offers_items else old._played
        guarded.guard.proposal = action
        guarded.guard.act({"item": getattr(old, "_item", None)})
        guarded.guard.override(int(action) if guarded.task.offers_items else action)
