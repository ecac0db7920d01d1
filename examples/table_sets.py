"""Find the legitimate sites among 1,250, from one labelled site a round."""

from setlearn_agents import compare

# census remembers each site that it has seen, so its regret against the best box is negative.
agents = ["census", "april", "min-consistent"]
print(compare("PrecisionRecallSet-v0", agents, data="phishing", hypotheses="boxes", horizon=2000))
