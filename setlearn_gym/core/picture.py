"""Rows of flags under a title, as text or as pixels."""

from typing import Any, NamedTuple, Protocol

import numpy as np

from setlearn_gym.checks import Array, Mask

# Okabe and Ito's, for colour-blind readers.
BLACK = (40, 40, 40)
BLUE = (0, 114, 178)
GREEN = (0, 158, 115)
RED = (213, 94, 0)
_BLANK = (232, 232, 232)
_LEFT = 64
_TOP = 28
_WIDTH = 560
_PITCH = 28
_TEXT_WIDTH = 100


class Row(NamedTuple):
    label: str
    sign: str  # in text
    colour: tuple[int, int, int]
    flags: Mask


class Pictured(Protocol):
    """What a game's `scene` gives: it is told each round, and draws any sub-environment."""

    def record(self, play: Any, observation: Any) -> None: ...

    def render(self, mode: str, copy: int = 0) -> str | Array: ...


def picture(mode: str, title: str, rows: list[Row]) -> str | Array:
    return _text(title, rows) if mode == "ansi" else _pixels(title, rows)


def _columns(flags: Mask, width: int) -> Array:
    """The share of flagged items under each of `width` columns."""
    starts = np.arange(width) * len(flags) // width
    shares: Array = np.add.reduceat(flags, starts, dtype=float)
    return shares / np.maximum(1, np.diff(starts, append=len(flags)))


def _text(title: str, rows: list[Row]) -> str:
    lines = [title]
    for label, sign, _, flags in rows:
        shares = _columns(flags, min(len(flags), _TEXT_WIDTH))
        lines.append(f"{label:<7}" + "".join(sign if share else "." for share in shares))
    return "\n".join(lines)


def _pixels(title: str, rows: list[Row]) -> Array:
    from PIL import Image, ImageDraw

    image = Image.new("RGB", (_LEFT + _WIDTH + 16, _TOP + _PITCH * len(rows) + 4), "white")
    draw = ImageDraw.Draw(image)
    draw.text((8, 6), title, fill="black", font_size=13)
    for index, (label, *_) in enumerate(rows):
        draw.text((8, _TOP + _PITCH * index + 4), label, fill="black", font_size=13)

    pixels = np.array(image)
    for index, (_, _, colour, flags) in enumerate(rows):
        shares = _columns(flags, _WIDTH)[:, None]
        ink = np.where(shares > 0, 0.3 + 0.7 * shares, 0)  # one item in thousands still shows
        strip = ink * colour + (1 - ink) * _BLANK
        if 4 * len(flags) <= _WIDTH:
            strip[-(-np.arange(len(flags)) * _WIDTH // len(flags))] = 255
        top = _TOP + _PITCH * index
        pixels[top : top + _PITCH - 4, _LEFT : _LEFT + _WIDTH] = strip
    return pixels
