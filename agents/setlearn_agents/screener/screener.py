"""Decide on today's applicants, and record outcomes as they come."""

import json
import os
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import asdict, replace
from functools import partial
from itertools import compress
from pathlib import Path
from typing import Any

import pandas as pd

from setlearn_agents.algorithms.apples.adaptive_model import AdaptiveModel
from setlearn_agents.evaluation.rules import is_column
from setlearn_agents.screener.alarm import ALARM, is_raised, keep_raised
from setlearn_agents.screener.assessment import status_of
from setlearn_agents.screener.baseline import checked_baseline, old_decisions, start_from
from setlearn_agents.screener.day import decide
from setlearn_agents.screener.facts import CASES, Facts
from setlearn_agents.screener.file import creation, transaction
from setlearn_agents.screener.fit import Fit
from setlearn_agents.screener.intake import cases_in, named_cases, numbers_ever, read_ids, warn
from setlearn_agents.screener.ledger import Ledger
from setlearn_agents.screener.outcomes import record
from setlearn_agents.screener.reasons import reason_columns
from setlearn_agents.screener.status import Status
from setlearn_agents.screener.terms import Terms, cells_of, cost_terms
from setlearn_gym import InputError
from setlearn_gym.checks import Array, flag, number, whole_number
from setlearn_gym.data.cells import heading, listing, tidy
from setlearn_gym.data.frames import read_frame
from setlearn_gym.data.schema import column_names, find_column
from setlearn_gym.limits import MAX_FEATURES

File = str | os.PathLike[str]


