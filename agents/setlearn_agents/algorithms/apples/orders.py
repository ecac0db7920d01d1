"""Hard orders of a table's rows."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from setlearn_agents.algorithms.apples.fixed import Fixed
from setlearn_agents.algorithms.apples.search_space import Block, BlockSpace, most_telling
from setlearn_agents.core.search_space import Instance, new_seed, pick
from setlearn_gym import InputError
from setlearn_gym.checks import Array
from setlearn_gym.envs import AppleGame
from setlearn_gym.hypotheses import FAMILIES
from setlearn_gym.hypotheses.names import parse_name

KINDS = ("", "good ", "bad ")


class Orders(BlockSpace):
    """A block takes the rows that are left, those of one `kind` first, sorted by a `column` or not.

    The labels stay as they are, so an instance is as realizable as the table.
    """

    revision = 1

    def __init__(self, game: AppleGame, arguments: Mapping[str, Any], realizable: bool) -> None:
        super().__init__(game, arguments, realizable)
        assert game.table
        self.table = game.table
        named = self.given.get("hypotheses", "stumps")
        if not (isinstance(named, str) and FAMILIES[parse_name(named)[0]].needs_table):
            raise InputError(
                f"a search puts a table's rows in another order, which would change what "
                f"{game.hypotheses!r} means; use stumps or boxes"
            )

    def check(self, agent: Any) -> None:
        if isinstance(getattr(agent, "unwrapped", agent), Fixed):
            raise InputError("fixed knows the rows by their places, which a search changes")

    def battery(self, rng: np.random.Generator) -> list[Instance]:
        plain = {"kind": "", "column": None, "down": False}
        good = plain | {"kind": "good "}
        bad = plain | {"kind": "bad "}
        patterns: list[list[tuple[float, Block]]] = [[(1, plain)], [(1, good)], [(1, bad)]]
        patterns += [[(share, bad), (1, then)] for share in (0.05, 0.2) for then in (plain, good)]
        patterns += [
            [((at + 1) / count, (bad, good)[at % 2]) for at in range(count)] for count in (4, 10)
        ]
        patterns += [
            [(1, plain | {"column": column, "down": down})]
            for column in rng.permutation(len(self.table.columns))[:15].tolist()
            for down in (False, True)
        ]
        column = most_telling(self.table)
        patterns += [
            [(1, kind | {"column": column, "down": down})]
            for kind in (good, bad)
            for down in (False, True)
        ]
        return [{"seed": new_seed(rng), "blocks": self.blocks(*parts)} for parts in patterns]

    def vary(self, block: Block, instance: Instance, rng: np.random.Generator) -> Block:
        if rng.random() < 0.4:
            return block | {"kind": pick([kind for kind in KINDS if kind != block["kind"]], rng)}
        if rng.random() < 0.85:
            column = int(rng.integers(len(self.table.columns)))
        else:
            column = None
        return block | {"column": column, "down": bool(rng.integers(2))}

    def changes(self, instance: Instance) -> dict[str, Any]:
        table = self.table
        rows = self._rows(instance)
        columns, spare = (
            tuple(replace(column, values=column.values[rows]) for column in part)
            for part in (table.columns, table.spare)
        )
        name = f"{table.name} in another order"
        labels = table.labels[rows]
        data = replace(table, columns=columns, labels=labels, name=name, spare=spare)
        costs = self.game.item_costs
        own = {} if costs is None else {"costs": tuple(costs[rows].T)}
        return {"data": data, "order": "file"} | own

    def _rows(self, instance: Instance) -> Array:
        left = np.random.default_rng(instance["seed"]).permutation(len(self.table))
        taken = []
        for block in instance["blocks"]:
            keys = [np.zeros(len(left))]
            if block["column"] is not None:
                values = self.table.columns[block["column"]].values[left].astype(float)
                keys.append(-values if block["down"] else values)
            if block["kind"]:
                keys.append(self.table.labels[left] != (block["kind"] == "good "))
            places = np.lexsort(keys)[: block["rounds"]]
            taken.append(left[places])
            left = np.delete(left, places)
        return np.concatenate([*taken, left])

    def words(self, block: Block, instance: Instance) -> str:
        rows = f"{block['kind']}rows first" if block["kind"] else "any rows"
        if block["column"] is None:
            return f"{rows}, at random"
        way = "falling" if block["down"] else "rising"
        return f"{rows}, by {way} {self.table.columns[block['column']].name}"
