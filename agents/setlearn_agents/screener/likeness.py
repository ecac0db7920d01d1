"""Compare a day's columns with those of the cases on record, since a decision is final."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from scipy.special import bdtrc

from setlearn_agents.screener.facts import Facts
from setlearn_agents.screener.intake import warn
from setlearn_agents.screener.terms import Terms
from setlearn_gym import InputError
from setlearn_gym.checks import Array, Mask
from setlearn_gym.data.cells import heading, listing
from setlearn_gym.data.coding import EMPTY, OTHER, LevelCoding, NumberCoding
from setlearn_gym.envs.apples.costs import split_cost

MIN_KNOWN = 20  # cases to compare with
MAX_KNOWN = 10_000  # of more it takes an even sample
MIN_ROWS = 3  # fewer odd rows do not make a whole column odd
SCALE = 30  # the factor between typical sizes that does
SCALE_ROWS = 10  # the rows that must show it
BY_CHANCE = 1e-6  # how seldom a day like the past may have so many gaps in a column


class Oddity(NamedTuple):
    """What is odd about a column: in some `rows`, and perhaps as a `whole`."""

    column: str
    words: str
    rows: Mask
    whole: bool


def fences(values: Array) -> tuple[float, float]:
    """Three times the span of the middle 98% beyond it, on each side.

    >>> fences(np.r_[np.arange(101), 1e12])
    (-289.0, 390.0)
    """
    low = np.quantile(values, 0.01, method="higher")
    high = np.quantile(values, 0.99, method="lower")
    if low >= high:  # nearly all are the same
        low = values.min()
        high = values.max()
    return float(low - 3 * (high - low)), float(high + 3 * (high - low))


def held_back(
    facts: Facts, terms: Terms, ids: list[str], typed: Any, cells: Array, costs: Array, force: bool
) -> Mask:
    """The odd rows. A whole column that is odd is an error. With `force`, both only warn."""
    held = np.zeros(len(ids), bool)
    for odd in _oddities(facts, terms, typed, cells, costs):
        unlike = f"the column {odd.column!r} is unlike the past"
        if odd.whole and not force:
            advice = "mend the file, or give --force (force=True)"
            if terms.baseline is None:
                advice += "; or if the past holds the accepted cases alone, configure(baseline=)"
            raise InputError(f"{unlike}: {odd.words}. Nothing was decided; {advice}")
        if odd.rows.any():
            unlike += f", for {listing(np.array(ids)[odd.rows].tolist(), 5)}"
        if force and (odd.whole or odd.rows.any()):
            warn(f"{unlike}: {odd.words}")
        elif odd.rows.any():
            warn(
                f"{unlike}: {odd.words}. Such a case is held; mend it, or give --force (force=True)"
            )
            held |= odd.rows
    return held


def _oddities(
    facts: Facts, terms: Terms, typed: Any, cells: Array, costs: Array
) -> Iterator[Oddity]:
    # A remainder of the number itself could pick the same row of each day's file.
    sample = f"number * 7919 % 1000003 % {1 + facts.last_number() // MAX_KNOWN} = 0"
    known = facts.cells(facts.numbers(sample, "number")[0])
    if len(known) < MIN_KNOWN:
        return
    for coding, place in terms.layout:
        name = coding.name
        then = known[:, place]
        now = cells[:, place]
        if isinstance(coding, NumberCoding):
            values = typed[name].to_numpy(float)
            there = then[:, 1] == 1 if coding.flagged else np.ones(len(then), bool)
            yield _gaps(name, "it is empty", ~there, np.isnan(values))
            yield from _sizes(name, then[there, 0], values)
        elif isinstance(coding, LevelCoding):
            usual = [
                code for code, level in enumerate(coding.levels) if level not in (EMPTY, OTHER)
            ]
            odd = _gaps(
                name, "it is empty or new", *(~np.isin(c[:, 0], usual) for c in (then, now))
            )
            yield odd._replace(rows=odd.rows & typed[name].isna().to_numpy())  # new ones are named
        else:
            yield _gaps(
                name, "it has no known words", *(abs(c).sum(axis=1) == 0 for c in (then, now))
            )

    seen = {heading(coding.name) for coding in terms.schema.codings}
    where = f"{sample} AND number > {terms.priced_after}"
    paid = facts.numbers(where, "false_positive", "false_negative")
    for part, then, now in zip(terms.costs, paid, costs.T, strict=True):
        factor, name = split_cost(str(part))
        if name and heading(name) not in seen:
            seen.add(heading(name))
            yield from _sizes(name, then / factor, now / factor)


def _gaps(name: str, words: str, then: Mask, now: Mask) -> Oddity:
    """The whole column is odd if over half of the rows that are usually filled are not."""
    usual = (then.sum() + 0.5) / (len(then) + 1)
    whole = now.sum() >= MIN_ROWS and now.mean() > (1 + usual) / 2
    whole = whole and bdtrc(now.sum() - 1, len(now), usual) < BY_CHANCE
    return Oddity(name, words, now & ~then.any(), bool(whole))


def _sizes(name: str, then: Array, now: Array) -> Iterator[Oddity]:
    if len(then) < MIN_KNOWN:
        return
    low, high = fences(then)
    least = np.quantile(then, 0.01, method="higher")
    if least > 0:
        low = max(low, least / 10)
    outside = (now < low) | (now > high)
    # A geometric mean, unlike a median, does not jump between two humps.
    usual = np.log(abs(then[abs(then) > 0]))
    today = np.log(abs(now[abs(now) > 0]))
    if min(len(usual), len(today)) >= SCALE_ROWS:
        error = usual.std() * np.sqrt(1 / len(usual) + 1 / len(today))
        if abs(today.mean() - usual.mean()) > max(np.log(SCALE), 5 * error):
            sizes = np.exp([today.mean(), usual.mean()])
            words = "its typical size is {:,.6g}, but was {:,.6g}".format(*sizes)
            yield Oddity(name, words, np.zeros(len(now), bool), whole=True)
            return
    if _mostly(outside):
        rows = outside
    else:
        rows = outside & ((now < then.min()) | (now > then.max()))
    if rows.any():
        middle = "{:,.6g} to {:,.6g}".format(*np.quantile(then, [0.01, 0.99], method="nearest"))
        words = f"it holds {now[rows][0]:,.12g}, but most cases had {middle}"
        yield Oddity(name, words, rows, _mostly(outside))


def _mostly(rows: Mask) -> bool:
    return bool(rows.sum() >= MIN_ROWS and rows.mean() > 0.5)
