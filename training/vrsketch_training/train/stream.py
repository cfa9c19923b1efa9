"""Endless, seeded streams of examples and of batches."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from queue import Queue
from threading import Event, Thread
from typing import Any

import numpy as np
import torch
from torch.utils.data import DataLoader, IterableDataset, get_worker_info

from vrsketch import VRSketchError

from ..data.open import open_shapes
from ..data.pair import Pair, endlessly
from ..procedural.dice import Dice
from ..procedural.draughtsman import Draughtsman
from ..procedural.shapes import random_shape
from .method import Method
from .run import Recipe

SKETCHES_PER_SHAPE = 3
# Examples that wait to be mixed into batches, where training makes its own.
POOL_SIZE = 1500
# Batches' worth of examples that are kept where workers make them. A GPU uses each several times, far apart.
POOLED_BATCHES = 500


def procedural_pairs(rng: np.random.Generator, per_shape: int) -> Iterator[Pair]:
    dice = Dice(int(rng.integers(2**62)))

    def visit() -> Iterator[Pair]:
        shape = random_shape(dice)
        draughtsman = Draughtsman(shape, rng)
        for _ in range(per_shape):
            yield Pair(shape.field, draughtsman.draw(), shape=shape)

    return endlessly(visit)


def mixed_pairs(recipe: Recipe, split: str, rng: np.random.Generator, per_shape: int) -> Iterator[Pair]:
    procedural = procedural_pairs(rng, per_shape)
    stored = procedural if recipe.data is None else open_shapes(Path(recipe.data)).pairs(split, rng, per_shape)
    while True:
        yield next(procedural if rng.random() < recipe.procedural_share else stored)


@dataclass
class ExampleStream(IterableDataset[Any]):
    method: Method
    seed: tuple[int, ...]

    def __iter__(self) -> Iterator[Any]:
        worker, recipe = get_worker_info(), self.method.recipe
        rng = np.random.default_rng([*self.seed, worker.id if worker else 0])
        return examples_of(self.method, mixed_pairs(recipe, "train", rng, SKETCHES_PER_SHAPE), rng, recipe.augment)


def examples_of(method: Method, pairs: Iterator[Pair], rng: np.random.Generator, augment: bool) -> Iterator[Any]:
    for pair in pairs:
        # A task that leaves no stroke, or none with a length, is as rare as a shape without lines.
        with suppress(ValueError, IndexError, VRSketchError):
            yield method.example(pair, rng, augment)


def own_batches(stream: ExampleStream, size: int, echo: float) -> Iterator[Any]:
    """Made between steps, so that a run repeats exactly. Each example is used `echo` times on average."""
    rng, examples, pool = np.random.default_rng(stream.seed), iter(stream), list[tuple[Any, int]]()
    for batches in count():
        # The pool starts small, so that training starts at once.
        while len(pool) < min(max(POOL_SIZE, 4 * size), (4 + batches // 2) * size):
            pool.append((next(examples), int(echo + rng.random())))
        taken = [pool.pop(rng.integers(len(pool))) for _ in range(size)]
        pool += [(example, uses - 1) for example, uses in taken if uses > 1]
        yield stream.method.batch([example for example, _ in taken], rng)


class WorkersBatches(Iterator[Any]):
    """Workers fill a pool as fast as they can, and batches are drawn from it as fast as they are needed."""

    def __init__(self, stream: ExampleStream, size: int, workers: int, pinned: bool) -> None:
        self.stream, self.size, self.pinned = stream, size, pinned
        self.pool: list[Any] = []
        self.made = 0
        self.ready: Queue[Any] = Queue(3)
        self.filled, self.closed = Event(), Event()
        examples = iter(
            DataLoader(stream, None, num_workers=workers, collate_fn=_as_it_is, prefetch_factor=16, in_order=False)
        )
        for work in (lambda: self._collect(examples), self._deal):
            Thread(target=self._reporting, args=(work,), daemon=True).start()

    def __next__(self) -> Any:
        if isinstance(batch := self.ready.get(), Exception):
            raise batch
        return batch

    def close(self) -> None:
        self.closed.set()

    def _reporting(self, work: Any) -> None:
        try:
            work()
        except Exception as error:
            self.ready.put(error)

    def _collect(self, examples: Iterator[Any]) -> None:
        while not self.closed.is_set():
            slot = self.made % (POOLED_BATCHES * self.size)
            self.pool[slot : slot + 1] = [next(examples)]
            self.made += 1
            if self.made == 4 * self.size:
                self.filled.set()

    def _deal(self) -> None:
        rng = np.random.default_rng(self.stream.seed)
        self.filled.wait()
        while not self.closed.is_set():
            batch = self.stream.method.batch([self.pool[i] for i in rng.integers(len(self.pool), size=self.size)], rng)
            self.ready.put(batch.changed(torch.Tensor.pin_memory) if self.pinned else batch)


def _as_it_is(example: Any) -> Any:
    """The loader would turn arrays into tensors, each of which takes a file of shared memory."""
    return example
