"""Full-information learners, to which sets and apples reduce."""

from setlearn_agents.online.learner import Learner
from setlearn_agents.online.soa import ConstrainedSOALearner, SOALearner

__all__ = ["ConstrainedSOALearner", "Learner", "SOALearner"]
