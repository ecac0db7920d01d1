"""A statistical model of the draws, over the features that RL sees: the control without RL."""

import numpy as np

from setlearn_agents.algorithms.sets.base import EVERY_VARIANT, WITH_RECALL, Feedback, SetAgent
from setlearn_agents.algorithms.sets.basis import Basis, known_stand_ins, stand_ins
from setlearn_agents.algorithms.sets.logistic import sigmoid
from setlearn_agents.algorithms.sets.memory import Memory, block_end, shown
from setlearn_gym.checks import Array

RIDGE = 0.3
INTERCEPT_RIDGE = 0.5
STEPS = 15  # of L-BFGS, from the last fit
UNKNOWN_ROWS = 400
CUT = -1.0


def misfit(
    fit: Array, rows: Array, kinds: Array, weights: Array, draws: int
) -> tuple[float, Array]:
    """Minus the penalised log-likelihood of `fit` = (w, ln τ), and its gradient.

    `kinds` is 1 for a known positive, 0 for a known negative and -1 for an unknown item:

        Σ_1 (ln p - τ) + Σ_0 ln(1 - p) + Σ_-1 ln(1 - p + p e^-τ) + R ln τ
    """
    w = fit[:-1]
    tau = np.exp(fit[-1])
    logits = rows @ w
    unseen = logits - tau  # the log-odds of an item that no recall draw has shown
    terms = np.where(kinds < 0, np.logaddexp(0, unseen), kinds * unseen) - np.logaddexp(0, logits)
    positive = np.where(kinds < 0, sigmoid(unseen), kinds)
    ridges = np.r_[INTERCEPT_RIDGE, np.full(len(w) - 1, RIDGE)]
    value = weights @ terms + draws * fit[-1] - ridges @ w**2 / 2
    by_weights = rows.T @ (weights * (positive - sigmoid(logits))) - ridges * w
    return -value, -np.r_[by_weights, draws - tau * weights @ positive]


class Occupancy(SetAgent):
    """Fit which items are positive, and how likely a positive is to have been drawn by now.

    This is the ecologists' occupancy model (MacKenzie et al., 2002). An item is positive with a
    logistic probability p, and a positive gets a Poisson(τ) number of the R recall draws, so an
    unknown item has the log odds logit(p) - τ. It plays the known positives, and the unknown items
    whose log odds are above -1 in the mean of two fits. One fit is on the items' features, and the
    other on Gaussian bumps around 50 random items. It ignores the hypothesis class.
    """

    feedbacks = WITH_RECALL
    refuses = EVERY_VARIANT

    def start(self) -> None:
        self.basis = Basis(self.task, self.rng)
        self.memory = Memory(self.task)
        self.fits = [np.zeros(len(part) + 1) for part in (self.basis.linear, self.basis.bumps)]
        self.round = self.next_refit = self.recall_draws = 0
        self.play = self.task.available.copy()

    def update(self, feedback: Feedback) -> None:
        self.round += 1
        self.recall_draws += feedback.recall_item is not None
        for item, label in shown(feedback):
            self.memory.note(item, label)
            self.play[item] = label
        if feedback.target_is_empty:
            self.play = self.nothing()
        elif self.round >= self.next_refit and self.recall_draws:
            self.next_refit = block_end(self.round)
            self.play = (self._log_odds() > CUT) & self.memory.unknown | self.memory.positives

    def _log_odds(self) -> Array:
        from scipy.optimize import minimize

        memory = self.memory
        basis = self.basis
        groups = [
            *known_stand_ins(memory, self.rng),
            stand_ins(memory.unknown, UNKNOWN_ROWS, self.rng),
        ]
        rows, kinds, weights = basis.sample(groups, (1, 0, -1))

        total = np.zeros(basis.size)
        for fit, part in zip(self.fits, (basis.linear, basis.bumps), strict=True):
            fit[:] = minimize(
                misfit,
                fit,
                (rows[:, part], kinds, weights, self.recall_draws),
                "L-BFGS-B",
                jac=True,
                bounds=[(None, None)] * len(part) + [(-20, 20)],
                options={"maxiter": STEPS},
            ).x
            total[part] += fit[:-1]
            total[0] -= np.exp(fit[-1])
        return basis.times(total / 2)
