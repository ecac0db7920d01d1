"""The set agents, by name."""

from setlearn_agents.agent import Agent
from setlearn_agents.sets.april import APRIL, APRILPrinted
from setlearn_agents.sets.april_search import APRILSearch
from setlearn_agents.sets.census import Census
from setlearn_agents.sets.consistent import AnyConsistent, MinConsistent
from setlearn_agents.sets.constant import Everything, Nothing
from setlearn_agents.sets.exp3 import EXP3
from setlearn_agents.sets.occupancy import Occupancy
from setlearn_agents.sets.pretrained import Pretrained
from setlearn_agents.sets.probe import Probe
from setlearn_agents.sets.reinforce import Reinforce
from setlearn_agents.sets.soa_reduction import SOAReduction

SET_AGENTS: dict[str, type[Agent]] = {
    "april": APRIL,
    "april-printed": APRILPrinted,
    "april-search": APRILSearch,
    "min-consistent": MinConsistent,
    "any-consistent": AnyConsistent,
    "soa-reduction": SOAReduction,
    "probe": Probe,
    "exp3": EXP3,
    "census": Census,
    "reinforce": Reinforce,
    "occupancy": Occupancy,
    "pretrained": Pretrained,
    "everything": Everything,
    "nothing": Nothing,
}
