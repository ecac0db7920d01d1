"""Whether a screener has an old rule: as the user gives it, or as its past shows it."""

from typing import Any

import numpy as np

from setlearn_agents.algorithms.apples.adaptive_model import AdaptiveModel
from setlearn_agents.evaluation.rules import decisions
from setlearn_agents.evaluation.syntax import names_in, parse
from setlearn_agents.screener.delays import Standing
from setlearn_agents.screener.facts import Facts
from setlearn_agents.screener.old_rule import Copy
from setlearn_agents.screener.scales import Scales, even_sample
from setlearn_agents.screener.terms import Terms
from setlearn_gym import InputError
from setlearn_gym.checks import Array, Mask, wrong
from setlearn_gym.data.cells import heading, listing

# The least standard deviation of the log odds that shows a rule, and a past unlike the new cases.
RULE_SPREAD = 1.0
UNLIKE_SPREAD = 0.8
OVER_NOISE = 1.5  # few or wide rows spread them further, so shuffled labels set a floor too
SHUFFLES = 4
MIN_AGREEMENT = 0.9
FIRST_CASES = 50  # the new cases that are compared with the past
MANY = 10  # cases in a call, for a constant column to be no accident


def checked_baseline(baseline: object, label: str, names: list[str]) -> str | bool | None:
    """`names` are the past's columns. A screener of format 1 or 2 does not know them."""
    if baseline is None or baseline is False:
        return baseline
    if not isinstance(baseline, str) or not baseline.strip():
        raise wrong("baseline", baseline, "a column or an expression, as text, or False")
    known = set(map(heading, names))
    used = [baseline]
    if heading(baseline) not in {*known, heading(label)}:
        used = names_in(baseline)
    if heading(label) in map(heading, used):
        raise InputError(f"baseline names the label {label!r}, which no new case has")
    missing = [name for name in used if heading(name) not in known]
    if missing and known:
        raise InputError(
            f"baseline names {listing(missing)}, but the past's columns are {listing(names, 40)}"
        )
    if used != [baseline]:
        try:
            parse(baseline)
        except InputError as error:
            raise type(error)(f"baseline cannot be read: {error}") from None
    return baseline


def old_decisions(terms: Terms, frame: Any) -> Array:
    """What a given rule says of each row, and else NaN."""
    if not isinstance(terms.baseline, str) or frame.empty:
        return np.full(len(frame), np.nan)
    return decisions("baseline", terms.baseline, frame, any_word=True).astype(float)


def start_from(terms: Terms, cells: Array, labelled: Mask, old: Array) -> tuple[Any, str]:
    """A new screener's `Terms.baseline`, and a line about it."""
    if terms.baseline is False:
        return False, "old rule: none, as you asked"
    if terms.baseline:
        return terms.baseline, (
            f"old rule: {terms.baseline}; it accepts {old.mean():.0%} of the past, and agrees on "
            f"{np.mean(old == labelled):.1%} with which cases have an outcome"
        )
    agreement = _agreement(terms, cells, labelled)
    if agreement is None:
        return None, "old rule: none shows in which past cases have an outcome"
    if agreement < MIN_AGREEMENT:
        raise InputError(
            "a rule seems to have chosen which past cases have an outcome, but the columns copy it "
            f"on only {agreement:.0%}; give it as --baseline (baseline=), or if there was none, "
            "--no-baseline (baseline=False)"
        )
    return True, f"old rule: learnt from the past, where its copy is right on {agreement:.1%}"


def settled(facts: Facts, terms: Terms, today: Array) -> bool | None:
    """For `Terms.baseline`, if that is None: whether there is an old rule, or None if too early."""
    cases = Standing(facts)
    past = facts.cells(cases.number[cases.past])
    labelled = ~np.isnan(cases.good[cases.past])
    if (_agreement(terms, past, labelled) or 0) >= MIN_AGREEMENT:
        return True
    if len(cases.decided) >= FIRST_CASES or not labelled.any():
        return False
    if len(cases.decided) + len(today) < FIRST_CASES:
        return None
    new = np.concatenate([facts.cells(cases.number[cases.decided]), today])
    if _differ(terms, past, new, today if len(today) >= MANY else new):
        raise InputError(
            "the new cases are unlike the past, as they are if it holds the accepted cases alone. "
            "Nothing was decided; give the rule that chose them to configure(baseline=) (setlearn "
            "screen configure --baseline), or if there was none, baseline=False (--no-baseline)"
        )
    return False


def _agreement(terms: Terms, cells: Array, labelled: Mask) -> float | None:
    """How well the columns copy the rule that chose the labelled cases; None if there is none."""
    if labelled.all() or not labelled.any():
        return None
    seen = Scales(terms, cells).seen
    labelled = even_sample(labelled)
    if not _columns_tell(seen, seen, labelled, RULE_SPREAD):
        return None
    return Copy(seen, seen, labelled).agreement


def _differ(terms: Terms, past: Array, new: Array, call: Array) -> bool:
    """Columns that are the same throughout the `call`, such as a weekday, do not count."""
    cells = np.concatenate([even_sample(past), even_sample(new)])
    is_new = np.arange(len(cells)) >= len(even_sample(past))
    cells[:, np.ptp(call, axis=0) == 0] = 0
    scales = Scales(terms, cells)
    return _columns_tell(scales.seen, scales.features(cells), is_new, UNLIKE_SPREAD)


def _columns_tell(seen: Array, features: Array, labels: Mask, least: float) -> bool:
    """Whether a model's log odds of these labels have at least this standard deviation."""

    def spread(labels: Mask) -> float:
        model = AdaptiveModel(features.shape[1])
        model.fit(seen, features, labels, passes=0)
        return float((model.basis(features) @ model.belief.mean).std())

    found = spread(labels)
    if found < least:
        return False
    rng = np.random.default_rng(0)
    noise = np.mean([spread(rng.permutation(labels)) for _ in range(SHUFFLES)])
    return bool(found >= OVER_NOISE * noise)
