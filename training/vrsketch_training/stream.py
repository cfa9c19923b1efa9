"""An endless, seeded stream of batches."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import torch
from torch.utils.data import IterableDataset, get_worker_info

from vrsketch.sketch import Sketch

from .examples import Batch, Example, make_example
from .field import Field
from .procedural.dice import Dice
from .procedural.drawing import Draughtsman
from .procedural.shapes import random_shape

SKETCHES_PER_SHAPE = 3
POOL_SIZE = 1500


def procedural_pairs(rng: np.random.Generator, sketches: int = SKETCHES_PER_SHAPE) -> Iterator[tuple[Field, Sketch]]:
    dice = Dice(int(rng.integers(2**62)))
    while True:
        shape = random_shape(dice)
        draughtsman = Draughtsman(shape, rng)
        for _ in range(sketches):
            yield shape.field, draughtsman.draw()


@dataclass
class BatchStream(IterableDataset[Batch]):
    """Each example is used about `echo` times, mirrored and with other boxes, as making one costs as much as a step."""

    seed: tuple[int, ...]
    batch_size: int
    echo: float
    boxes: int = 2

    def __iter__(self) -> Iterator[Batch]:
        worker = get_worker_info()
        if worker:
            torch.set_num_threads(1)
        rng = np.random.default_rng([*self.seed, worker.id if worker else 0])
        examples = (make_example(field, sketch, rng) for field, sketch in procedural_pairs(rng))
        pool: list[tuple[Example, int]] = []
        while True:
            batch = []
            for _ in range(self.batch_size):
                # The pool grows by one for each sample taken until it is full, so that training starts at once.
                for _ in range(2 if len(pool) < 200 else len(pool) < POOL_SIZE and rng.random() < 1.15 / self.echo):
                    pool.append((next(examples), int(self.echo + rng.random())))
                example, uses = pool.pop(rng.integers(len(pool)))
                if uses > 1:
                    pool.append((example, uses - 1))
                batch.append(example.view(rng, self.boxes))
            yield Batch.of(batch)
