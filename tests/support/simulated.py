"""Studies whose regrets are drawn, and how often their statistics mislead."""

import numpy as np

from setlearn_agents.study import Study
from setlearn_agents.study.report.verdict import Verdict
from setlearn_agents.study.store.records import (
    CONSTANT,
    ONLINE,
    Description,
    Manifest,
    Pairing,
    Run,
)

# Both have the mean 0.
DRAWS = {
    "normal": lambda rng, shape: rng.normal(size=shape),
    "two values": lambda rng, shape: rng.choice([-1.0, 1.0], shape),
}


def study_of(regrets, swept=None):
    """For each agent, its trainings' regrets by seed; or, by a swept value, its regrets."""
    entries, results = [], {}
    for name, rows in regrets.items():
        for place, row in rows.items() if swept else enumerate(rows, 1):
            environment = Description("e", "e", {}, {swept: place} if swept else {})
            part = str(place) if len(rows) > 1 and not swept else ""
            key, kind = f"{name} {place}", CONSTANT if name.startswith("constant") else ONLINE
            entries.append(Pairing(key, environment, Description(name, name, {}, {}, part=part)))
            for seed, regret in enumerate(row):
                results[key, seed] = Run(key, seed, 0, {}, None, regret, kind=kind, rounds=[1])
    return Study(Manifest("", "", list(range(len(row))), entries), results, [])


def equal_agents(draw, agents, seeds, studies):
    """The share of the studies with each kind of error."""
    rng, errors = np.random.default_rng(0), []
    for _ in range(studies):
        regrets = {f"a{at}": row for at, row in enumerate(draw(rng, (agents, 1, seeds)))}
        (section,) = study_of(regrets).sections
        (own,) = (row.regret for row in section.rows if row.agent.name == "a0")
        errors.append(
            {
                "one agent's interval misses": own.low > 0 or own.high < 0,
                "any difference's misses": any(lead.low > 0 for lead in section.behind.values()),
                "a winner is named": Verdict.of(section).significant,
            }
        )
    return {kind: np.mean([error[kind] for error in errors]) for kind in errors[0]}


def found_lead(studies):
    """Between two agents, beside two poor constant policies, with 20 seeds."""
    rng, found = np.random.default_rng(0), []
    for _ in range(studies):
        rows = rng.normal([[0], [2**0.5], [50], [60]], size=(4, 20))
        study = study_of(
            dict(zip(("a", "b", "constant 1", "constant 2"), rows[:, None], strict=True))
        )
        verdict = Verdict.of(study.sections[0])
        found.append(verdict.significant and verdict.best.agent.name == "a")
    return np.mean(found)


def trainings_covered(spread, studies):
    """Three trainings that differ by so many times as much as 20 seeds do."""
    rng, covered = np.random.default_rng(0), []
    for _ in range(studies):
        table = spread * rng.normal(size=(3, 1)) + rng.normal(size=20) + rng.normal(size=(3, 20))
        (row,) = study_of({"a": table}).sections[0].rows
        covered.append(row.regret.low <= 0 <= row.regret.high)
    return np.mean(covered)
