"""Policies for training across episodes."""

import copy
from typing import Any

import numpy as np
import torch
from gymnasium import spaces
from sb3_contrib.common.recurrent.policies import RecurrentMultiInputActorCriticPolicy
from stable_baselines3.common.policies import ActorCriticPolicy
from torch import nn

from setlearn_agents.rl.survivors import survivor_space
from setlearn_gym import InputError


class RecurrentPolicy(RecurrentMultiInputActorCriticPolicy):
    """sb3-contrib's `MultiInputLstmPolicy`, mended for `MultiBinary` actions.

    The original crashes on their int8 dtype. Give this class to RecurrentPPO as its policy; it
    takes the same `policy_kwargs`.
    """

    def evaluate_actions(self, obs: Any, actions: torch.Tensor, *args: Any, **kwargs: Any) -> Any:
        return super().evaluate_actions(obs, actions.float(), *args, **kwargs)


class ItemwiseNetwork(nn.Module):
    """A score for each item, from weights that all items share.

    Each layer is a convolution over an item and its two neighbours, which also sees the running
    maximum and the running sum of every channel, from the left and from the right. The maxima let
    any item reach any other, and the sums let it tell how far off that one is.

    An item's inputs are its two flags and the share of the rounds left. Most regret comes in the
    first rounds, which that share hardly tells apart, so `early` adds exp(-early × the share gone).
    """

    early = 0.0
    item_inputs = 2  # beside the clocks

    def __init__(
        self, n_items: int, tasting: bool, channels: int, layers: int, early: float = 0.0
    ) -> None:
        super().__init__()
        self.tasting = tasting
        self.early = early
        self.latent_dim_pi = 2 if tasting else n_items
        self.latent_dim_vf = channels
        widths = [self.item_inputs + (2 if early else 1)] + [channels] * (layers - 1)
        self.layers = nn.ModuleList(nn.Linear(7 * width, channels) for width in widths)
        self.score = nn.Linear(channels, 1)

    def forward(self, history: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        inputs = self._inputs(history)
        n = inputs[0].shape[1]
        time_left = history[:, -1:].expand(-1, n)
        clocks = [time_left] + [torch.exp(self.early * (time_left - 1))] * bool(self.early)
        hidden = torch.stack((*inputs, *clocks), dim=2)
        for layer in self.layers:
            padded = nn.functional.pad(hidden, (0, 0, 1, 1))
            from_left = _running(hidden)
            from_right = _running(hidden.flip(1)).flip(1)
            parts = (hidden, padded[:, :-2], padded[:, 2:], from_left, from_right)
            hidden = torch.relu(layer(torch.cat(parts, dim=2)))
        if not self.tasting:
            return self.score(hidden).squeeze(2), hidden.mean(dim=1)
        on_offer = (hidden * history[:, 2 * n : 3 * n, None]).sum(dim=1)
        return nn.functional.pad(self.score(on_offer), (1, 0)), on_offer

    def forward_actor(self, history: torch.Tensor) -> torch.Tensor:
        return self.forward(history)[0]

    def forward_critic(self, history: torch.Tensor) -> torch.Tensor:
        return self.forward(history)[1]

    def _inputs(self, history: torch.Tensor) -> list[torch.Tensor]:
        n = history.shape[1] // (3 if self.tasting else 2)
        return [history[:, :n], history[:, n : 2 * n]]


class SurvivorNetwork(ItemwiseNetwork):
    """On `Survivors.vectors`: an item's count of discards is one more input.

    The count of an undecided item on offer also adds to its score, with a weight that is learnt.
    Without that, PPO can settle on never accepting an item, and then never sees what that costs.
    """

    item_inputs = 3

    def __init__(self, *args: Any) -> None:
        super().__init__(*args)
        self.impatience = nn.Parameter(torch.ones(()))

    def forward(self, history: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        scores, on_offer = super().forward(history)
        good, bad, offer, discards = history[:, :-1].chunk(4, dim=1)
        count = (offer * (1 - good - bad) * discards).sum(dim=1, keepdim=True)
        return scores + nn.functional.pad(self.impatience * count, (1, 0)), on_offer

    def _inputs(self, history: torch.Tensor) -> list[torch.Tensor]:
        good, bad, _, discards = history[:, :-1].chunk(4, dim=1)
        return [good, bad, discards.log1p()]


def _running(hidden: torch.Tensor) -> torch.Tensor:
    sums = hidden.cumsum(dim=1) * (4 / hidden.shape[1])  # scaled to stay near the maxima
    return torch.cat((hidden.cummax(dim=1).values, sums), dim=2)


class ItemwisePolicy(ActorCriticPolicy):
    """A policy for PPO or A2C on `FeedbackHistory`, whose weights all items share.

    Each layer is a convolution over an item and its two neighbours, which also sees the running
    maximum and sum of every channel from both sides. So a trained policy plays any number of items.
    Give the class to the algorithm, and its settings in `policy_kwargs`.

    Args:
        *args: The observation space, the action space and the schedule of the learning rate, which
            the algorithm passes.
        channels: How many values each layer holds for each item.
        layers: The number of convolutions.
        early: Unless it is 0, each item also gets exp(-early × the share of the rounds gone), which
            tells the first rounds apart. `train` uses 25.
        **kwargs: Those of SB3's `ActorCriticPolicy`. `ortho_init` is always False.

    Raises:
        InputError: If the spaces are not those of `FeedbackHistory` alone, as with an apple's
            features or `HypothesisActions`.
    """

    early = 0.0

    def __init__(
        self, *args: Any, channels: int = 16, layers: int = 3, early: float = 0.0, **kwargs: Any
    ) -> None:
        self.channels = channels
        self.layers = layers
        self.early = early
        kwargs["ortho_init"] = False
        super().__init__(*args, **kwargs)

    def resized(self, n_items: int) -> "ItemwisePolicy":
        """The same policy, for another number of items. `ModelAgent` calls this by itself.

        Args:
            n_items: The number of items of the task that it is to play.

        Returns:
            A shallow copy with that task's spaces, which shares its weights with this policy.
        """
        twin = copy.copy(self)
        twin.observation_space, twin.action_space = self._spaces(n_items)
        return twin

    @property
    def _tasting(self) -> bool:
        return isinstance(self.action_space, spaces.Discrete)

    def _spaces(self, n_items: int) -> tuple[spaces.Box, spaces.Space[Any]]:
        history = spaces.Box(0, 1, ((3 if self._tasting else 2) * n_items + 1,), np.float32)
        return history, spaces.Discrete(2) if self._tasting else spaces.MultiBinary(n_items)

    def _build_mlp_extractor(self) -> None:
        n_items = max(1, self.features_dim // (3 if self._tasting else 2))
        if (self.observation_space, self.action_space) != self._spaces(n_items):
            raise InputError(
                "ItemwisePolicy needs FeedbackHistory alone: it cannot read an apple's features "
                "(data), or play HypothesisActions. Here it would observe "
                f"{self.observation_space} and play {self.action_space}"
            )
        network: Any = ItemwiseNetwork(
            n_items, self._tasting, self.channels, self.layers, self.early
        )
        self.mlp_extractor = network

    def _build(self, lr_schedule: Any) -> None:
        super()._build(lr_schedule)
        # SB3's last layer would mix the items, and so undo the sharing.
        self.action_net = nn.Identity()
        make_optimizer: Any = self.optimizer_class
        self.optimizer = make_optimizer(
            self.parameters(), lr=lr_schedule(1), **self.optimizer_kwargs
        )

    def _get_constructor_parameters(self) -> dict[str, Any]:
        return super()._get_constructor_parameters() | {
            "channels": self.channels,
            "layers": self.layers,
            "early": self.early,
        }


class SurvivorPolicy(ItemwisePolicy):
    """The policy of `train(worst=True)`. A saved model names it, and so says what it observes."""

    def _spaces(self, n_items: int) -> tuple[spaces.Box, spaces.Space[Any]]:
        return survivor_space(n_items), spaces.Discrete(2)

    def _build_mlp_extractor(self) -> None:
        network: Any = SurvivorNetwork(
            self.features_dim // 4, True, self.channels, self.layers, self.early
        )
        self.mlp_extractor = network
