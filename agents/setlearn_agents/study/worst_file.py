"""worst.toml: a study file with an environment for each instance that a search found."""

import hashlib
import io
import warnings
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from setlearn_agents.output.files import write_atomically
from setlearn_agents.output.text import plain
from setlearn_agents.study.plan import Job
from setlearn_agents.study.store.finds import TOML_MARK, Found
from setlearn_agents.study.toml import to_toml
from setlearn_gym import HypothesisClass, InputError, Table, make_class
from setlearn_gym.data.coding import EMPTY
from setlearn_gym.data.columns import Numbers


class FindsFile:
    """What TOML cannot hold, such as an agent of the user's own, becomes a comment."""

    def __init__(self, folder: Path, title: str, seeds: list[int]) -> None:
        self.folder = folder
        self.lines = [TOML_MARK, f"title = {to_toml(f'The worst instances found in {title}')}"]
        self.lines.append(f"seeds = {to_toml(seeds)}")

    def add(self, name: str, found: Found, arguments: Mapping[str, Any], jobs: list[Job]) -> None:
        environment = jobs[0].environment
        agents = []
        notes: list[str] = []
        for job in jobs:
            label = job.agent.description.full_name
            try:
                agents.append(f"    {to_toml(job.agent.as_table() | {'label': label})},")
            except TypeError:
                agents.append(f"    # {_one_line(label)} is not built in; add it yourself")
        values = {"id": environment.findable_id, "name": f"{name}, against {found.against}"}
        try:
            for key, value in {**arguments, "wrappers": list(environment.wrappers) or None}.items():
                values |= {} if value is None else self._typed(key, value, notes)
            lines = [f"{key} = {to_toml(value)}" for key, value in values.items()]
        except TypeError as error:
            self.lines += ["", "# " + _one_line(f"{values['name']} is left out: {error}")]
            return
        if all(line.lstrip().startswith("#") for line in agents):
            agents.append('    "random",')
        comments = [f"# {_one_line(note)}" for note in (found.words, *notes)]
        self.lines += ["", *comments, "[[environments]]", *lines, "agents = [", *agents, "]"]

    def write(self) -> None:
        write_atomically(self.folder / "worst.toml", "\n".join([*self.lines, ""]).encode())

    def _typed(self, key: str, value: Any, notes: list[str]) -> dict[str, Any]:
        """The keys of a study file that stand for one argument."""
        if isinstance(value, Table):
            frame = _frame(value)
            label = frame.columns[-1]
            features = frame.dtypes[:-1].items()
            types = {name: "number" if kind.kind == "f" else "category" for name, kind in features}
            with warnings.catch_warnings():
                warnings.simplefilter("ignore")
                if Table.from_frame(frame, label, types=types).digest != value.digest:
                    notes.append("When this table is read back, some of its features differ.")
            contents = io.BytesIO()
            frame.to_parquet(contents, index=False)
            file = self._beside(contents.getvalue(), "parquet")
            return {key: file, "label": label, "types": types}
        if isinstance(value, HypothesisClass):
            with suppress(InputError):
                if type(make_class(value.name, value.n_items)) is type(value):
                    return {key: value.name, "n_items": value.n_items}
            try:
                value = value.matrix()
            except InputError as error:
                raise TypeError(error) from None
        if key == "hypotheses" and not isinstance(value, str):
            contents = io.BytesIO()
            np.savetxt(contents, np.asarray(value), "%d", ",")
            return {key: self._beside(contents.getvalue(), "csv")}
        return {key: [*map(_named, value)] if key == "wrappers" else _named(value)}

    def _beside(self, contents: bytes, suffix: str) -> str:
        name = f"worst-{hashlib.sha256(contents).hexdigest()[:12]}.{suffix}"
        write_atomically(self.folder / name, contents)
        return name


def _named(value: Any) -> Any:
    """A function or a class as module:name, if it can be imported."""
    module = getattr(value, "__module__", None)
    name = getattr(value, "__qualname__", "<>")
    if "<" in name or module == "__main__":
        return value
    return f"{module}:{name}"


def _frame(table: Table) -> Any:
    """The cells that give this table's features, with the label last."""
    cells: dict[str, Any] = {}
    for column in table.columns:
        if column.name in cells:  # it says which of a column's numbers were there
            cells[column.name] = np.where(column.values, cells[column.name], np.nan)
        elif isinstance(column, Numbers):
            cells[column.name] = column.values
        else:
            words = np.array([None if word == EMPTY else word for word in (*column.levels, EMPTY)])
            cells[column.name] = pd.Categorical(words[column.values])
    label = "label"
    while label in {name.casefold() for name in cells}:
        label += "_"
    return pd.DataFrame(cells | {label: table.labels.astype(int)})


def _one_line(text: str) -> str:
    return " ".join(plain(text).split())