class Screener:
    """`adaptive-logistic` in daily use: it decides on cases, and learns from their outcomes.

    The labels are selective, since only an accepted case shows its outcome. Each call is one
    transaction on one SQLite file. The file keeps dated facts, which only `erase` ever changes, and
    the model is fitted from those. Frames are raw, with the columns of the past. A call that raises
    an error changes nothing.

    Args:
        path: A file that `create` made.

    Attributes:
        path: That file, as an absolute path.

    Raises:
        InputError: If the file is missing or damaged, is not a screener's, or has the format of a
            later release. Each method opens the file again, and can raise the same.

    Example:
        >>> import tempfile, warnings
        >>> past = pd.DataFrame({"loan": range(40), "income": [1, 9] * 20})
        >>> past["paid"] = [0, 1] * 18 + [1, 0] * 2
        >>> with tempfile.TemporaryDirectory() as folder, warnings.catch_warnings(record=True):
        ...     screener = Screener.create(f"{folder}/loans.db", past, id="loan", label="paid")
        ...     today = screener.decide(pd.DataFrame({"loan": [40, 41], "income": [8, 2]}))
        >>> today["accept"].to_dict()
        {40: True, 41: False}
    """

    terms: Terms  # as of the latest call

    def __init__(self, path: File) -> None:
        self.path = Path(os.path.expanduser(path)).absolute()  # noqa: PTH111
        self._fitted: tuple[object, Fit] | None = None
        with self._facts():
            pass

    @classmethod
    def create(
        cls,
        path: File,
        past: Any,
        *,
        id: str,
        label: str,
        positive: object = None,
        costs: object = (1, 1),
        drop: Iterable[str] = (),
        decimal: str | None = None,
        seed: int = 0,
        unlabelled: object = (),
        types: Mapping[str, str] | None = None,
        audit: float = 0.0,
        groups: Iterable[str] = (),
        negative: object = None,
        baseline: str | bool | None = None,
    ) -> "Screener":
        """Make a new screener from earlier cases. Its file is private, and never replaces another.

        Args:
            path: The SQLite file to make, in a folder that exists.
            past: A DataFrame of earlier cases, which fix the columns and their coding. Those with a
                label are the history. The others may be refused cases, or pending ones whose
                outcome is recorded later.
            id: The column, or the frame's index, that has a distinct id for each case.
            label: The column of outcomes.
            positive: The label that means good, or a list of them, unless that is 1, yes or true.
            costs: The cost of a false positive (a bad case accepted), and of a false negative (a
                good one refused). Each is a number, or a column with an optional factor, such as
                `"0.15*amount"`.
            drop: Columns that the model does not use as features. They can still hold costs.
            decimal: The decimal mark, "." or ",", of numbers that are text. By default it is
                inferred from them.
            seed: The seed of the forced exploration and of the audits.
            unlabelled: Labels that mean "no outcome", such as "declined".
            types: "number", "category" or "text" for some columns, in place of a guess.
            audit: The probability with which a refused case is accepted after all. Above 0, it
                gives `status` and `evaluate` the propensities for a confidence interval.
            groups: Columns by which the status gives its rates. They are not used as features.
            negative: The label that means bad, or a list of them; "*" is every label that is not
                named. It is needed only if the past has no bad outcome, or over two labels.
            baseline: The rule in use until now, which the screener starts from: a column of yes and
                no, or an expression as for `evaluate`. By default it is learnt from which past
                cases have an outcome. False starts without one.

        Returns:
            The screener on the new file. Its `terms.about` says what was read.

        Raises:
            InputError: If the file exists, a named column is missing, an id is empty or repeated,
                a label or a cost cannot be read, or a column that `types` does not declare gives
                the label away or rises like a serial number; or if `baseline` names the label, or
                is needed since the columns cannot copy the old rule.
            LimitError: If the table is too large, or its columns give over 2,000 features.
        """
        seed = whole_number("seed", seed, least=0)
        audit = number("audit", audit, 0, 1)
        past, left_out = cases_in(past, id, label)
        given, ids = read_ids(past, id)
        names = column_names(past)
        kept = [names[find_column("a group's column", name, names)] for name in _listed(groups)]
        unwanted = [given.name, *_listed(drop), *kept]
        baseline = checked_baseline(baseline, label, names)
        if is_column(baseline, past):
            unwanted.append(baseline)
        read = read_frame(
            past,
            label,
            positive,
            negative=negative,
            unlabelled=unlabelled,
            drop=unwanted,
            decimal=decimal,
            types=types,
            partial=True,
        )
        AdaptiveModel(sum(len(column.feature_names) for column in read.columns))  # it may refuse
        terms = Terms(tidy(given.name), read.schema, cost_terms(costs), seed, "", audit, kept)
        terms = replace(terms, baseline=baseline, names=names)
        priced = terms.costs_of(past, ids)
        labels, labelled = read.schema.labels(past)
        cells = cells_of(read.columns)
        old = old_decisions(terms, past)
        baseline, line = start_from(terms, cells, labelled, old)
        doubts = [f"warning: {warning}" for warning in (*left_out, *read.warnings)]
        terms = replace(terms, baseline=baseline, about="\n".join([*read.notes, line, *doubts]))
        for warning in read.warnings:
            warn(warning)
        with creation(Path(os.path.expanduser(path))) as file:  # noqa: PTH111
            facts = Facts(file)
            facts.add("terms", json=[terms.to_json()])
            numbers = facts.add_cases(ids, cells, priced, past=True)
            if isinstance(baseline, str):
                facts.add("baseline", number=numbers, accept=old)
            facts.add("outcomes", number=compress(numbers, labelled), good=labels[labelled])
        return cls(path)

    def decide(
        self, applicants: Any, at_most: int | None = None, reasons: int = 0, force: bool = False
    ) -> pd.DataFrame:
        """Accept or refuse each case, and record the decisions.

        A known id gets the same answer as before, with the same reasons, so a call can be repeated.

        Args:
            applicants: A DataFrame with the id, the features, the groups, and the columns of the
                costs and of a given `baseline`.
            at_most: Accept at most so many of the new cases, by their optimistic gain in money.
                Audits count, and take their places first. None sets no limit.
            reasons: For each case, name up to so many columns that lowered its probability most.
            force: Decide even on cases, or a whole column, that are far unlike the past.

        Returns:
            A frame indexed by id: `accept`; `chance`, the probability of a good outcome;
            `exploring`, for an accept that is expected to lose; `propensity`, the probability that
            the case had of being accepted; `held`, for a case that is far unlike the past, and so
            is neither accepted nor recorded; and `reason_1`, `reason_2`, ..., which may be "".

        Raises:
            InputError: If a column is missing, an id is empty or repeated, a known id has other
                values, a cost cannot be read, or, without `force`, a whole column is unlike the
                past; or if the first new cases show that the past needs a `baseline`.
            LimitError: If the file would hold more cases than a table may have.
        """
        if at_most is None:
            limit = None
        else:
            limit = whole_number("at_most", at_most, least=0)
        reasons = whole_number("reasons", reasons, least=0, limit=MAX_FEATURES)
        force = flag("force", force)
        with self._facts(write=True) as facts:
            if is_raised(facts):
                warn(ALARM)
            fitted = partial(self._fit, facts)
            return decide(facts, self.terms, fitted, applicants, limit, reasons, force)

    def record(self, outcomes: Any, correct: bool = False) -> int:
        """Record the outcomes of accepted cases, for the model to learn from.

        Record each as it comes. One label may take longer than the other, and some may never come.

        Args:
            outcomes: A DataFrame with the id and the label columns. An empty label is still
                pending, and one that is on record already changes nothing.
            correct: Whether an outcome may replace the one on record.

        Returns:
            How many outcomes were new or corrected.

        Raises:
            InputError: If a column is missing, an id is unknown or repeated, a label is unknown,
                a refused case has an outcome, or, without `correct`, one contradicts the record.
        """
        with self._facts(write=True) as facts:
            count = record(facts, self.terms, outcomes, flag("correct", correct))
            keep_raised(facts)
        return count

    def override(self, ids: Any, accept: bool) -> None:
        """Record that a person decided otherwise than the screener.

        Args:
            ids: One id or several, of cases that are decided and have no outcome.
            accept: What was really done: True if the cases were accepted, False if refused.

        Raises:
            InputError: If an id is unknown or withdrawn, or its case has an outcome or no decision.
        """
        accept = flag("accept", accept)
        with self._facts(write=True) as facts:
            cases = named_cases(ids, facts)
            closed = [id for id, case in cases.items() if case.good is not None]
            if closed:
                raise InputError(
                    f"a case with an outcome cannot be overridden: {listing(closed, 5)}"
                )
            undecided = [id for id, case in cases.items() if case.accept is None]
            if undecided:
                raise InputError(f"a case has no decision to override: {listing(undecided, 5)}")
            numbers = [case.number for case in cases.values() if case.accept != accept]
            facts.add("overrides", number=numbers, accept=[accept] * len(numbers))
            keep_raised(facts)

    def withdraw(self, ids: Any) -> None:
        """Leave cases out of the model and the figures. Their ids may be decided again.

        The cases stay in the file, so use `erase` for personal data.

        Args:
            ids: One id or several, of decided cases or of cases of the past.

        Raises:
            InputError: If an id is unknown or withdrawn, or no case of the past would be left.
        """
        with self._facts(write=True) as facts:
            keep_raised(facts)
            facts.add("withdrawals", number=[c.number for c in named_cases(ids, facts).values()])
            _check_past_is_left(facts)
            keep_raised(facts)

    def erase(self, ids: Any) -> None:
        """Remove cases' ids, values and outcomes from the file's bytes, and keep a dated count.

        The cases leave the model and the figures. Copies of the file, and exports, still hold them.

        Args:
            ids: One id or several, of any cases, withdrawn ones included.

        Raises:
            InputError: If an id is unknown, or no case of the past would be left.
        """
        with self._facts(write=True) as facts:
            keep_raised(facts)
            facts.erase(numbers_ever(ids, facts))
            _check_past_is_left(facts)
            keep_raised(facts)
        self._fitted = None

    def configure(
        self,
        costs: object = None,
        audit: float | None = None,
        negative: object = None,
        baseline: str | bool | None = None,
    ) -> None:
        """Change the settings for later decisions, or name more bad outcomes.

        Args:
            costs: The costs of a false positive and of a false negative, as in `create`. None
                leaves them as they are.
            audit: The probability with which a refused case is accepted after all. None leaves it
                as it is.
            negative: A label that means bad, or a list of them, beside those that are known.
            baseline: The old rule, as in `create`, or False for none. None leaves it as it is.

        Raises:
            InputError: If `costs` is not two numbers or columns, `audit` is not a probability, a
                label in `negative` already means good or no outcome, or `baseline` names the label
                or a column that the past lacked.
        """
        changes: dict[str, Any] = {} if audit is None else {"audit": number("audit", audit, 0, 1)}
        with self._facts(write=True) as facts:
            if costs is not None:
                changes |= {"costs": cost_terms(costs), "priced_after": facts.last_number()}
            old = self.terms
            assert old.schema.label
            if baseline is not None:
                changes["baseline"] = checked_baseline(baseline, old.schema.label.name, old.names)
            new = replace(old, **changes)
            if negative is not None:
                schema = replace(old.schema, label=old.schema.label.with_negative(negative))
                new = replace(new, schema=schema)
                changes["schema"] = asdict(schema)
            used = {*map(heading, [*old.cost_columns, *(c.name for c in old.schema.codings)])}
            others = [name for name in new.cost_columns if heading(name) not in used]
            if others:
                warn(f"from now on, each day's cases need the column {listing(others)}")
            facts.add("settings", json=[json.dumps(changes)] if changes else [])
        self.terms = new

    def restart(self, keep: int) -> None:
        """After a lasting change in the cases, let the model forget what came before it.

        This also ends an alarm. The earlier cases stay in the file and in the status's totals.

        Args:
            keep: The model keeps the outcomes of the latest so many accepted cases, of which the
                labelled cases of the past are the earliest. After an alarm, the status suggests a
                number. With 0 it forgets all.

        Raises:
            InputError: If `keep` is not a whole number of at least 0.
        """
        keep = whole_number("keep", keep, least=0)
        with self._facts(write=True) as facts:
            facts.forget(min(keep, facts.last_number()))

    def chances(self, applicants: Any) -> Array:
        """Predict each row's probability of a good outcome. It decides and records nothing.

        Args:
            applicants: A DataFrame with the columns of the past. It needs no ids.

        Returns:
            An array with a probability for each row, in the frame's order.

        Raises:
            InputError: If the column of a feature or of `baseline` is missing, or cannot be read.
        """
        with self._facts() as facts:
            frame = self.terms.schema.named(applicants)
            cells = cells_of(self.terms.schema.columns(frame))
            return self._fit(facts, self.terms).probabilities(
                cells, old_decisions(self.terms, frame)
            )

    def decisions(self, reasons: int = 0) -> pd.DataFrame:
        """What was really done with each decided case, in the order of the decisions.

        Args:
            reasons: For each case, give up to so many of the reasons that its decision had.

        Returns:
            A frame indexed by the id as text. It has `accept`, `chance` (the probability of a good
            outcome), `exploring` and `propensity`, as in `decide`; when each case was `decided`;
            whether it was `good`, and when that outcome `came`, both missing without one; and
            whether the decision was `overridden`. The times are text, in UTC.

        Raises:
            InputError: If `reasons` is not a whole number of at least 0.
        """
        reasons = whole_number("reasons", reasons, least=0, limit=MAX_FEATURES)
        columns = (
            "accept",
            "chance",
            "exploring AND accept AS exploring",
            "decided",
            "good",
            "came",
        )
        with self._facts() as facts:
            frame = facts.decided(
                *columns, "propensity", "accept != decision AS overridden", "reasons"
            )
        stored = [places if isinstance(places, bytes) else None for places in frame.pop("reasons")]
        frame = frame.assign(**reason_columns(self.terms, stored, reasons))
        kinds = dict.fromkeys(("accept", "exploring", "overridden"), bool)
        kinds |= {"chance": float, "propensity": float, "good": "boolean"}  # type: ignore[dict-item]
        return frame.astype(kinds).rename_axis(self.terms.id)

    def export(self) -> pd.DataFrame:
        """The decisions as a log for off-policy evaluation with `evaluate`.

        A refusal that a person overrode was not accepted at random, so here it is not accepted and
        has no label.

        Returns:
            A frame with a row for each decided case: the id, the columns, `accept`, `chance` (the
            probability of a good outcome), `propensity`, the outcome as 1 for good and 0 for bad,
            `false_positive_cost`, `false_negative_cost` and, with an old rule, its `baseline`
            decision. The outcome has the label's name unless that could mean the opposite; then it
            is called as in `default=no`.
        """
        with self._facts() as facts:
            return Ledger(facts, self.terms).export()

    def status(self) -> Status:
        """Report the alarm, and what the screener has accepted, lost, missed and learnt.

        Returns:
            A `Status`, which can be printed, or saved as an HTML page.
        """
        with self._facts() as facts:
            return status_of(self.path.name, facts, self._fit(facts, self.terms))

    @contextmanager
    def _facts(self, write: bool = False) -> Iterator[Facts]:
        with transaction(self.path, write) as file:
            facts = Facts(file)
            settings = [
                text for (text,) in file.execute("SELECT json FROM settings ORDER BY entry")
            ]
            try:
                self.terms = Terms.from_json(*facts.one("SELECT json FROM terms"), *settings)
            except (ValueError, TypeError, LookupError):
                raise InputError(f"{self.path} is damaged: its terms cannot be read") from None
            try:
                yield facts
            except BaseException:
                self._fitted = None  # it may rest on facts that are now taken back
                raise

    def _fit(self, facts: Facts, terms: Terms) -> Fit:
        tables = ["outcomes", "overrides", "withdrawals"]
        if isinstance(terms.baseline, str):
            tables.append("baseline")
        state = (
            terms,
            facts.one("SELECT total(number * (1 + good)) FROM outcomes"),
            facts.one("SELECT count(*), total(forgotten_number) FROM restarts"),
            [facts.one(f"SELECT count(*), total(number) FROM {table}") for table in tables],
        )
        if self._fitted is None or self._fitted[0] != state:
            self._fitted = state, Fit(facts, terms)
        return self._fitted[1]


def _check_past_is_left(facts: Facts) -> None:
    if not facts.one(f"SELECT 1 FROM {CASES} WHERE past"):
        raise InputError(
            "the past must keep a case, so not all of its cases can go; "
            "to forget their outcomes, use restart"
        )


def _listed(names: Iterable[str]) -> list[str]:
    return [names] if isinstance(names, str) else list(names)
