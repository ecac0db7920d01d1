"""`compare --baseline`: a column or an expression of the table's file, as an agent."""

from collections.abc import Mapping, Sequence
from typing import Any

from gymnasium.envs.registration import EnvSpec

from setlearn_agents.algorithms.apples.fixed import Fixed
from setlearn_agents.evaluation.rules import columns_in, decisions, is_column
from setlearn_agents.study.agent_spec import AgentSpec
from setlearn_agents.study.arguments import FILE_OPTIONS, Reader
from setlearn_gym import InputError, Table
from setlearn_gym.data import bundled
from setlearn_gym.data.cells import heading
from setlearn_gym.data.files import read_rows
from setlearn_gym.data.rows import only_cases


class BaselineReader(Reader):
    """It keeps each table's rows as they were typed. A column used as a rule is not a feature."""

    def __init__(self, registered: EnvSpec, rules: Sequence[str]) -> None:
        super().__init__(registered)
        self.rules = rules
        self._frames: dict[Table, Any] = {}

    def baselines(self, arguments: Mapping[str, Any]) -> list[AgentSpec]:
        """The rules as agents, for arguments that this reader has resolved."""
        if arguments.get("data") is None:
            raise InputError("--baseline reads the columns of a table; give --data too")
        table = bundled.as_table(arguments["data"])
        frame = self._frames.get(table)
        if frame is None:
            frame = read_rows(bundled.path_of(table.name), like=table.reader)
        frame = only_cases(frame, table.reader.label_place(frame))[0]
        frame = frame[table.reader.labels(frame)[1]]
        assert table.reader.label
        for rule in self.rules:
            if heading(table.reader.label.name) in columns_in(rule, frame):
                raise InputError(f"--baseline {rule!r} reads the label, which no policy knows")
        return [
            AgentSpec.of(Fixed(decisions("--baseline", rule, frame)), label=rule)
            for rule in self.rules
        ]

    def _table(self, key: str, name: str, reading: dict[str, Any]) -> Table:
        layout = {option: reading[option] for option in FILE_OPTIONS if option in reading}
        self._check_file(key, name, reading)
        frame = self._read(read_rows, name, column=reading["label"], **layout)
        others = [rule for rule in self.rules if heading(rule) != heading(reading["label"])]
        drop = [*reading.get("drop", ()), *(rule for rule in others if is_column(rule, frame))]
        table = super()._table(key, name, reading | {"drop": drop})
        self._frames[table] = frame
        return table
