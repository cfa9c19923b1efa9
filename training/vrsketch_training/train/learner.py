"""The state that training changes: the network, its running average and its optimisers."""

import copy
from typing import Any

import torch
import torch.distributed as dist
from torch import Tensor, nn
from torch.nn.parallel import DistributedDataParallel

from vrsketch.models.default.migration import migrated_weights
from vrsketch.models.device import choose_precision, computing_in

from .method import Method
from .replay import ReplayedStep

AVERAGED_STEPS = 300


class Learner:
    def __init__(self, method: Method, device: torch.device, epoch_steps: int, compiled: bool = False) -> None:
        self.method, self.device, self.precision = method, device, choose_precision(device)
        self.step, self.epoch_steps = 0, epoch_steps
        # The mean loss of each finished epoch, and the sum so far for the present one.
        self.epoch_losses: list[float] = []
        self.loss_sum = torch.zeros((), device=device)
        torch.manual_seed(method.recipe.seed)
        self.network = method.network().to(device)
        self.average = copy.deepcopy(self.network).requires_grad_(False).eval()
        self.optimisers = method.optimisers(self.network, self.precision)
        self.averages_and_weights: tuple[Any, Any] = list(self.average.parameters()), list(self.network.parameters())
        self.peaks = [optimiser.param_groups[0]["lr"] for optimiser in self.optimisers]
        # Tensors, so that a recorded step sees them change.
        self.rates = [torch.zeros((), device=device) for _ in self.optimisers]
        self.objective, self.replay = method.objective(self.network), None
        if compiled:
            method.compile(self.objective)
        if dist.is_initialized():
            self.objective = DistributedDataParallel(self.objective, gradient_as_bucket_view=True)
        elif device.type == "cuda" and method.is_replayable:
            self.replay = ReplayedStep(self._step, device)

    def learn(self, batch: Any, steps: int) -> dict[str, Tensor]:
        """Take the next of `steps` steps, and return its losses."""
        factor = self.method.rate_factor(self.step, steps, self.epoch_losses)
        for optimiser, peak, rate in zip(self.optimisers, self.peaks, self.rates, strict=True):
            optimiser.param_groups[0]["lr"] = rate.fill_(peak * factor)
        losses = self.replay(batch) if self.replay else self._step(batch.to(self.device))
        self.step += 1
        self._count(torch.stack(list(losses.values())).sum())
        # Early on the average is short, or it would mostly remember where training began.
        share = min(1, max(1 / AVERAGED_STEPS, 25 / self.step))
        with torch.no_grad():
            torch._foreach_lerp_(*self.averages_and_weights, share)
        return losses

    def _step(self, batch: Any) -> dict[str, Tensor]:
        self.network.zero_grad()
        with computing_in(self.precision, self.device):
            losses: dict[str, Tensor] = self.objective(batch)
        torch.stack(list(losses.values())).sum().backward()
        nn.utils.clip_grad_norm_(self.network.parameters(), 1.0)
        for optimiser in self.optimisers:
            optimiser.step()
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
        if self.network.state_dict().keys() != state["network"].keys():
            # A run of version 1 has fewer weights. Its optimisers start afresh, which costs a few steps.
            for network, name in ((self.network, "network"), (self.average, "average")):
                network.load_state_dict(migrated_weights(state[name], network.state_dict()))
            return
        self.network.load_state_dict(state["network"])
        self.average.load_state_dict(state["average"])
        for optimiser, stored in zip(self.optimisers, state["optimisers"], strict=True):
            # The settings are those for this device, which may not be the one that saved.
            optimiser.load_state_dict(optimiser.state_dict() | {"state": stored["state"]})
