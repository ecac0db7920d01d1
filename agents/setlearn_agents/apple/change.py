"""A test for an abrupt change in the labels."""

import math

SURE = 0.98  # neither the model nor its rivals may be surer than this, so one outlier counts little
ODDS = 1e6  # for a calibrated model, also the least mean number of labels between false alarms


class ChangeTest:
    """Page's CUSUM, of a model against two rivals: "all are now 0" and "all are now 1"."""

    def __init__(self) -> None:
        self.evidence = [0.0, 0.0]

    def alarm(self, chance_of_one: float, label: bool) -> bool:
        model = min(SURE, max(1 - SURE, chance_of_one if label else 1 - chance_of_one))
        self.evidence[label] += math.log(SURE / model)
        self.evidence[not label] = max(0.0, self.evidence[not label] + math.log((1 - SURE) / model))
        return self.evidence[label] > math.log(ODDS)
