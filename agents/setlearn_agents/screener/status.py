"""A live screener's books. A refused case shows no outcome, so part of them is an estimate."""

import os
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from setlearn_agents.apple.account import account, effects
from setlearn_agents.report.books import EXPLORING, Books
from setlearn_agents.report.text import plain, text_table
from setlearn_agents.screener.facts import Facts
from setlearn_agents.screener.fit import Fit
from setlearn_agents.store.files import check_outputs, write_atomically
from setlearn_agents.store.store import OUTPUTS
from setlearn_gym import Table
from setlearn_gym.hypotheses import make_class

POLICY = "the screener"
ESTIMATED = (
    "These are estimates: where no outcome is known, as for every refused case, the model's own "
    "chance stands in for it, which favours the screener."
)


@dataclass(frozen=True)
class Status:
    """`facts` are sentences about what is known for certain. `books` need a first decision."""

    title: str
    facts: list[str]
    books: Books | None
    about: str

    @classmethod
    def of(cls, title: str, facts: Facts, fit: Fit) -> "Status":
        past, history = facts.one(
            "SELECT count(*), count(good) FROM cases LEFT JOIN outcomes USING (number) WHERE past"
        )
        said = [f"Cases of the past: {past:,}; with an outcome: {history:,}."]
        names = ("accept", "exploring", "good", "false_positive", "false_negative")
        cells, (accept, exploring, good, bad_cost, good_cost) = facts.select(
            "turn", *names, order="turn"
        )
        accepted, explored, known = accept == 1, exploring == 1, ~np.isnan(good)
        said.append(
            f"Decided: {len(cells):,}; accepted: {accepted.sum():,}, of which exploring: "
            f"{explored.sum():,}; still awaited: {(accepted & ~known).sum():,}."
        )
        if not len(cells):
            return cls(title, said, None, fit.terms.about)
        won, lost = accepted & (good == 1), accepted & (good == 0)
        said.append(
            f"Accepted and good: {won.sum():,}, which earned {good_cost[won].sum():,.0f}; "
            f"accepted and bad: {lost.sum():,}, which lost {bad_cost[lost].sum():,.0f}."
        )
        chances = np.where(known, good, fit.chances(cells))
        if_accepted, if_refused = bad_cost * (1 - chances), good_cost * chances
        stumps = make_class("stumps", None, data=Table(fit.terms.columns(cells), won))
        best = stumps.heaviest(if_refused - if_accepted)
        own = account(accepted, if_accepted, if_refused, explored)
        own["effects"] = effects(fit.table, fit.model.chances)
        rule_lost = float(np.where(best, if_accepted, if_refused).sum())
        books = Books({POLICY: [own]}, stumps.describe(best), rule_lost, ESTIMATED)
        return cls(title, said, books, fit.terms.about)

    def __str__(self) -> str:
        blocks = ["\n".join([self.title, *self.facts])]
        if books := self.books:
            blocks += [text_table(books.table), f"{books.note}\n{EXPLORING}"]
            shares = " ".join(f"{share:.0%}" for share in books.shares(POLICY)[1])
            blocks += [f"The share accepted, from the first cases to the latest:\n  {shares}"]
            learnt = ["The learned chance of a good outcome, by the main columns:"]
            for column, values, chances in books.effects:
                names = (value if isinstance(value, str) else f"{value:,g}" for value in values)
                pairs = (
                    f"{name}: {chance:.0%}" for name, chance in zip(names, chances, strict=True)
                )
                learnt.append(f"  {column}  {'; '.join(pairs)}")
            blocks.append("\n".join(learnt))
        return plain("\n\n".join(blocks))

    def save(self, file: str | os.PathLike[str]) -> None:
        """Write a page with the same, and small plots."""
        from setlearn_agents.report import html
        from setlearn_agents.report.books_page import books_html

        body = [html.tag("p", fact) for fact in self.facts]
        body += books_html(self.books, {}, "h2") if self.books else ()
        body += [html.tag("h2", "What was read"), html.tag("pre", self.about)]
        path = Path(file)
        check_outputs(path.parent, {path.name: OUTPUTS["report.html"]})
        write_atomically(path, html.page(self.title, body).encode())
