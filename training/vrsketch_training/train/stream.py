"""An endless, seeded stream of batches."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from typing import Any

import numpy as np
from torch.utils.data import IterableDataset, get_worker_info

from ..data.examples import Pair
from ..data.open import open_shapes
from ..procedural.dice import Dice
from ..procedural.draughtsman import Draughtsman
from ..procedural.shapes import random_shape
from .method import Method
from .run import Recipe

SKETCHES_PER_SHAPE = 3
POOL_SIZE = 1500


def procedural_pairs(rng: np.random.Generator, per_shape: int) -> Iterator[Pair]:
    dice = Dice(int(rng.integers(2**62)))
    while True:
        shape = random_shape(dice)
        draughtsman = Draughtsman(shape, rng)
        for _ in range(per_shape):
            yield Pair(shape.field, draughtsman.draw())


def mixed_pairs(recipe: Recipe, split: str, rng: np.random.Generator, per_shape: int) -> Iterator[Pair]:
    procedural = procedural_pairs(rng, per_shape)
    stored = procedural if recipe.data is None else open_shapes(Path(recipe.data)).pairs(split, rng, per_shape)
    while True:
        yield next(procedural if rng.random() < recipe.procedural_share else stored)


@dataclass
class BatchStream(IterableDataset[Any]):
    """Examples wait in a pool, which mixes them. Each is used `echo` times on average."""

    method: Method
    seed: tuple[int, ...]
    batch_size: int
    echo: float

    def __iter__(self) -> Iterator[Any]:
        worker = get_worker_info()
        rng = np.random.default_rng([*self.seed, worker.id if worker else 0])
        pairs = mixed_pairs(self.method.recipe, "train", rng, SKETCHES_PER_SHAPE)
        capacity = max(POOL_SIZE // (worker.num_workers if worker else 1), 4 * self.batch_size)
        pool: list[tuple[Any, int]] = []
        for batches in count():
            # The pool starts small, so that training starts at once.
            while len(pool) < min(capacity, (4 + batches // 2) * self.batch_size):
                pool.append(
                    (self.method.example(next(pairs), rng, self.method.recipe.augment), int(self.echo + rng.random()))
                )
            taken = [pool.pop(rng.integers(len(pool))) for _ in range(self.batch_size)]
            pool += [(example, uses - 1) for example, uses in taken if uses > 1]
            yield self.method.batch([example for example, _ in taken], rng)
