"""The cost report of a study's runs on a table."""

import numpy as np

from setlearn_agents.output.cost_report import CostReport
from setlearn_agents.study.report.summary import Section
from setlearn_agents.study.store.records import CONSTANT

NO_COSTS = "Each mistake costs 1 here; --costs puts money on them."


def cost_report(section: Section) -> CostReport | None:
    """None if no agent's runs have an account."""
    rows = [row for row in section.rows if all(row.values("account"))]
    if not rows:
        return None
    policies = [row for row in rows if row.kind != CONSTANT] or rows
    accounts = {row.agent.name: [run.account or {} for run in row.results] for row in policies}
    runs = max(rows, key=lambda row: len(row.results)).results
    rules = {run.comparator for run in runs}
    rule = str(rules.pop()) if len(rules) == 1 else ""
    rule_lost = float(np.mean([run.best_score or 0.0 for run in runs]))
    has_costs = section.environment.arguments.get("costs", [1, 1]) != [1, 1]
    return CostReport(accounts, rule, rule_lost, "" if has_costs else NO_COSTS)
