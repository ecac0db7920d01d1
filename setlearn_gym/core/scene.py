"""A picture of the target, the play and the feedback so far, as text or as pixels."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from setlearn_gym.checks import Array, Mask, choice, wrong
from setlearn_gym.core.evidence import Evidence
from setlearn_gym.core.picture import BLACK, BLUE, GREEN, RED, Row, picture
from setlearn_gym.task import ItemTask

RENDER_MODES = ["rgb_array", "ansi"]


def check_render_mode(mode: str | None, metadata: Mapping[str, Any]) -> str | None:
    if mode is not None and not metadata["render_modes"]:
        raise wrong("render_mode", mode, "None, since this environment has no picture")
    if mode is None:
        return None
    return choice("render_mode", mode, metadata["render_modes"])


class Scene:
    """The episode of each sub-environment. If items are offered, `play` has their last actions."""

    def __init__(
        self, task: ItemTask, targets: Mask, observation: Mapping[str, Any], available: Any = True
    ) -> None:
        self.task = task
        self.targets = targets
        self.available = available
        self.play = np.zeros_like(targets)
        self.evidence = Evidence(task, len(targets))
        self._see(observation)

    def record(self, play: Any, observation: Mapping[str, Any]) -> None:
        if self.task.offers_items:
            self.play[np.arange(len(self.play)), self._item] = play
        else:
            self.play[:] = np.logical_and(play, self.available)
        self._see(observation)

    def _see(self, observation: Mapping[str, Any]) -> None:
        self.evidence.observe(observation)
        self._item: Any = np.array(observation.get("item", 0))

    def render(self, mode: str, copy: int = 0) -> str | Array:
        rows = [
            flags[copy]
            for flags in (self.targets, self.play, self.evidence.positive, self.evidence.negative)
        ]
        title = f"round {self.evidence.round} of {self.task.horizon}, {self.task.n_items:,} items"
        if self.task.offers_items:
            title += f", item {self._item.ravel()[copy]} on offer"
        return picture(mode, title, item_rows(*rows))


def item_rows(target: Mask, play: Mask, positive: Mask, negative: Mask) -> list[Row]:
    return [
        Row("target", "#", BLACK, target),
        Row("play", "#", BLUE, play),
        Row("seen 1", "+", GREEN, positive),
        Row("seen 0", "-", RED, negative),
    ]
