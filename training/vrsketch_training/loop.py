"""The training loop, for one process or for many under torchrun."""

import math
import os
import time
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import TypeVar

import torch
import torch.distributed as dist
from torch.utils.data import DataLoader
from tqdm import tqdm

from vrsketch.errors import VRSketchError
from vrsketch.hardware import choose_device
from vrsketch.model.weights import FILE_IN_RUN, save_network

from .dataset import DataSet
from .examples import Batch
from .learner import Learner
from .monitor import Monitor
from .run import Recipe, RunFolder
from .stream import BatchStream

T = TypeVar("T")
STEPS_PER_REPORT = 10
VALIDATIONS = 10


@dataclass(frozen=True)
class Budget:
    """`batch_size` and `workers` are for each process. None chooses by the device."""

    steps: int
    minutes: float | None = None
    batch_size: int | None = None
    workers: int | None = None
    device: str = "auto"
    save_seconds: float = 60


def train_model(path: Path, recipe: Recipe, budget: Budget) -> int:
    """Train until the last step or the time limit, from the folder's checkpoint if it has one. Returns the step."""
    deadline = time.monotonic() + 60 * (budget.minutes or math.inf)
    if recipe.data:
        DataSet(Path(recipe.data)).names()
    folder, rank = RunFolder(path), int(os.environ.get("RANK", "0"))
    with ExitStack() as cleanup:
        device = _join_processes(choose_device(budget.device), cleanup)
        learner = Learner(recipe, device)
        if rank == 0:
            folder.claim(recipe)
            cleanup.callback(folder.release)
        # Only the first process needs to see the folder, so machines need no shared disk.
        if state := _from_first_process(folder.load() if rank == 0 else None):
            learner.restore(state)
        torch.manual_seed(hash((recipe.seed, rank, learner.step)))
        batches = _batches(recipe, budget, device, (recipe.seed, rank, learner.step))
        monitor = Monitor(path, recipe, learner.step) if rank == 0 else None
        bar = cleanup.enter_context(tqdm(total=budget.steps, initial=learner.step, unit="step", disable=rank > 0))
        saved, done = time.monotonic(), learner.step >= budget.steps
        while not done:
            before = learner.step
            report = _take_steps(learner, batches, budget.steps)
            done = _from_first_process(learner.step >= budget.steps or time.monotonic() > deadline)
            if monitor:
                bar.set_postfix_str(f"{report['speed/samples_per_second']:.1f} samples/s", refresh=False)
                bar.update(learner.step - before)
                monitor.record(learner.step, report)
                if done or time.monotonic() - saved > budget.save_seconds:
                    # The model first: a checkpoint at the last step then always has its model beside it.
                    save_network(learner.average, path / FILE_IN_RUN)
                    folder.save(learner.state())
                    saved = time.monotonic()
                if done or learner.step * VALIDATIONS // budget.steps > before * VALIDATIONS // budget.steps:
                    monitor.validate(learner)
        return learner.step


def _join_processes(device: torch.device, cleanup: ExitStack) -> torch.device:
    if "RANK" not in os.environ:
        return device
    if device.type == "cuda":
        device = torch.device("cuda", int(os.environ["LOCAL_RANK"]))
        torch.cuda.set_device(device)
    dist.init_process_group("nccl" if device.type == "cuda" else "gloo")
    cleanup.callback(dist.destroy_process_group)
    return device


def _from_first_process(value: T) -> T:
    values = [value]
    if dist.is_initialized():
        dist.broadcast_object_list(values)
    return values[0]


def _batches(recipe: Recipe, budget: Budget, device: torch.device, seed: tuple[int, ...]) -> Iterator[Batch]:
    """A CPU makes its own data, as it has no core to spare. A GPU is fed by all other cores, and reuses more."""
    on_cpu = device.type == "cpu"
    spare_cores = max((os.cpu_count() or 2) // int(os.environ.get("LOCAL_WORLD_SIZE", "1")) - 1, 1)
    workers = budget.workers if budget.workers is not None else 0 if on_cpu else spare_cores
    stream = BatchStream(recipe, seed, budget.batch_size or (6 if on_cpu else 48), echo=1.5 if on_cpu else 4)
    return iter(DataLoader(stream, batch_size=None, num_workers=workers))


def _take_steps(learner: Learner, batches: Iterator[Batch], steps: int) -> dict[str, float]:
    """Take the steps up to the next report, and make that report."""
    start = ready = time.monotonic()
    waited, samples, losses = 0.0, 0, []
    for batch in islice(batches, min(STEPS_PER_REPORT, steps - learner.step)):
        waited += time.monotonic() - ready
        losses.append(learner.learn(batch, steps))
        samples += len(batch.coarse) * int(os.environ.get("WORLD_SIZE", "1"))
        ready = time.monotonic()
    report = {f"loss/{name}": torch.stack([row[name] for row in losses]).mean().item() for name in losses[0]}
    if not all(weight.isfinite().all() for weight in learner.average.parameters()):
        raise VRSketchError(f"training diverged at step {learner.step}: start another run with a lower --rate")
    seconds = time.monotonic() - start
    return {**report, "speed/samples_per_second": samples / seconds, "speed/share_waiting_for_data": waited / seconds}
