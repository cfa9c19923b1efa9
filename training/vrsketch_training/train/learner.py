"""The state that training changes: the network, its running average and its optimisers."""

import copy
from typing import Any

import torch
import torch.distributed as dist
from torch import Tensor, nn
from torch.nn.parallel import DistributedDataParallel

from vrsketch.models.device import choose_precision, computing_in

from .method import Method

AVERAGED_STEPS = 300


class Learner:
    def __init__(self, method: Method, device: torch.device, epoch_steps: int) -> None:
        self.method, self.device, self.precision = method, device, choose_precision(device)
        self.step, self.epoch_steps = 0, epoch_steps
        # The mean loss of each finished epoch, and the sum so far for the present one.
        self.epoch_losses: list[float] = []
        self.loss_sum = torch.zeros((), device=device)
        torch.manual_seed(method.recipe.seed)
        self.network = method.network().to(device)
        self.average = copy.deepcopy(self.network).requires_grad_(False).eval()
        self.optimisers = method.optimisers(self.network, self.precision)
        self.rates = [optimiser.param_groups[0]["lr"] for optimiser in self.optimisers]
        self.objective = method.objective(self.network)
        if dist.is_initialized():
            self.objective = DistributedDataParallel(self.objective, gradient_as_bucket_view=True)

    def learn(self, batch: Any, steps: int) -> dict[str, Tensor]:
        """Take the next of `steps` steps, and return its losses."""
        with computing_in(self.precision, self.device):
            losses: dict[str, Tensor] = self.objective(batch.to(self.device))
        loss = torch.stack(list(losses.values())).sum()
        loss.backward()
        nn.utils.clip_grad_norm_(self.network.parameters(), 1.0)
        for optimiser, rate in zip(self.optimisers, self.rates, strict=True):
            optimiser.param_groups[0]["lr"] = rate * self.method.rate_factor(self.step, steps, self.epoch_losses)
            optimiser.step()
            optimiser.zero_grad()
        self.step += 1
        self._count(loss.detach())
        # Early on the average is short, or it would mostly remember where training began.
        share = min(1, max(1 / AVERAGED_STEPS, 25 / self.step))
        with torch.no_grad():
            for average, weight in zip(self.average.parameters(), self.network.parameters(), strict=True):
                average.lerp_(weight, share)
        return {name: loss.detach() for name, loss in losses.items()}

    def _count(self, loss: Tensor) -> None:
        self.loss_sum += loss
        if self.step % self.epoch_steps == 0:
            # All processes must see the same losses, or their schedules would part.
            if dist.is_initialized():
                dist.all_reduce(self.loss_sum)
                self.loss_sum /= dist.get_world_size()
            self.epoch_losses.append(self.loss_sum.item() / self.epoch_steps)
            self.loss_sum.zero_()

    def state(self) -> dict[str, Any]:
        return {
            "step": self.step,
            "losses": (self.epoch_losses, self.loss_sum.item()),
            "network": self.network.state_dict(),
            "average": self.average.state_dict(),
            "optimisers": [optimiser.state_dict() for optimiser in self.optimisers],
        }

    def restore(self, state: dict[str, Any]) -> None:
        self.step = state["step"]
        self.epoch_losses, loss_sum = state["losses"]
        self.loss_sum.fill_(loss_sum)
        self.network.load_state_dict(state["network"])
        self.average.load_state_dict(state["average"])
        for optimiser, stored in zip(self.optimisers, state["optimisers"], strict=True):
            optimiser.load_state_dict(stored)
