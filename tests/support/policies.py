"""Batched policies whose arithmetic is exact, so that a batch's size cannot change them."""

import os

import numpy as np


def wary(observations, bites):
    """For plain apples: the more bad labels it has seen, the less it accepts."""
    bites = (0 if bites is None else bites) + (observations["label"] == 0)
    accept = (1 + observations["item"] % 4) / 4 / 2.0**bites
    return np.stack([1 - accept, accept], axis=1), bites


def hopeful(history, state):
    """For sets under `FeedbackHistory`: the known items, and each unknown one with 1/4."""
    good, bad = np.split(history[:, :-1], 2, axis=1)
    return good + (1 - good) * (1 - bad) / 4, state


def by_flags(flat, state):
    """For apples under a wrapper that gives 0/1 flags."""
    accept = (1 + (flat == 1) @ np.arange(flat.shape[1]) % 3) / 4
    return np.stack([1 - accept, accept], axis=1), state


def hates_item_0(observations, state):
    """It raises in the episodes whose first item is 0."""
    if state is None and (observations["item"] == 0).any():
        raise RuntimeError("no item 0, please")
    return wary(observations, state)


def dies_at_item_0(observations, state):
    if state is None and (observations["item"] == 0).any():
        os._exit(3)
    return wary(observations, state)
