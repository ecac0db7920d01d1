"""A problem of your own: a seller posts a price, and learns only whether the buyer took it.

setlearn compare own_problem:PostedPrice-v0 --set n_prices=8 --agents random,own_problem:UCB
"""

from dataclasses import dataclass

import gymnasium as gym
import numpy as np

from setlearn_agents import Agent, compare
from setlearn_gym.checks import whole_number
from setlearn_gym.core import Comparators, Game, SingleEnv, Task


@dataclass(frozen=True, eq=False)
class PriceTask(Task):  # all that the seller may know
    problem = "PostedPrice-v0"
    prices: np.ndarray
    horizon: int

    def action_space(self):
        return gym.spaces.Discrete(len(self.prices))

    def observation_space(self):
        return gym.spaces.Dict({"sold": gym.spaces.Discrete(2)})


class PriceGame(Game):  # the rules; a round's loss is 1 less its revenue
    comparator_phrase = "the best fixed price in hindsight"

    def __init__(self, n_prices, horizon):
        prices = np.arange(1, whole_number("n_prices", n_prices) + 1) / n_prices
        self.task = PriceTask(prices, whole_number("horizon", horizon))

    def draw(self, rng, copies):  # what each round's buyer would pay
        return rng.beta(rng.uniform(1, 5, copies), 2, (self.task.horizon, copies))

    def loss(self, info):
        return 1 - info["revenue"]

    def first_rounds(self, values, rounds):  # optional, for TimeLimit
        return values[:rounds]

    def comparators(self, values):
        totals = [price * (values >= price).sum(axis=0) for price in self.task.prices]
        best = self.task.prices[np.argmax(totals, axis=0)]
        losses = 1 - best * (values >= best)
        return Comparators(best, losses.sum(axis=0), losses)


class PostedPriceEnv(SingleEnv):
    def __init__(self, n_prices: int = 10, horizon: int = 200):
        super().__init__(PriceGame(n_prices, horizon))

    def begin(self):
        return {"sold": 0}

    def play(self, action):
        price = self.task.prices[action]
        sold = int(self.truth[self.round, 0] >= price)
        return {"sold": sold}, float(price * sold), {"revenue": price * sold}


gym.register("PostedPrice-v0", entry_point=PostedPriceEnv)


class UCB(Agent):  # post the price whose revenue could plausibly be the highest
    problems = ("PostedPrice-v0",)

    def start(self):
        self.offers, self.sales = np.ones((2, len(self.task.prices)))

    def act(self, observation):
        hope = self.sales / self.offers + np.sqrt(np.log(self.task.horizon) / (8 * self.offers))
        self.choice = int(np.argmax(self.task.prices * np.minimum(hope, 1)))
        return self.choice

    def learn(self, observation, reward):
        self.offers[self.choice] += 1
        self.sales[self.choice] += observation["sold"]


if __name__ == "__main__":
    print(compare("PostedPrice-v0", [UCB, "random"], seeds=5, n_prices=8, horizon=1000))
