"""The set agents, by name."""

from setlearn_agents.algorithms.sets.april import APRIL, APRILPrinted
from setlearn_agents.algorithms.sets.april_search import APRILSearch
from setlearn_agents.algorithms.sets.census import Census
from setlearn_agents.algorithms.sets.consistent import AnyConsistent, MinConsistent
from setlearn_agents.algorithms.sets.constant import Everything, Nothing
from setlearn_agents.algorithms.sets.exp3 import EXP3
from setlearn_agents.algorithms.sets.occupancy import Occupancy
from setlearn_agents.algorithms.sets.pretrained import Pretrained
from setlearn_agents.algorithms.sets.probe import Probe
from setlearn_agents.algorithms.sets.reinforce import Reinforce
from setlearn_agents.algorithms.sets.soa_reduction import SOAReduction
from setlearn_agents.algorithms.sets.thinned_hedge import ThinnedHedge
from setlearn_agents.core.agent import Agent

SET_AGENTS: dict[str, type[Agent]] = {
    "april": APRIL,
    "april-printed": APRILPrinted,
    "april-search": APRILSearch,
    "min-consistent": MinConsistent,
    "any-consistent": AnyConsistent,
    "soa-reduction": SOAReduction,
    "probe": Probe,
    "exp3": EXP3,
    "thinned-hedge": ThinnedHedge,
    "census": Census,
    "reinforce": Reinforce,
    "occupancy": Occupancy,
    "pretrained": Pretrained,
    "everything": Everything,
    "nothing": Nothing,
}
