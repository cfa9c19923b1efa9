"""What a run shows of itself: curves, validation and pictures of samples."""

import json
from importlib.util import find_spec
from itertools import islice
from pathlib import Path

import numpy as np
import torch

from vrsketch.models.device import computing_in

from ..evaluate.pictures import contact_sheet
from ..evaluate.scores import compare, save_picture
from .learner import Learner
from .method import Method
from .stream import examples_of, mixed_pairs

# Few enough that validating takes seconds on a CPU.
VALIDATION_BATCHES = 4
BATCH_SIZE = 8
# The shapes in `samples.png`.
PICTURES = 6


class Monitor:
    """Writes `stats.jsonl` and `samples.png`, and the same for TensorBoard where that is installed."""

    def __init__(self, folder: Path, method: Method, step: int) -> None:
        self.folder, self.board = folder, None
        if find_spec("tensorboard"):
            from torch.utils.tensorboard import SummaryWriter

            self.board = SummaryWriter(str(folder / "tensorboard"), purge_step=step + 1)
        rng = np.random.default_rng(2**40)
        pairs = mixed_pairs(method.recipe, "validation", rng, 1)
        self.pictured = list(islice(pairs, PICTURES))
        examples = examples_of(method, pairs, rng, False)
        self.batches = [method.batch(list(islice(examples, BATCH_SIZE)), rng) for _ in range(VALIDATION_BATCHES)]

    def record(self, step: int, values: dict[str, float]) -> None:
        with (self.folder / "stats.jsonl").open("a") as file:
            file.write(json.dumps({"step": step, **values}) + "\n")
        if self.board:
            for name, value in values.items():
                self.board.add_scalar(name, value, step)

    def validate(self, learner: Learner) -> None:
        """Score the averaged weights, with the same examples and the same noise each time."""
        objective, device = learner.method.objective(learner.average), learner.device
        noise = torch.Generator(device).manual_seed(0)
        with torch.no_grad(), computing_in(learner.precision, device):
            losses = [objective(batch.to(device), noise) for batch in self.batches]
        means = {f"validation/{name}": sum(row[name].item() for row in losses) / len(losses) for name in losses[0]}
        self.record(learner.step, means)
        samples = [(pair, learner.method.sample(learner.average, pair, device)) for pair in self.pictured]
        sheet = contact_sheet([compare(pair.sketch, mesh, pair.field.mesh()) for pair, mesh in samples])
        save_picture(sheet, self.folder / "samples.png")
        if self.board:
            self.board.add_image("samples", np.asarray(sheet), learner.step, dataformats="HWC")
            self.board.flush()
