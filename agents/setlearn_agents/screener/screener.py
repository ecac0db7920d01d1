"""Decide on today's applicants, and record outcomes as they come."""

import json
import os
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import asdict, replace
from itertools import compress
from pathlib import Path
from typing import Any

import pandas as pd

from setlearn_agents.apple.adaptive_model import AdaptiveModel
from setlearn_agents.screener.alarm import ALARM, is_raised, keep_raised
from setlearn_agents.screener.day import decide, record
from setlearn_agents.screener.facts import CASES, Facts
from setlearn_agents.screener.file import creation, transaction
from setlearn_agents.screener.fit import Fit
from setlearn_agents.screener.intake import cases_in, named_cases, read_ids, warn
from setlearn_agents.screener.ledger import Ledger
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
    transaction on one SQLite file. The file keeps dated facts, of which none is ever changed, and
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
    ) -> "Screener":
        """Make a new screener from earlier cases. It never replaces a file.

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

        Returns:
            The screener on the new file.

        Raises:
            InputError: If the file exists, a named column is missing, an id is empty or repeated,
                a label or a cost cannot be read, or a column that `types` does not declare gives
                the label away or rises like a serial number.
            LimitError: If the table is too large, or its columns give over 2,000 features.
        """
        seed, audit = whole_number("seed", seed, least=0), number("audit", audit, 0, 1)
        past, left_out = cases_in(past, id, label)
        (given, ids), names = read_ids(past, id), column_names(past)
        kept = [names[find_column("a group's column", name, names)] for name in _listed(groups)]
        unwanted = [given.name, *_listed(drop), *kept]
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
        doubts = [f"warning: {warning}" for warning in (*left_out, *read.warnings)]
        about = "\n".join([*read.notes, *doubts])
        terms = Terms(tidy(given.name), read.schema, cost_terms(costs), seed, about, audit, kept)
        priced, (labels, labelled) = terms.costs_of(past, ids), read.schema.labels(past)
        for warning in read.warnings:
            warn(warning)
        with creation(Path(os.path.expanduser(path))) as file:  # noqa: PTH111
            facts = Facts(file)
            facts.add("terms", json=[terms.to_json()])
            numbers = facts.add_cases(ids, cells_of(read.columns), priced, past=True)
            facts.add("outcomes", number=compress(numbers, labelled), good=labels[labelled])
        return cls(path)

    def decide(
        self, applicants: Any, at_most: int | None = None, reasons: int = 0, force: bool = False
    ) -> pd.DataFrame:
        """Accept or refuse each case, and record the decisions.

        A known id gets the same answer as before, so a call can be repeated.

        Args:
            applicants: A DataFrame with the id, the features, the groups and the columns of costs.
            at_most: Accept at most so many of the new cases, by their optimistic gain in money.
                Audits count, and take their places first. None sets no limit.
            reasons: For each case, name up to so many columns that lowered its probability most.
            force: Decide even if a whole column is unlike the past, with a warning.

        Returns:
            A frame indexed by id: `accept`; `chance`, the probability of a good outcome;
            `exploring`, for an accept that is expected to lose; `propensity`, the probability that
            the case had of being accepted; and `reason_1`, `reason_2`, ..., which may be "".

        Raises:
            InputError: If a column is missing, an id is empty or repeated, an id is that of a
                different case of the past, a cost cannot be read, or, without `force`, a whole
                column is unlike the past.
            LimitError: If the file would hold more cases than a table may have.
        """
        limit = None if at_most is None else whole_number("at_most", at_most, least=0)
        reasons = whole_number("reasons", reasons, least=0, limit=MAX_FEATURES)
        with self._facts(write=True) as facts:
            if is_raised(facts):
                warn(ALARM)
            return decide(facts, self._fit(facts), applicants, limit, reasons, flag("force", force))

    def record(self, outcomes: Any, correct: bool = False) -> int:
        """Record the outcomes of cases, in any order, for the model to learn from.

        Args:
            outcomes: A DataFrame with the id and the label columns. An empty label is still
                pending, and one that is on record already changes nothing.
            correct: Whether an outcome may replace the one on record.

        Returns:
            How many outcomes were new or corrected.

        Raises:
            InputError: If a column is missing, an id is unknown or repeated, a label is unknown,
                or, without `correct`, an outcome contradicts the record.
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
            if closed := [id for id, case in cases.items() if case.good is not None]:
                raise InputError(
                    f"a case with an outcome cannot be overridden: {listing(closed, 5)}"
                )
            if undecided := [id for id, case in cases.items() if case.accept is None]:
                raise InputError(f"a case has no decision to override: {listing(undecided, 5)}")
            numbers = [case.number for case in cases.values() if case.accept != accept]
            facts.add("overrides", number=numbers, accept=[accept] * len(numbers))

    def withdraw(self, ids: Any) -> None:
        """Leave cases out of the model and the figures. Their ids may be decided again.

        The cases stay in the file, so this erases no personal data.

        Args:
            ids: One id or several, of decided cases or of cases of the past.

        Raises:
            InputError: If an id is unknown or withdrawn, or no case of the past would be left.
        """
        with self._facts(write=True) as facts:
            keep_raised(facts)
            facts.add("withdrawals", number=[c.number for c in named_cases(ids, facts).values()])
            if not facts.one(f"SELECT 1 FROM {CASES} WHERE past"):
                raise InputError(
                    "the past must keep a case, so not all of its cases can be withdrawn; "
                    "to forget their outcomes, use restart"
                )
            keep_raised(facts)

    def configure(
        self, costs: object = None, audit: float | None = None, negative: object = None
    ) -> None:
        """Change the costs or the audit rate for later decisions, or name more bad outcomes.

        Args:
            costs: The costs of a false positive and of a false negative, as in `create`. None
                leaves them as they are.
            audit: The probability with which a refused case is accepted after all. None leaves it
                as it is.
            negative: A label that means bad, or a list of them, beside those that are known.

        Raises:
            InputError: If `costs` is not two numbers or columns, `audit` is not a probability, or
                a label in `negative` already means good or no outcome.
        """
        changes: dict[str, Any] = {} if audit is None else {"audit": number("audit", audit, 0, 1)}
        with self._facts(write=True) as facts:
            if costs is not None:
                changes |= {"costs": cost_terms(costs), "priced_after": facts.last_number()}
            old, new = self.terms, replace(self.terms, **changes)
            if negative is not None:
                assert old.schema.label
                schema = replace(old.schema, label=old.schema.label.with_negative(negative))
                new = replace(new, schema=schema)
                changes["schema"] = asdict(schema)
            used = {*map(heading, [*old.cost_columns, *(c.name for c in old.schema.codings)])}
            if others := [name for name in new.cost_columns if heading(name) not in used]:
                warn(f"from now on, each day's cases need the column {listing(others)}")
            facts.add("settings", json=[json.dumps(changes)] if changes else [])
        self.terms = new

    def restart(self, keep: int = 0) -> None:
        """After a lasting change in the cases, let the model forget what came before it.

        This also ends an alarm. The earlier cases stay in the file and in the status's totals.

        Args:
            keep: The model keeps the outcomes of the latest so many accepted cases, of which the
                labelled cases of the past are the earliest. With 0 it forgets all.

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
            InputError: If the column of a feature is missing, or cannot be read.
        """
        with self._facts() as facts:
            return self._fit(facts).chances(cells_of(self.terms.schema.columns(applicants)))

    def decisions(self) -> pd.DataFrame:
        """What was really done with each decided case, in the order of the decisions.

        Returns:
            A frame indexed by the id as text. It has `accept`, `chance` (the probability of a good
            outcome), `exploring` and `propensity`, as in `decide`; when each case was `decided`;
            whether it was `good`, and when that outcome `came`, both missing without one; and
            whether the decision was `overridden`. The times are text, in UTC.
        """
        columns = (
            "accept",
            "chance",
            "exploring AND accept AS exploring",
            "decided",
            "good",
            "came",
        )
        with self._facts() as facts:
            frame = facts.decided(*columns, "propensity", "accept != decision AS overridden")
        kinds = dict.fromkeys(("accept", "exploring", "overridden"), bool)
        kinds |= {"chance": float, "propensity": float, "good": "boolean"}  # type: ignore[dict-item]
        return frame.astype(kinds).rename_axis(self.terms.id)

    def export(self) -> pd.DataFrame:
        """The decisions as a log for off-policy evaluation with `evaluate`.

        A refusal that a person overrode was not accepted at random, so here it is not accepted and
        has no label.

        Returns:
            A frame with a row for each decided case: the id, the columns, `accept`, `chance` (the
            probability of a good outcome), `propensity`, the label as 0 or 1,
            `false_positive_cost` and `false_negative_cost`.
        """
        with self._facts() as facts:
            return Ledger(facts, self.terms).export()

    def status(self) -> Status:
        """Report the alarm, and what the screener has accepted, lost, missed and learnt.

        Returns:
            A `Status`, which can be printed, or saved as an HTML page.
        """
        with self._facts() as facts:
            return Status.of(self.path.name, facts, self._fit(facts))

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
            yield facts

    def _fit(self, facts: Facts) -> Fit:
        state = (
            self.terms,
            facts.one("SELECT count(*), total(number * (1 + good)) FROM outcomes"),
            facts.one("SELECT count(*), total(number) FROM withdrawals"),
            facts.one("SELECT count(*), total(forgotten_number) FROM restarts"),
        )
        if self._fitted is None or self._fitted[0] != state:
            self._fitted = state, Fit(facts, self.terms)
        return self._fitted[1]


def _listed(names: Iterable[str]) -> list[str]:
    return [names] if isinstance(names, str) else list(names)
