"""Where an agent that was pickled by release 0.1 looks for the class of `tagged_subsets`."""

from setlearn_agents.instances.hard import TaggedSubsets

__all__ = ["TaggedSubsets"]
