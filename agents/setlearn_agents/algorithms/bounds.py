"""The papers' bounds, as formulas. `dimension` is VC for sets and Littlestone's for apples."""

import math


def min_consistent(dimension: int, horizon: int, delta: float = 0.05) -> float:
    """Theorem 2 of Cohen et al.: (d ln T + ln(T/δ)) ln T."""
    rounds = max(2, horizon)
    return (dimension * math.log(rounds) + math.log(rounds / delta)) * math.log(rounds)


def min_consistent_in_expectation(dimension: int, horizon: int) -> float:
    """The same at δ = 1/T, and 1 for the episodes on which it fails, which lose at most T."""
    return min_consistent(dimension, horizon, 1 / max(2, horizon)) + 1


def best_alpha(dimension: int, horizon: int, delta: float = 0.05) -> float:
    """α* of their Theorem 5, but at most 1."""
    dimension = min(dimension, horizon)
    complexity = dimension * math.log(2 * math.e * horizon / dimension) + math.log(horizon / delta)
    return min(1.0, math.sqrt(math.sqrt(complexity / horizon)))


def april_rate(dimension: int, horizon: int, delta: float = 0.05) -> float:
    """The leading term of that theorem, α* T, without its hidden constant."""
    return best_alpha(dimension, horizon, delta) * horizon


def exp3(arms: int, horizon: int) -> float:
    """Section 2 of Cohen et al.: sqrt(2 T N ln N), with an arm for each of N hypotheses."""
    return math.sqrt(2 * horizon * arms * math.log(arms))


def conversion(false_positives: int, false_negatives: int, horizon: int) -> float:
    """Lemma 13 of Raman et al.: M+ + 2 sqrt(T M-).

    >>> conversion(1, 1, 100)
    21.0
    """
    return false_positives + 2 * math.sqrt(horizon * false_negatives)


def apple_realizable_floor(width: int, dimension: int, apple_dimension: int, horizon: int) -> float:
    """Their Lemma 14, at one width. The root covers both minima."""
    return math.sqrt(min(width, dimension, horizon) * min(apple_dimension, horizon)) / 8


def apple_agnostic_floor(dimension: int, horizon: int) -> float:
    """The lower bound of their Theorem 15. T rounds can use no more than T of the dimension."""
    return math.sqrt(min(dimension, horizon) * horizon / 8)


def cover(dimension: int, horizon: int) -> float:
    """Its upper bound, 3 sqrt(L T ln T), which holds from T = max(L, 5) on; T before that."""
    if horizon < max(dimension, 5):
        return horizon
    return 3 * math.sqrt(dimension * horizon * math.log(horizon))


def exp4at(experts: int, horizon: int, eta: float | None = None) -> float:
    """Their Theorem 16: 3 sqrt(T ln N), or ln N / η + 2ηT at a given rate."""
    if eta:
        return math.log(experts) / eta + 2 * eta * horizon
    return 3 * math.sqrt(horizon * math.log(experts))


def balanced_rate(log_prior: float, horizon: int) -> float:
    """η = sqrt(2L / T), where each hypothesis starts with the weight exp(-L)."""
    return math.sqrt(2 * log_prior / horizon)


def balanced(log_prior: float, horizon: int) -> float:
    """L / η + T sinh(η) / 2, which is about sqrt(2 T L).

    >>> round(balanced(math.log(17), 1000), 1)
    75.3
    """
    rate = balanced_rate(log_prior, horizon)
    return log_prior / rate + horizon * math.sinh(rate) / 2


def thinned_hedge(sets: int, horizon: int, feedback: str) -> float:
    """The regret against a pool of N sets, under "both" or "random" feedback."""
    log_size = math.log(sets)
    if feedback == "both":
        return math.sqrt(3 * horizon * log_size) + 4 * log_size
    return 3 * math.sqrt(horizon * log_size) + 12 * log_size + 3
