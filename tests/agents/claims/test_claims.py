"""More ways for claims to fail. `setlearn reproduce --quick --controls` tests the verdicts."""

import numpy as np
import pytest

from setlearn_agents import (
    APRIL,
    EXP4AT,
    Agent,
    ConstrainedSOA,
    Everything,
    Nothing,
    make_agent,
)
from setlearn_agents.algorithms.sets.target_size import TargetSize
from setlearn_agents.claims import CLAIMS, Check, Finding, Lab, apple_dimensions, sets_proper
from setlearn_agents.claims.claim import informative, slope
from setlearn_gym import SetTask
from setlearn_gym.core.single import SingleEnv


class Backwards(EXP4AT):
    def update(self, item, label):
        super().update(item, not label)


class Hasty(APRIL):
    def __init__(self, alpha, constant):
        super().__init__(alpha, constant=0.01)


class Reckless(ConstrainedSOA):
    def decide(self, item):
        return False


def named(name):
    return lambda *_, **params: make_agent(name)


@pytest.mark.parametrize(
    ("claim", "agent"),
    [
        ("sets-theorem-2", named("everything")),
        ("sets-theorem-4", lambda name: Nothing()),
        ("sets-remark-1", lambda name, **params: Everything()),
        ("sets-proposition-1", named("nothing")),
        ("sets-lemma-2", lambda name, **params: Hasty(**params)),
        ("sets-appendix-c", named("everything")),
        ("sets-repeat", named("nothing")),
        ("apple-theorem-9", named("always-1")),
        ("apple-corollary-10", named("always-0")),
        ("apple-lemma-11", named("always-0")),
        ("apple-lemma-12", lambda name, **params: Reckless(**params)),
        ("apple-lemma-13", named("random")),
        ("apple-theorem-15", named("always-1")),
        ("apple-theorem-16", lambda name: Backwards()),
        ("apple-lemma-17", lambda name: Backwards()),
        ("apple-theorem-19", named("always-0")),
    ],
)
def test_a_broken_agent_fails_a_claim(claim, agent):
    assert CLAIMS[claim].test(Lab(quick=True, agent=agent)).verdict == "fails"


@pytest.mark.parametrize("claim", ["sets-theorem-3", "apple-lemma-14"])
def test_an_agent_that_peeks_fails_a_lower_bound(claim, monkeypatch):
    running, reset = [], SingleEnv.reset
    monkeypatch.setattr(
        SingleEnv, "reset", lambda env, **kw: running.append(env) or reset(env, **kw)
    )

    class Cheat(Agent):
        def act(self, observation):
            if isinstance(self.task, SetTask):
                return running[-1].target
            if not running or running[-1].task is not self.task:
                return 1  # the adversary's copies have no stream to peek at
            return int(running[-1].truth.targets[0, observation["item"]])

    assert CLAIMS[claim].test(Lab(quick=True, agent=lambda name: Cheat())).verdict == "fails"


@pytest.mark.parametrize(
    ("claim", "owner", "name", "broken"),
    [
        ("sets-lemma-1", TargetSize, "estimate", lambda self, recall_draws: 1.0),
        ("sets-lemma-3", TargetSize, "estimate", lambda self, recall_draws: 90.0),
        ("sets-lemma-4", sets_proper, "_odds", lambda *_: 0.5),
        ("sets-lemma-5", sets_proper, "block_shares", lambda k, world, _: np.full(k, 0.5 / world)),
        ("apple-lemma-8", apple_dimensions, "apple_littlestone", lambda matrix, width: width),
        ("apple-proposition-20", apple_dimensions, "apple_littlestone", lambda matrix, width: 0),
    ],
)
def test_a_broken_formula_fails_a_claim_without_an_agent(claim, owner, name, broken, monkeypatch):
    monkeypatch.setattr(owner, name, broken)
    assert CLAIMS[claim].test(Lab(quick=True)).verdict == "fails"


def test_every_claim_has_a_control():
    assert [name for name, claim in CLAIMS.items() if not claim.controls] == []


def test_verdicts():
    good, bad, erratum = (
        Check("a", 1, "<=", 2),
        Check("b", 1, ">=", 2),
        Check("c", 1, "=", 0, printed=True),
    )
    cases = {"holds": [good], "fails as printed": [good, erratum], "fails": [erratum, good, bad]}
    for verdict, checks in cases.items():
        finding = Finding(CLAIMS["sets-erm"], checks)
        assert (finding.verdict, finding.decisive) == (verdict, checks[-1])


def test_a_bound_of_t_or_more_cannot_hold():
    assert not Check("regret", 0, "<=", informative(100, trivial=100)).holds


def test_a_slope_is_fitted_to_the_means():
    check = slope("regret", (1, 4, 16), [[2, 4], [4, 8], [8, 16]], "=", 0.5)
    assert (check.measured, check.margin) == pytest.approx((0.5, 0), abs=1e-9)
