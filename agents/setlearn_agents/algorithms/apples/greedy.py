"""What a team does today: trust its model, and never explore once it has started."""

import copy
from collections.abc import Mapping
from typing import Any

import numpy as np

from setlearn_agents.algorithms.apples.base import FORGETS, TableLearner
from setlearn_agents.algorithms.apples.logistic import Belief
from setlearn_agents.algorithms.apples.rows import Rows
from setlearn_agents.core.loading import load
from setlearn_gym import InputError
from setlearn_gym.checks import Array, Mask, whole_number, wrong

_METHODS = (("learn_one", "predict_proba_one"), ("fit", "predict_proba"))


def is_classifier(model: object) -> bool:
    return any(all(hasattr(model, method) for method in pair) for pair in _METHODS)


class Greedy(TableLearner):
    """Accept where your own classifier's probability makes it pay, and explore only at the start.

    With p the predicted probability that a row is good, it accepts if p times the false-negative
    cost is at least 1 - p times the false-positive cost. It needs an environment with `data`.

    Each episode trains a fresh copy of the model on the standardised features, and seeds the copy
    if it has no seed. scikit-learn's `fit` is called whenever the labels have grown by a quarter.

    Args:
        model: A classifier with scikit-learn's `fit` and `predict_proba`, or river's `learn_one`
            and `predict_proba_one`; or a class or function that makes one, perhaps named as
            `module:function`. With None it is our Bayesian logistic regression.
        warm_up: Without a history, it accepts every row until so many labels have come, and at
            least one. With a history there is no warm-up.

    Raises:
        InputError: If `model` cannot be loaded or is no such classifier, or `warm_up` is negative.
            `reset` refuses a model that has already learnt.
    """

    revision = 1

    def __init__(self, model: Any = None, warm_up: int = 50) -> None:
        self.model = model
        self.warm_up = whole_number("warm_up", warm_up, least=0)
        self._made()

    @staticmethod
    def read_params(params: Mapping[str, Any]) -> dict[str, Any]:
        """Load a model that is given by name, so that a study's key follows the model's code.

        Args:
            params: Arguments for the constructor.

        Returns:
            The same arguments, with a `model` of the form `module:name` replaced by that object.

        Raises:
            InputError: If that object cannot be imported.
        """
        model = params.get("model")
        if isinstance(model, str):
            return {**params, "model": load("model", model)}
        return {**params}

    def start(self) -> None:
        known = Rows.of_history(self.task, "Greedy")
        self.warming = 0 if known else self.warm_up
        model = self._made()
        if model is None:
            kind: type[_Stepwise | _River | _Refitted] = _Stepwise
        elif hasattr(model, "learn_one"):
            kind = _River
        else:
            kind = _Refitted
        self.learner = kind(model, known, int(self.rng.integers(2**31)))
        self.informed = bool(known)

    def decide(self, item: int) -> bool:
        false_positive, false_negative = self.item_costs
        # `warming` is the labels that it still wants, if each round that is open brings one.
        forced = self.warming + len(self._waiting) > 0 or not self.informed
        self.warming -= 1
        self.explored.append(forced)
        if forced:
            return True
        probability = self.learner.probabilities(self.features[None])[0]
        return bool(probability * false_negative >= (1 - probability) * false_positive)

    def update(self, item: int, label: bool) -> None:
        self.informed = True
        self.learner.learn(self.features, label)

    def skip(self, item: int) -> None:
        self.warming += 1

    def probabilities(self, rows: Array) -> Array:
        return self.learner.probabilities(rows)

    def _made(self) -> Any:
        model = self.read_params({"model": self.model})["model"]
        if callable(model) and (isinstance(model, type) or not is_classifier(model)):
            model = model()
        if not (self.model is None or is_classifier(model)):
            methods = ", or ".join(map(" and ".join, _METHODS))
            raise wrong("model", model, f"a classifier with {methods}")
        return model


class _Stepwise:
    def __init__(self, model: None, known: Rows, seed: int) -> None:
        self.belief = Belief.of_history(known.features, known.labels)

    def learn(self, features: Array, label: bool) -> None:
        self.belief.update(np.append(1, features), label)

    def probabilities(self, rows: Array) -> Array:
        return self.belief.probabilities(np.insert(rows, 0, 1, axis=1))


class _River:
    def __init__(self, model: Any, known: Rows, seed: int) -> None:
        self.model = model.clone() if hasattr(model, "clone") else copy.deepcopy(model)
        sample = _named(np.ones(known.features.shape[1]))
        before = copy.deepcopy(model).predict_proba_one(sample)
        after = copy.deepcopy(self.model).predict_proba_one(sample)
        if before != after:
            raise InputError(FORGETS.format("Greedy's model"))
        if getattr(model, "seed", 0) is None and hasattr(model, "clone"):
            self.model = model.clone({"seed": seed})
        for features, label in zip(known.features, known.labels.tolist(), strict=True):
            self.learn(features, label)

    def learn(self, features: Array, label: bool) -> None:
        self.model.learn_one(_named(features), label)

    def probabilities(self, rows: Array) -> Array:
        found = (self.model.predict_proba_one(_named(row)) for row in rows)
        return np.array([each.get(True, 0.0) if each else 0.5 for each in found])


def _named(features: Array) -> dict[str, float]:
    return {f"x{index}": value for index, value in enumerate(features.tolist())}


class _Refitted:
    def __init__(self, model: Any, known: Rows, seed: int) -> None:
        if hasattr(model, "classes_"):
            raise InputError(FORGETS.format("Greedy's model"))
        self.pattern = _clone(model)
        self.known = known
        unseeded = {
            name: seed
            for name, value in getattr(model, "get_params", dict)().items()
            if name.endswith("random_state") and value is None
        }
        if unseeded:
            self.pattern.set_params(**unseeded)
        self.model = None
        self.fitted_on = 0
        self.positives = int(known.labels.sum())

    def learn(self, features: Array, label: bool) -> None:
        self.known.add(features, label)
        self.positives += label

    def probabilities(self, rows: Array) -> Array:
        count = len(self.known)
        if 0 < self.positives < count and count >= 1.25 * self.fitted_on:
            self._fit(self.known.features, self.known.labels)
        if self.model is None:  # no classifier can be fitted to one kind of label
            return np.full(len(rows), (self.positives + 1) / (count + 2))
        return np.asarray(self.model.predict_proba(rows.astype(float)))[:, 1]

    def _fit(self, features: Array, labels: Mask) -> None:
        self.model = _clone(self.pattern)
        self.fitted_on = len(labels)
        self.model.fit(features.astype(float), labels.astype(int))


def _clone(model: Any) -> Any:
    return getattr(type(model), "__sklearn_clone__", copy.deepcopy)(model)
