"""Learners for the environments of `setlearn_gym`, and the tools that compare them."""

import pkgutil
from typing import TYPE_CHECKING, Any

from setlearn_agents import migrations
from setlearn_agents.algorithms.apples.adaptive_logistic import AdaptiveLogistic
from setlearn_agents.algorithms.apples.balanced import Balanced
from setlearn_agents.algorithms.apples.base import AppleAgent, TableLearner
from setlearn_agents.algorithms.apples.constant import AlwaysOne, AlwaysZero
from setlearn_agents.algorithms.apples.conversion import Conversion
from setlearn_agents.algorithms.apples.counting import Counting
from setlearn_agents.algorithms.apples.exp4at import EXP4AT
from setlearn_agents.algorithms.apples.exp4at_cover import EXP4ATCover
from setlearn_agents.algorithms.apples.fixed import Fixed
from setlearn_agents.algorithms.apples.full_information import SOA, ConstrainedSOA, FullInformation
from setlearn_agents.algorithms.apples.greedy import Greedy
from setlearn_agents.algorithms.apples.optimistic_logistic import OptimisticLogistic
from setlearn_agents.algorithms.apples.patient import Patient
from setlearn_agents.algorithms.apples.posterior import Posterior
from setlearn_agents.algorithms.apples.version_space import VersionSpace
from setlearn_agents.algorithms.auto import Auto
from setlearn_agents.algorithms.bayes import Bayes
from setlearn_agents.algorithms.full_information.learner import Learner
from setlearn_agents.algorithms.full_information.soa import ConstrainedSOALearner, SOALearner
from setlearn_agents.algorithms.graphs.exp4g import EXP4G
from setlearn_agents.algorithms.guards.guarded import Guarded
from setlearn_agents.algorithms.registry import make_agent
from setlearn_agents.algorithms.sets.april import APRIL, APRILPrinted
from setlearn_agents.algorithms.sets.april_search import APRILSearch
from setlearn_agents.algorithms.sets.base import Feedback, SetAgent
from setlearn_agents.algorithms.sets.census import Census
from setlearn_agents.algorithms.sets.consistent import AnyConsistent, MinConsistent
from setlearn_agents.algorithms.sets.constant import Everything, Nothing
from setlearn_agents.algorithms.sets.exp3 import EXP3
from setlearn_agents.algorithms.sets.occupancy import Occupancy
from setlearn_agents.algorithms.sets.pretrained import Pretrained
from setlearn_agents.algorithms.sets.probe import Probe
from setlearn_agents.algorithms.sets.reinforce import Reinforce
from setlearn_agents.algorithms.sets.repeat import Repeat
from setlearn_agents.algorithms.sets.soa_reduction import SOAReduction
from setlearn_agents.algorithms.sets.thinned_hedge import ThinnedHedge
from setlearn_agents.algorithms.uniform import Random
from setlearn_agents.algorithms.users.mixture import Mixture
from setlearn_agents.algorithms.users.per_user import PerUser
from setlearn_agents.core.agent import Agent
from setlearn_agents.core.agent_wrapper import AgentWrapper
from setlearn_agents.core.checker import check_agent
from setlearn_agents.core.driver import run_episode
from setlearn_agents.core.function_agent import FunctionAgent
from setlearn_agents.core.line_up import LineUp
from setlearn_agents.core.policy_agent import PolicyAgent
from setlearn_agents.core.search_space import SearchSpace

if TYPE_CHECKING:
    from setlearn_agents.datasets import rollouts
    from setlearn_agents.evaluation import evaluate
    from setlearn_agents.instances import find_worst, minimax, minimax_bounds
    from setlearn_agents.screener import Screener
    from setlearn_agents.study import compare

__all__ = [
    "APRIL",
    "EXP3",
    "EXP4AT",
    "EXP4G",
    "SOA",
    "APRILPrinted",
    "APRILSearch",
    "AdaptiveLogistic",
    "Agent",
    "AgentWrapper",
    "AlwaysOne",
    "AlwaysZero",
    "AnyConsistent",
    "AppleAgent",
    "Auto",
    "Balanced",
    "Bayes",
    "Census",
    "ConstrainedSOA",
    "ConstrainedSOALearner",
    "Conversion",
    "Counting",
    "EXP4ATCover",
    "Everything",
    "Feedback",
    "Fixed",
    "FullInformation",
    "FunctionAgent",
    "Greedy",
    "Guarded",
    "Learner",
    "LineUp",
    "MinConsistent",
    "Mixture",
    "Nothing",
    "Occupancy",
    "OptimisticLogistic",
    "Patient",
    "PerUser",
    "PolicyAgent",
    "Posterior",
    "Pretrained",
    "Probe",
    "Random",
    "Reinforce",
    "Repeat",
    "SOALearner",
    "SOAReduction",
    "Screener",
    "SearchSpace",
    "SetAgent",
    "TableLearner",
    "ThinnedHedge",
    "VersionSpace",
    "check_agent",
    "compare",
    "evaluate",
    "find_worst",
    "make_agent",
    "minimax",
    "minimax_bounds",
    "rollouts",
    "run_episode",
]
# These bring pandas, SciPy or the searches, which an agent does not need.
_LAZY = {
    "Screener": "screener",
    "compare": "study",
    "evaluate": "evaluation",
    "find_worst": "instances",
    "minimax": "instances",
    "minimax_bounds": "instances",
    "rollouts": "datasets",
}

migrations.install()


def __getattr__(name: str) -> Any:
    if name in _LAZY:
        return pkgutil.resolve_name(f"setlearn_agents.{_LAZY[name]}:{name}")
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
