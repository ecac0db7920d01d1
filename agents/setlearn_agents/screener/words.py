"""The user's own words for the two outcomes. In fraud review, the good case is the fraud."""

from typing import NamedTuple

from setlearn_gym.data.cells import heading
from setlearn_gym.data.labels import REST, LabelCoding, truth

_NEUTRAL = {"status", "outcome", "result", "label", "class", "target", "y"}


class Words(NamedTuple):
    """`column` names a column that is 1 for a good outcome, so that it cannot mean the opposite."""

    good: str
    bad: str
    column: str

    @classmethod
    def of(cls, label: LabelCoding) -> "Words":
        """
        >>> Words.of(LabelCoding("status", ("repaid",), ("default",)))
        Words(good='repaid', bad='default', column='status')
        >>> Words.of(LabelCoding("default", ("0", "no"), ("1", "yes")))
        Words(good='default=no', bad='default=yes', column='default=no')
        """
        good = _in_words(label.ones)
        if label.zeros and REST not in label.zeros:
            bad = _in_words(label.zeros)
        else:
            bad = f"not {good}"
        name = heading(label.name)
        plain = good == "yes" or (good != "no" and name in {*_NEUTRAL, *label.ones})
        column = label.name if plain else f"{label.name}={good}"
        if good in ("yes", "no") or not good[0].isalpha():
            return cls(f"{label.name}={good}", f"{label.name}={bad}", column)
        return cls(good, bad, column)


def _in_words(words: tuple[str, ...]) -> str:
    """A coding holds every spelling of yes, or of no, if it holds one."""
    meanings: dict[bool | None, str] = {True: "yes", False: "no"}
    if len(words) > 1:
        words = tuple(meanings.get(truth(word), word) for word in words)
    return " or ".join(dict.fromkeys(words))
