"""The one method behind a study's intervals and verdicts."""

import math

import numpy as np
import pytest
from scipy import stats

from setlearn_agents import AppleAgent, compare
from setlearn_agents.output.figures import Estimate, Figures
from setlearn_agents.study.report.statistics import estimate, half_width
from setlearn_agents.study.report.sweeps import WorstSweep
from setlearn_gym import APPLES
from simulated import DRAWS, equal_agents, found_lead, study_of, trainings_covered


@pytest.mark.parametrize("draw", DRAWS)
@pytest.mark.parametrize("agents", [2, 8])
@pytest.mark.parametrize("seeds", [3, 5, 7, 20])
def test_equal_agents_seldom_give_a_miss_or_a_winner(draw, agents, seeds):
    assert max(equal_agents(DRAWS[draw], agents, seeds, studies=150).values()) <= 0.1


def test_a_lead_of_one_standard_deviation_is_found_with_twenty_seeds():
    assert found_lead(studies=200) >= 0.9


@pytest.mark.parametrize("spread", [0, 1, 30])
def test_the_interval_of_several_trainings_covers_their_common_mean(spread):
    assert trainings_covered(spread, studies=200) >= 0.9


def test_half_widths_on_paper():
    assert half_width([1, 2, 3], comparisons=4) == pytest.approx(
        stats.t.ppf(1 - 0.05 / 8, 2) / 3**0.5
    )
    exact = stats.binomtest(6, 7).proportion_ci()
    assert half_width([10] * 6 + [0]) == pytest.approx(10 * (6 / 7 - exact.low))
    assert math.isnan(half_width([0.1 + 0.2, *[0.3] * 50]))
    table = np.add.outer([0, 2, 4], [0, 1, 2])  # trainings by seeds
    assert estimate([table])[:2] == pytest.approx((3, math.hypot(2, 1) * 4.302653 / 3**0.5))


def test_the_frames_the_text_the_page_and_latex_agree():
    study = study_of({"a": [[0, 50, 100]], "b": [[4, 55, 106]]})
    (row,) = study.differences.to_dict("records")
    assert row == {
        **{"environment": "e", "agent": "b", "against": "a", "difference": 5, "significant": True},
        **{"low": pytest.approx(5 - 2.484, abs=1e-3), "high": pytest.approx(5 + 2.484, abs=1e-3)},
    }
    assert "5.00 ± 2.48" in str(study)
    assert "5.00 ± 2.48" in study._repr_html_()
    assert r"$+5.00 \pm 2.48$" in study.to_latex()
    assert study.sections[0].differences()[1][-1] == "-7.48 to -2.52"


def test_seeds_that_agree_give_no_interval_and_no_winner():
    study = study_of({"a": [[1] * 30], "b": [[2] * 30]})
    assert study.summary[["low", "high"]].isna().all(axis=None)
    assert ("seeds agree" in str(study), "winner" in str(study)) == (True, False)


class Gambler(AppleAgent):
    def decide(self, item):
        return True

    def update(self, item, label):
        assert label


def test_an_agent_with_a_failed_run_cannot_win():
    study = compare(APPLES, [Gambler, "exp4at"], 40, targets=[[1, 1], [0, 0]], n_items=2)
    assert study.summary["agent"].tolist() == ["exp4at", *study.summary["agent"][1:3], "Gambler"]
    assert study.summary["regret"].iloc[-1] == 0
    assert set(study.differences["against"]) == {"exp4at"}
    assert "The winner is exp4at" in str(study)
    assert "so it cannot win" in str(study)


@pytest.mark.parametrize("unit", [1e-12, 1e-4, 1, 1e9])
def test_figures_and_verdicts_follow_the_unit(unit):
    game = {"n_items": 8, "horizon": 50}
    plain, scaled = (
        compare(APPLES, ["version-space"], 30, costs=(u, u), **game) for u in (1, unit)
    )
    means = [float(line[1].replace(",", "")) for line in scaled.sections[0].table[1:]]
    assert means == pytest.approx(plain.summary["regret"].to_numpy() * unit, rel=0.05, abs=0)
    assert "The winner is version-space" in str(scaled)
    assert scaled.curves["regret"].max() == pytest.approx(
        plain.curves["regret"].max() * unit, abs=0
    )


def test_close_means_get_the_digits_that_tell_them_apart():
    means = [1234.561, 1234.564, 3]
    assert [*map(Figures.apart(means), means)] == ["1,234.561", "1,234.564", "3.000"]


def test_a_mean_and_its_half_width_have_the_same_decimals():
    pairs = [(18.94, 3.21), (9486.04, 19369.2), (0.081, 0.72), (18.94, math.nan)]
    written = ["18.9 ± 3.2", "9,486 ± 19,369", "0.08 ± 0.72", "18.9"]
    assert [Figures().with_half_width(Estimate(*pair)) for pair in pairs] == written


def test_a_slopes_interval_covers_the_true_slope():
    rng, covered = np.random.default_rng(0), []
    for _ in range(200):
        luck = rng.lognormal(0, 0.3, 10)
        regrets = {t: t**0.5 * luck * rng.lognormal(0, 0.3, 10) for t in (10, 40, 160)}
        (row,) = study_of({"a": regrets}, swept="horizon").slopes.to_dict("records")
        covered.append(row["low"] < 0.5 < row["high"])
    assert 0.9 <= np.mean(covered) < 0.995
    assert (row["environment"], row["agent"], row["argument"]) == ("e", "a", "horizon")


def test_the_interval_of_the_worst_cases_slope_covers_the_true_slope():
    rng, covered = np.random.default_rng(0), []
    for _ in range(400):
        sweep = WorstSweep("e", "horizon")
        for horizon in (10, 40, 160):
            regrets = horizon**0.5 * rng.exponential(size=30)
            sweep.points["a"][horizon] = Estimate(regrets.mean(), half_width(regrets))
        covered.append(sweep.slope("a").low < 0.5 < sweep.slope("a").high)
    assert 0.92 <= np.mean(covered) < 0.985
