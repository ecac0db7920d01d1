"""The interface of a full-information learner."""

from abc import ABC, abstractmethod

from setlearn_agents.core.params import Parameterized
from setlearn_gym import HypothesisClass


class Learner(Parameterized, ABC):
    """The base class of deterministic online classifiers that learn with full information.

    `Conversion`, `SOAReduction` and `FullInformation` turn one into an agent. A subclass writes
    `reset`, `predict` and `update`. In `reset` it sets the attributes below, which are its mistake
    bounds on a realizable stream, or leaves them None if they are unknown.

    Attributes:
        max_mistakes: The most mistakes of either kind, M.
        max_false_positives: The most items with the label 0 for which it predicts 1, M+.
        max_false_negatives: The most items with the label 1 for which it predicts 0, M-.
            `Conversion` needs this one, to set its probability of exploring.
    """

    max_mistakes: int | None = None
    max_false_positives: int | None = None
    max_false_negatives: int | None = None

    @abstractmethod
    def reset(self, hypotheses: HypothesisClass, horizon: int) -> None:
        """Forget everything and get ready for a new stream.

        Args:
            hypotheses: The hypothesis class, of which one hypothesis is assumed to give the labels.
            horizon: The number of rounds, T.

        Raises:
            LimitError: If the class is too large for the learner.
        """

    @abstractmethod
    def predict(self, item: int) -> bool:
        """Predict an item's label. This must change nothing, since a caller may ask of any item.

        Args:
            item: The item's number, from 0.

        Returns:
            True for the label 1.
        """

    @abstractmethod
    def update(self, item: int, label: bool) -> None:
        """Learn an item's true label.

        Args:
            item: The item's number, from 0. It need not be the last one that was predicted.
            label: True for the label 1.
        """

    def rules_out(self, item: int) -> bool:
        """Say whether an item's label is certainly 0, so that exploring it would teach nothing.

        Args:
            item: The item's number, from 0.

        Returns:
            True only if the labels so far prove it. By default, always False.
        """
        return False
