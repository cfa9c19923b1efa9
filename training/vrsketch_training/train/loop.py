"""The training loop, for one process or for many under torchrun."""

import math
import os
import time
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any, TypeVar

import torch
import torch.distributed as dist
from torch.utils.data import DataLoader
from tqdm import tqdm

from vrsketch.errors import VRSketchError
from vrsketch.models.device import choose_device
from vrsketch.models.load import FILE_IN_RUN, load_network, save_network

from ..data.open import open_shapes
from .learner import Learner
from .method import Method, ShippedMethod
from .monitor import Monitor
from .paper_method import PaperMethod
from .run import Recipe, RunFolder
from .stream import BatchStream

T = TypeVar("T")
STEPS_PER_REPORT = 10
VALIDATIONS, FEWEST_STEPS_BETWEEN_VALIDATIONS = 10, 100
# Procedural shapes never repeat, so their epoch is as long as the paper's.
PROCEDURAL_EPOCH = 20_838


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
    method = (ShippedMethod if recipe.preset == "default" else PaperMethod)(recipe)
    epoch = len(open_shapes(Path(recipe.data)).names("train")) if recipe.data else PROCEDURAL_EPOCH
    folder, rank = RunFolder(path), int(os.environ.get("RANK", "0"))
    with ExitStack() as cleanup:
        device = _join_processes(choose_device(budget.device), cleanup)
        batch_size = budget.batch_size or method.loading(device.type == "cpu")[0]
        if rank == 0:
            folder.claim(recipe)
            cleanup.callback(folder.release)
        # Only the first process needs to see the folder, so machines need no shared disk.
        state, method.resumed = _from_first_process(_stored(folder) if rank == 0 else (None, None))
        learner = Learner(method, device, math.ceil(epoch / batch_size / int(os.environ.get("WORLD_SIZE", "1"))))
        if state:
            learner.restore(state)
        torch.manual_seed(hash((recipe.seed, rank, learner.step)))
        batches = _batches(method, batch_size, budget, device, (recipe.seed, rank, learner.step))
        monitor = Monitor(path, method, learner.step) if rank == 0 else None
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
                every = max(budget.steps // VALIDATIONS, FEWEST_STEPS_BETWEEN_VALIDATIONS)
                if done or before == 0 or learner.step // every > before // every:
                    monitor.validate(learner)
        return learner.step


def _stored(folder: RunFolder) -> tuple[dict[str, Any] | None, Any]:
    """The checkpoint and its architecture, which holds whatever the run's size or first model has since become."""
    state, model = folder.load(), folder.path / FILE_IN_RUN
    return state, load_network(model).architecture if state and model.exists() else None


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


def _batches(method: Method, size: int, budget: Budget, device: torch.device, seed: tuple[int, ...]) -> Iterator[Any]:
    """A CPU makes its own data, as it has no core to spare. A GPU is fed by all other cores, and reuses more."""
    on_cpu = device.type == "cpu"
    spare_cores = max((os.cpu_count() or 2) // int(os.environ.get("LOCAL_WORLD_SIZE", "1")) - 1, 1)
    workers = budget.workers if budget.workers is not None else 0 if on_cpu else spare_cores
    stream = BatchStream(method, seed, size, echo=method.loading(on_cpu)[1])
    return iter(DataLoader(stream, batch_size=None, num_workers=workers))


def _take_steps(learner: Learner, batches: Iterator[Any], steps: int) -> dict[str, float]:
    """Take the steps up to the next report, and make that report."""
    start = ready = time.monotonic()
    waited, samples, losses = 0.0, 0, []
    for batch in islice(batches, min(STEPS_PER_REPORT, steps - learner.step)):
        waited += time.monotonic() - ready
        losses.append(learner.learn(batch, steps))
        samples += len(batch) * int(os.environ.get("WORLD_SIZE", "1"))
        ready = time.monotonic()
    report = {f"loss/{name}": torch.stack([row[name] for row in losses]).mean().item() for name in losses[0]}
    if not all(weight.isfinite().all() for weight in learner.average.parameters()):
        raise VRSketchError(f"training diverged at step {learner.step}: start another run with a lower --rate")
    seconds = time.monotonic() - start
    return {**report, "speed/samples_per_second": samples / seconds, "speed/share_waiting_for_data": waited / seconds}
