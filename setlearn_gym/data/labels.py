"""From a column of labels, however they are spelt, to 0 and 1."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, replace
from itertools import combinations
from typing import Any

import numpy as np

from setlearn_gym.checks import Mask, comma_list, wrong
from setlearn_gym.data.cells import heading, listing, spelling
from setlearn_gym.errors import InputError

REST = "*"  # among the negative labels, every one that is not named
_YES = {"1", "yes", "y", "true", "t"}
_NO = {"0", "-1", "no", "n", "false", "f"}


class UnnamedLabelError(InputError):
    """Its arguments are the cause and the advice, so that a caller can give other advice."""

    def __str__(self) -> str:
        return "; ".join(self.args)


def truth(cell: object) -> bool | None:
    """What a usual spelling of yes or no means; None for anything else."""
    word = spelling(cell)
    if word in _YES:
        return True
    return False if word in _NO else None


def _word(cell: object, meant: Collection[str]) -> str:
    return spelling(cell) or (heading(cell) if heading(cell) in meant else "")


def _given(labels: object, cells: Collection[object]) -> list[object]:
    """One label or several. Text with commas is several, unless a cell has that very text."""
    if labels is None:
        return []
    if isinstance(labels, Iterable) and not isinstance(labels, str):
        return list(labels)
    if isinstance(labels, str) and "," in labels and spelling(labels) not in map(spelling, cells):
        return list(comma_list(labels))
    return [labels]


@dataclass(frozen=True)
class LabelCoding:
    """The words for 1, for 0 and for no outcome. Any other word is refused.

    `zeros` may hold `REST`, and `unlabelled` holds "" if the user named the empty cell.
    """

    name: str
    ones: tuple[str, ...]
    zeros: tuple[str, ...]
    unlabelled: tuple[str, ...] = ()

    @classmethod
    def of(
        cls,
        name: str,
        column: Any,
        positive: object = None,
        negative: object = None,
        unlabelled: object = (),
        partial: bool = False,
    ) -> "LabelCoding":
        """If the column is `partial`, later rows may bring the first label of either side."""
        cells = column.dropna().unique()
        positives = _given(positive, cells)
        negatives = _given(negative, cells)
        # "-" is an empty cell, but not beside "+", nor if the user calls it a label.
        meant = {*map(heading, positives + negatives)}
        if "+" in {*map(heading, cells), *meant}:
            meant |= {"+", "-"}
        ones = {_word(label, meant) for label in positives} - {""}
        zeros = {_word(label, meant) for label in negatives} - {""}
        unknown = {_word(label, meant) for label in _given(unlabelled, cells)}
        _check_apart({"positive": ones, "negative": zeros, "unlabelled": unknown})

        found = {_word(cell, meant) for cell in cells} - {"", *unknown}
        if not (found or partial):
            but = f", but for {listing(sorted(unknown))}" if unknown - {""} else ""
            raise InputError(f"the label column {name!r} is empty{but}")
        ones, zeros = _with_usual_spellings(found, ones, zeros)

        held = f"the label column {name!r} holds {listing(sorted(found), 20)}"
        unnamed = found - ones - zeros
        if not ones and len(unnamed) == 1 and zeros & found and REST not in zeros:
            ones = unnamed
            unnamed = set()
        if not ones:
            raise InputError(f"{held}; say which one counts as 1 with --positive (positive=)")
        if unnamed and not ones & found and not ones >= _YES and not ones >= _NO:
            raise InputError(f"positive is {positive!r}, but {held}")
        if not zeros and len(unnamed) == 1:
            zeros = unnamed
        if REST in zeros and not partial and (absent := _absent(ones, found)):
            raise InputError(f"positive names {listing(absent)}, but {held}")
        coding = cls(name, tuple(sorted(ones)), tuple(sorted(zeros)), tuple(sorted(unknown)))
        coding._check_named(found)
        return coding

    def with_negative(self, negative: object) -> "LabelCoding":
        """This coding, with more words for 0."""
        labels = _given(negative, ())
        zeros = {_word(label, {*map(heading, labels)}) for label in labels} - {""}
        if not zeros:
            raise wrong("negative", negative, "one label or several")
        _check_apart(
            {"positive": {*self.ones}, "negative": zeros, "unlabelled": {*self.unlabelled}}
        )
        return replace(self, zeros=tuple(sorted({*self.zeros, *zeros})))

    def read(self, column: Any) -> tuple[Mask, Mask, str]:
        """The labels of a pandas column, which rows have one, and in words what counts as 1."""
        codes, cells = column.factorize()
        words = [_word(cell, self.ones + self.zeros) for cell in cells]
        words = ["" if word in self.unlabelled else word for word in words]
        words.append("")  # pandas gives an empty cell the code -1
        found = sorted(set(words) - {""})
        self._check_named(found)
        labels = np.array([word in self.ones for word in words])[codes]
        labelled = np.array([word != "" for word in words])[codes]
        yes = [word for word in found if word in self.ones]
        no = [word for word in found if word not in self.ones]
        return labels, labelled, f"1 is {listing(yes) or 'absent'}; 0 is {listing(no) or 'absent'}"

    def _check_named(self, words: Iterable[str]) -> None:
        """A third label, such as "declined", may be good, bad, or no outcome at all."""
        unnamed = sorted({*words} - {*self.ones, *self.zeros})
        if unnamed and REST not in self.zeros:
            raise UnnamedLabelError(
                f"the label column {self.name!r} holds {listing(unnamed, 20)}, which could be "
                "good, bad or no outcome",
                "name each with --positive, --negative or --unlabelled (positive=, negative=, "
                'unlabelled=), or give --negative "*" for every other label',
            )


def _check_apart(sides: dict[str, set[str]]) -> None:
    for first, second in combinations(sides, 2):
        both = sides[first] & sides[second]
        if both:
            raise InputError(f"{min(both)!r} is both {first} and {second}")


def _absent(ones: set[str], found: set[str]) -> list[str]:
    """The positive labels that the user named, and that no cell holds."""
    usual = next((spellings for spellings in (_YES, _NO) if ones >= spellings), set())
    return sorted(ones - found - usual)


def _with_usual_spellings(
    found: set[str], ones: set[str], zeros: set[str]
) -> tuple[set[str], set[str]]:
    """Both sides in full, if the labels that the user did not name are yes and no, or + and -."""
    for yes, no in ((_YES, _NO), ({"+"}, {"-"})):
        usual = found - (ones - yes - no) - (zeros - yes - no)
        # -1, 0 and 1 together are three classes, not two spellings of "no".
        if not usual <= yes | no or {"-1", "0"} <= usual:
            continue
        upright = bool(ones & yes or zeros & no)
        flipped = bool(ones & no or zeros & yes)
        if flipped and not upright:
            return ones | no, zeros | yes
        if not flipped and (upright or not ones) and (usual or upright or not zeros):
            return ones | yes, zeros | no
    return ones, zeros
