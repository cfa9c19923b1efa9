"""Training examples: a prompt, the coarse field it should give, and boxes of the fine field."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
import torch
from torch import Tensor

from vrsketch.geometry.arrays import Array
from vrsketch.geometry.field import FINE_BAND, FINE_CELL
from vrsketch.geometry.frame import EXTENT
from vrsketch.models.default.grids import COARSE, COARSE_BAND, COARSE_CELL, COARSE_POINTS, lattice
from vrsketch.models.default.prompt import Prompt, PromptBatch, make_prompt
from vrsketch.models.default.refiner import RATIO

from ..field import BAND
from . import augment
from .pair import Pair
from .tasks import random_task

# The side of a fine box, in coarse cells.
BOX = 8
# The boxes that an example keeps.
BOXES = 3
BOX_POINTS = lattice(np.arange(1, RATIO * BOX) * FINE_CELL - EXTENT)
# Fine fields are kept as bytes, in which this stands for 1.
FINE_UNIT = 127
# The most pieces of ink in an example. Few sketches have more, and those are sampled more sparsely.
PIECES = 5120


@dataclass(frozen=True)
class Example:
    """Both fields are distances in units of their band. `corners` places the fine boxes, in coarse cells."""

    prompt: Prompt
    coarse: Array
    fine: Array
    corners: Array

    def view(self, rng: np.random.Generator, boxes: int) -> Example:
        """The example under one of the eight upright symmetries, with some of its boxes."""
        order = [0, 1, 2] if rng.random() < 0.5 else [1, 0, 2]
        flipped = np.append(rng.random(2) < 0.5, False)
        sign, prompt = np.where(flipped, -1, 1).astype(np.float32), self.prompt

        def turned(grid: Array) -> Array:
            return np.flip(grid.transpose(order), tuple(np.flatnonzero(flipped)))

        flats = {}
        for axis, image in prompt.flats.items():
            grid = np.expand_dims(image, axis).transpose(*order, 3)
            flats[order[axis]] = np.flip(grid, tuple(np.flatnonzero(flipped))).squeeze(order[axis])
        prompt = Prompt(
            replace(prompt.tokens, xyz=prompt.tokens.xyz[:, order] * sign),
            prompt.ink[..., order] * sign,
            prompt.hints._replace(has_x_view=0 in flats, has_y_view=1 in flats),
            flats,
            None if prompt.known is None else turned(prompt.known),
        )
        chosen = rng.permutation(len(self.fine))[:boxes]
        corners = self.corners[chosen][:, order]
        fine = np.stack([turned(self.fine[box]) for box in chosen])
        return Example(prompt, turned(self.coarse), fine, np.where(flipped, COARSE - BOX - corners, corners))


@dataclass(frozen=True)
class Batch:
    """`fine` and `corners` have the box as their first axis, and the sample as their second."""

    prompts: PromptBatch
    coarse: Tensor
    fine: Tensor
    corners: Tensor

    @classmethod
    def of(cls, examples: list[Example]) -> Batch:
        """All batches of one length have tensors of the same sizes."""
        return cls(
            PromptBatch.of([example.prompt for example in examples], PIECES),
            torch.from_numpy(np.stack([example.coarse for example in examples])),
            torch.from_numpy(np.stack([example.fine for example in examples], axis=1)),
            torch.from_numpy(np.stack([example.corners for example in examples], axis=1)),
        )

    def __len__(self) -> int:
        return len(self.coarse)

    def tensors(self) -> list[Tensor]:
        return [*vars(self.prompts).values(), self.coarse, self.fine, self.corners]

    def changed(self, change: Callable[[Tensor], Tensor]) -> Batch:
        *prompts, coarse, fine, corners = map(change, self.tensors())
        return Batch(PromptBatch(*prompts), coarse, fine, corners)

    def to(self, device: torch.device) -> Batch:
        return self.changed(lambda tensor: tensor.to(device))


def make_example(pair: Pair, rng: np.random.Generator, paper_augmentations: bool = True) -> Example:
    """Set a task, and sample the shape in that task's frame."""
    shakiness = rng.random()
    task = random_task(pair, shakiness, rng, paper_augmentations)
    drawing, frame = task.drawing, task.frame

    def distances(points: Array, band: float) -> Array:
        found = pair.field(task.warp.backward(points * np.float32(frame.scale) + frame.centre.astype(np.float32)))
        # Far from the shape the stored field says only "at least BAND", which must still fill the band.
        return (found / np.float32(min(band * frame.scale, BAND))).clip(-1, 1)

    coarse = distances(COARSE_POINTS, COARSE_BAND)
    if is_free := task.is_free:
        drawing = replace(drawing, known=lambda points: np.where(is_free(points), np.nan, coarse * COARSE_BAND))
    smoothing = shakiness if rng.random() < 0.25 and not pair.by_hand else None
    prompt = make_prompt(drawing, task.finished, smoothing, task.scouting, task.hidden, PIECES)
    if paper_augmentations and rng.random() < 0.15:
        prompt = replace(prompt, tokens=augment.drop_points(prompt.tokens, rng))
    if paper_augmentations and rng.random() < 0.08:
        # With this, one model can be measured with the order and without it.
        prompt = replace(
            prompt, tokens=replace(prompt.tokens, stroke=prompt.tokens.stroke * 0, point=prompt.tokens.point * 0)
        )
    corners = _box_corners(coarse, prompt, rng)
    fine = np.stack([distances(BOX_POINTS + (at * COARSE_CELL).astype(np.float32), FINE_BAND) for at in corners])
    fine = (fine * FINE_UNIT).round().astype(np.int8).reshape(BOXES, *(RATIO * BOX - 1,) * 3)
    return Example(prompt, coarse.astype(np.float16).reshape((COARSE,) * 3), fine, corners)


def _box_corners(coarse: Array, prompt: Prompt, rng: np.random.Generator) -> Array:
    """Boxes around the ink, which favours thin parts, around the surface, and around a tip, which sets the size."""
    on_surface = COARSE_POINTS[np.abs(coarse) <= max(0.4, np.abs(coarse).min())]
    inked = prompt.ink[:, 0] if len(prompt.ink) else on_surface
    tip = on_surface[(on_surface @ rng.normal(size=3)).argmax()]
    tip = tip + np.sign(on_surface.mean(axis=0) - tip) * COARSE_CELL
    places = np.stack([inked[rng.integers(len(inked))], on_surface[rng.integers(len(on_surface))], tip])
    corners = (places + EXTENT) / COARSE_CELL - BOX / 2 + rng.uniform(-2, 2, (BOXES, 3))
    return corners.round().astype(np.int64).clip(0, COARSE - BOX)
