"""The training loop, for one process or for many under torchrun."""

import math
import os
import statistics
import sys
import time
from collections import deque
from collections.abc import Iterator
from contextlib import ExitStack, closing
from dataclasses import dataclass
from itertools import islice, pairwise
from pathlib import Path
from typing import Any, TypeVar

import torch
import torch.distributed as dist
from tqdm import tqdm

from vrsketch.errors import VRSketchError
from vrsketch.models.device import choose_device
from vrsketch.models.load import FILE_IN_RUN, load_network

from ..data.open import open_shapes
from .learner import Learner
from .method import ShippedMethod
from .monitor import Monitor
from .paper_method import PaperMethod
from .run import Recipe, RunFolder
from .stream import ExampleStream, WorkersBatches, own_batches

T = TypeVar("T")
STEPS_PER_REPORT = 10
VALIDATIONS = 10
FEWEST_STEPS_BETWEEN_VALIDATIONS = 100
REPORTS_FOR_PACE = 50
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
    # Minutes after which the run is to have cooled down and ended, however many steps that makes.
    finish_in: float | None = None
    compiled: bool = False


def train_model(path: Path, recipe: Recipe, budget: Budget) -> tuple[int, int]:
    """Train, from the folder's checkpoint if it has one. Returns the step that was reached, and the run's last."""
    start = time.monotonic()
    deadline, finish = (start + 60 * (minutes or math.inf) for minutes in (budget.minutes, budget.finish_in))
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
        seed = (recipe.seed, rank, state["step"] if state else 0)
        batches = _batches(ExampleStream(method, seed), batch_size, budget, device, cleanup)
        epoch_steps = math.ceil(epoch / batch_size / int(os.environ.get("WORLD_SIZE", "1")))
        learner = Learner(method, device, epoch_steps, budget.compiled)
        if state:
            learner.restore(state)
        torch.manual_seed(hash(seed))
        monitor, steps = Monitor(path, method, learner.step) if rank == 0 else None, budget.steps
        bar = cleanup.enter_context(tqdm(total=steps, initial=learner.step, unit="step", disable=rank > 0))
        saved, done, pace = time.monotonic(), learner.step >= steps, Pace()
        while not done:
            before = learner.step
            report = _take_steps(learner, batches, steps)
            steps = bar.total = _from_first_process(min(budget.steps, pace.step_at(finish, learner.step)))
            done = _from_first_process(learner.step >= steps or time.monotonic() > deadline)
            if monitor:
                bar.set_postfix_str(f"{report['speed/samples_per_second']:.1f} samples/s", refresh=False)
                bar.update(learner.step - before)
                monitor.record(learner.step, report)
                if done or time.monotonic() - saved > budget.save_seconds:
                    folder.save(learner.state(), learner.average)
                    saved = time.monotonic()
                every = max(budget.steps // VALIDATIONS, FEWEST_STEPS_BETWEEN_VALIDATIONS)
                if done or before == 0 or learner.step // every > before // every:
                    monitor.validate(learner)
        return learner.step, steps


class Pace:
    """The speed of the latest steps."""

    def __init__(self) -> None:
        self.marks: deque[tuple[float, int]] = deque(maxlen=REPORTS_FOR_PACE)

    def step_at(self, moment: float, step: int) -> int:
        """Note that `step` is reached now, and say which will be at a later moment."""
        self.marks.append((now := time.monotonic(), step))
        # The median is not thrown by a pause to compile or to save.
        paces = [(later - earlier) / (then - since) for (since, earlier), (then, later) in pairwise(self.marks)]
        if now > moment:
            return step
        return (
            step + int(min(statistics.median(paces) * (moment - now), sys.maxsize)) if len(paces) > 2 else sys.maxsize
        )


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


def _batches(
    stream: ExampleStream, size: int, budget: Budget, device: torch.device, cleanup: ExitStack
) -> Iterator[Any]:
    """A CPU makes its own data, as it has no core to spare. A GPU is fed by all other cores."""
    on_cpu = device.type == "cpu"
    spare_cores = max((os.cpu_count() or 2) // int(os.environ.get("LOCAL_WORLD_SIZE", "1")) - 2, 1)
    workers = budget.workers if budget.workers is not None else 0 if on_cpu else spare_cores
    if not workers:
        return own_batches(stream, size, echo=stream.method.loading(on_cpu)[1])
    pinned = device.type == "cuda" and stream.method.is_replayable
    return cleanup.enter_context(closing(WorkersBatches(stream, size, workers, pinned)))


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
    if not torch.nn.utils.get_total_norm(learner.averages_and_weights[0]).isfinite():
        raise VRSketchError(f"training diverged at step {learner.step}: start another run with a lower --rate")
    seconds = time.monotonic() - start
    if isinstance(batches, WorkersBatches):
        report["data/examples_made"] = batches.made
    return {**report, "speed/samples_per_second": samples / seconds, "speed/share_waiting_for_data": waited / seconds}
