"""The training loop, for one process or for many under torchrun."""

import copy
import os
import time
from collections import Counter
from dataclasses import dataclass, replace
from pathlib import Path

import torch
import torch.distributed as dist
from torch.nn.parallel import DistributedDataParallel
from torch.utils.data import DataLoader

from vrsketch.hardware import choose_device, choose_precision, computing_in
from vrsketch.model.network import Architecture, Network
from vrsketch.model.weights import DEFAULT_MODEL, FILE_IN_RUN, load_network, save_network

from .objective import Objective
from .optimiser import make_optimisers
from .run import Recipe, RunFolder
from .stream import BatchStream

SIZES = {
    "tiny": Architecture(32, 1, (16, 32, 32), 0, 8, 8),
    "default": Architecture(),
    "large": Architecture(128, 3, (64, 128, 192), 2, 24, 32),
}
WARM_UP = 60
COOL_DOWN = 0.5
SECONDS_BETWEEN_SAVES = 120


@dataclass(frozen=True)
class Budget:
    steps: int
    minutes: float | None = None
    batch_size: int = 6
    device: str = "auto"
    workers: int = 0


def rate_factor(step: int, steps: int) -> float:
    return min((step + 1) / min(WARM_UP, steps), 1, 0.02 + (1 - step / steps) / COOL_DOWN)


def train(path: Path, recipe: Recipe, budget: Budget) -> None:
    device = choose_device(budget.device)
    rank = int(os.environ.get("RANK", 0))
    if "RANK" in os.environ:
        dist.init_process_group("nccl" if device.type == "cuda" else "gloo")
    folder = RunFolder(path)
    if rank == 0:
        folder.claim(recipe)
    precision = choose_precision(device)
    torch.manual_seed(recipe.seed)
    network = Network(SIZES[recipe.size]).to(device)
    average = copy.deepcopy(network).requires_grad_(False)
    optimisers = make_optimisers(network, recipe.rate, precision)
    rates = [o.param_groups[0]["lr"] for o in optimisers]
    step = 0
    if state := folder.load():
        step = state["step"]
        network.load_state_dict(state["network"])
        average.load_state_dict(state["average"])
        for o, s in zip(optimisers, state["optimisers"]):
            o.load_state_dict(s)
    objective = Objective(network)
    if dist.is_initialized():
        objective = DistributedDataParallel(objective, gradient_as_bucket_view=True)
    torch.manual_seed(hash((recipe.seed, rank, step)))
    stream = BatchStream((recipe.seed, rank, step), budget.batch_size, 1.5)
    saved = last = time.monotonic()
    sums = Counter()
    for batch in stream:
        for o, r in zip(optimisers, rates):
            o.param_groups[0]["lr"] = r * rate_factor(step, budget.steps)
        with computing_in(precision, device):
            losses = objective(batch.to(device))
        sum(losses.values()).backward()
        torch.nn.utils.clip_grad_norm_(network.parameters(), 1.0, error_if_nonfinite=True)
        for o in optimisers:
            o.step()
            o.zero_grad()
        step += 1
        with torch.no_grad():
            torch._foreach_lerp_(list(average.parameters()), list(network.parameters()), max(1 / 300, min(1, 25 / step)))
        sums.update({k: v.item() for k, v in losses.items()})
        if step % 50 == 0 and rank == 0:
            print(step, {k: round(v / 50, 4) for k, v in sums.items()}, round((time.monotonic() - last) / 50, 3), time.strftime("%X"), flush=True)
            sums.clear()
            last = time.monotonic()
        if rank == 0 and (step % 100 == 0 or step >= budget.steps):
            folder.save({"step": step, "network": network.state_dict(), "average": average.state_dict(), "optimisers": [o.state_dict() for o in optimisers]})
            save_network(average, path / FILE_IN_RUN)
        if step >= budget.steps:
            break
