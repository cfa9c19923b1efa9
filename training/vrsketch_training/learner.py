"""The state that training changes: the network, its running average and its optimisers."""

import copy
from dataclasses import replace
from typing import Any

import torch
import torch.distributed as dist
from torch import Tensor, nn
from torch.nn.parallel import DistributedDataParallel

from vrsketch.hardware import choose_precision, computing_in
from vrsketch.model.network import Architecture, Network
from vrsketch.model.weights import find_model, load_network

from .examples import Batch
from .objective import Objective
from .optimiser import make_optimisers
from .run import Recipe

SIZES = {
    "tiny": Architecture(32, 1, (16, 32, 32), 0, 8, 8),
    "default": Architecture(),
    "large": Architecture(96, 3, (64, 112, 192), 2, 24, 32),
}
WARM_UP_STEPS = 60
COOL_DOWN_SHARE = 0.85
AVERAGED_STEPS = 300


def rate_factor(step: int, steps: int) -> float:
    """Rise, hold, and fall to nearly nothing at the last step."""
    return min((step + 1) / min(WARM_UP_STEPS, steps / 10), 1, 0.02 + (1 - step / steps) / COOL_DOWN_SHARE)


def initial_network(recipe: Recipe) -> Network:
    torch.manual_seed(recipe.seed)
    start = load_network(find_model(recipe.init)) if recipe.init else Network(SIZES[recipe.size])
    network = Network(replace(start.architecture, sketch_as=recipe.sketch_as))
    network.load_state_dict(start.state_dict())
    return network


class Learner:
    def __init__(self, recipe: Recipe, device: torch.device) -> None:
        self.step, self.device, self.precision = 0, device, choose_precision(device)
        self.network = initial_network(recipe).to(device)
        self.average = copy.deepcopy(self.network).requires_grad_(False)
        self.optimisers = make_optimisers(self.network, recipe.rate, self.precision)
        self.rates = [optimiser.param_groups[0]["lr"] for optimiser in self.optimisers]
        self.objective: nn.Module = Objective(self.network)
        if dist.is_initialized():
            self.objective = DistributedDataParallel(self.objective, gradient_as_bucket_view=True)

    def learn(self, batch: Batch, steps: int) -> dict[str, Tensor]:
        """Take the next of `steps` steps, and return its losses."""
        with computing_in(self.precision, self.device):
            losses: dict[str, Tensor] = self.objective(batch.to(self.device))
        torch.stack(list(losses.values())).sum().backward()
        nn.utils.clip_grad_norm_(self.network.parameters(), 1.0)
        for optimiser, rate in zip(self.optimisers, self.rates, strict=True):
            optimiser.param_groups[0]["lr"] = rate * rate_factor(self.step, steps)
            optimiser.step()
            optimiser.zero_grad()
        self.step += 1
        # Early on the average is short, or it would mostly remember where training began.
        share = min(1, max(1 / AVERAGED_STEPS, 25 / self.step))
        with torch.no_grad():
            for average, weight in zip(self.average.parameters(), self.network.parameters(), strict=True):
                average.lerp_(weight, share)
        return {name: loss.detach() for name, loss in losses.items()}

    def state(self) -> dict[str, Any]:
        return {
            "step": self.step,
            "network": self.network.state_dict(),
            "average": self.average.state_dict(),
            "optimisers": [optimiser.state_dict() for optimiser in self.optimisers],
        }

    def restore(self, state: dict[str, Any]) -> None:
        self.step = state["step"]
        self.network.load_state_dict(state["network"])
        self.average.load_state_dict(state["average"])
        for optimiser, stored in zip(self.optimisers, state["optimisers"], strict=True):
            optimiser.load_state_dict(stored)
