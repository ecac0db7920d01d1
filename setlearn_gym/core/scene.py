"""A picture of the target, the play and the feedback so far, as text or as pixels."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from setlearn_gym.checks import Array, Mask, choice, wrong
from setlearn_gym.core.evidence import Evidence
from setlearn_gym.task import ItemTask

RENDER_MODES = ["rgb_array", "ansi"]

# Each row's label, its sign in text and its colour (Okabe and Ito's, for colour-blind readers).
_ROWS = (
    ("target", "#", (40, 40, 40)),
    ("play", "#", (0, 114, 178)),
    ("seen 1", "+", (0, 158, 115)),
    ("seen 0", "-", (213, 94, 0)),
)
_BLANK = (232, 232, 232)
_LEFT, _TOP, _WIDTH, _PITCH = 64, 28, 560, 28
_TEXT_WIDTH = 100


def check_render_mode(mode: str | None, metadata: Mapping[str, Any]) -> str | None:
    if mode is not None and not metadata["render_modes"]:
        raise wrong("render_mode", mode, "None, since this environment has no picture")
    return None if mode is None else choice("render_mode", mode, metadata["render_modes"])


class Scene:
    """One episode of each copy. If items are offered, `play` has the last action on each."""

    def __init__(
        self, task: ItemTask, targets: Mask, observation: Mapping[str, Any], available: Any = True
    ) -> None:
        self.task, self.targets, self.available = task, targets, available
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
        return _text(title, rows) if mode == "ansi" else _pixels(title, rows)


def _columns(flags: Mask, width: int) -> Array:
    """The share of flagged items under each of `width` columns."""
    starts = np.arange(width) * len(flags) // width
    shares: Array = np.add.reduceat(flags, starts, dtype=float)
    return shares / np.maximum(1, np.diff(starts, append=len(flags)))


def _text(title: str, rows: list[Mask]) -> str:
    lines = [title]
    for (label, sign, _), flags in zip(_ROWS, rows, strict=True):
        shares = _columns(flags, min(len(flags), _TEXT_WIDTH))
        lines.append(f"{label:<7}" + "".join(sign if share else "." for share in shares))
    return "\n".join(lines)


def _pixels(title: str, rows: list[Mask]) -> Array:
    from PIL import Image, ImageDraw

    image = Image.new("RGB", (_LEFT + _WIDTH + 16, _TOP + _PITCH * len(rows) + 4), "white")
    draw = ImageDraw.Draw(image)
    draw.text((8, 6), title, fill="black", font_size=13)
    for index, (label, _, _) in enumerate(_ROWS):
        draw.text((8, _TOP + _PITCH * index + 4), label, fill="black", font_size=13)

    pixels = np.array(image)
    for index, ((_, _, colour), flags) in enumerate(zip(_ROWS, rows, strict=True)):
        shares = _columns(flags, _WIDTH)[:, None]
        ink = np.where(shares > 0, 0.3 + 0.7 * shares, 0)  # one item in thousands still shows
        strip = ink * colour + (1 - ink) * _BLANK
        if 4 * len(flags) <= _WIDTH:
            strip[-(-np.arange(len(flags)) * _WIDTH // len(flags))] = 255
        top = _TOP + _PITCH * index
        pixels[top : top + _PITCH - 4, _LEFT : _LEFT + _WIDTH] = strip
    return pixels
