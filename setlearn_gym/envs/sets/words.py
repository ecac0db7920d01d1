"""Sets of up to 64 items as machine words, one for each sub-environment."""

import numpy as np

from setlearn_gym.checks import Array, Mask

MAX_BITS = 64
_BYTES = np.unpackbits(np.arange(256, dtype=np.uint8)[:, None], axis=1, bitorder="little")
_PLACES = np.argsort(1 - _BYTES, kind="stable").astype(np.uint8).ravel()  # of a byte's k-th one


def packed(masks: Mask) -> Array:
    """Each row as unsigned words, in which item i is bit i."""
    copies, n = masks.shape
    width = min(MAX_BITS, max(16, 1 << (n - 1).bit_length()))
    if n % width:
        masks, rows = np.zeros((copies, n + -n % width), dtype=bool), masks
        masks[:, :n] = rows
    # Packing one flat array is many times faster than packing row by row.
    return np.packbits(masks.ravel(), bitorder="little").view(f"<u{width // 8}").reshape(copies, -1)


def select(words: Array, ranks: Array) -> Array:
    """The place of each word's one of that rank, counted from 0.

    >>> select(np.uint16([0b1000_0010_0000_0101] * 4), np.uint16([0, 1, 2, 3])).tolist()
    [0, 2, 9, 15]
    """
    ones = 256**words.itemsize // 255  # a 1 in every byte
    # Multiplying by `ones` leaves in each byte the sum of itself and of all below it.
    running = np.bitwise_count(words.view(np.uint8)).view(words.dtype) * ones
    passed = running.view(np.uint8) <= (ranks * ones).view(np.uint8)
    shift = 8 * np.bitwise_count(passed.view(words.dtype))
    wide = shift.astype(words.dtype)
    entries = 8 * (words >> wide & 255) + ranks - (running << 8 >> wide & 255)
    places: Array = shift + _PLACES.take(entries)
    return places


class Words:
    """`Sets` for few items."""

    def __init__(self, words: Array, n_items: int) -> None:
        self.words = words
        self.n_items = n_items
        self.sizes = np.bitwise_count(words)

    def draw(self, rolls: Array, other: "Words") -> tuple[Array, Array]:
        ranks = (rolls * self.sizes).astype(np.int32).astype(self.words.dtype)
        places = select(self.words, ranks)
        empty = self.sizes == 0
        items = np.minimum(places, self.n_items)  # an empty word has no place
        return items, (other.words >> places).astype(np.uint8) & 1 | empty

    def overlap(self, other: "Words") -> Array:
        return np.bitwise_count(self.words & other.words)

    def or_else(self, other: "Words", where: Mask) -> "Words":
        """These sets `where` it is true, and the other's elsewhere."""
        return Words(other.words ^ (self.words ^ other.words) * where, self.n_items)

    def __and__(self, other: "Words") -> "Words":
        return Words(self.words & other.words, self.n_items)
