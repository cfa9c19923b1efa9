"""Training examples: a prompt, the coarse field it should give, and boxes of the fine field."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np
import torch
from torch import Tensor

from vrsketch.geometry.arrays import Array
from vrsketch.geometry.field import FINE_BAND, FINE_CELL
from vrsketch.geometry.frame import EXTENT, UNFINISHED_REACH, Frame
from vrsketch.geometry.sketch import Sketch
from vrsketch.models.default.grids import COARSE, COARSE_BAND, COARSE_CELL
from vrsketch.models.default.prompt import Prompt, PromptBatch, make_prompt
from vrsketch.models.default.refiner import RATIO

from ..field import BAND, Field
from . import augment

# The side of a fine box, in coarse cells, and how many boxes an example keeps.
BOX = 8
BOXES = 3


def _lattice(axis: Array) -> Array:
    return np.stack(np.meshgrid(axis, axis, axis, indexing="ij"), axis=-1).astype(np.float32).reshape(-1, 3)


COARSE_POINTS = _lattice((np.arange(COARSE) + 0.5) * COARSE_CELL - EXTENT)
BOX_POINTS = _lattice(np.arange(1, RATIO * BOX) * FINE_CELL - EXTENT)


@dataclass(frozen=True)
class Pair:
    """A shape and a sketch of it. A sketch `by_hand` has errors and an order of its own, and is given no others."""

    field: Field
    sketch: Sketch
    by_hand: bool = False
    # The shape as the paper's model takes it, where the data has that.
    volume: Array | None = None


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
        sign, axes = np.where(flipped, -1, 1).astype(np.float32), np.flatnonzero(flipped)
        tokens = replace(self.prompt.tokens, xyz=self.prompt.tokens.xyz[:, order] * sign)
        chosen = rng.permutation(len(self.fine))[:boxes]
        corners = self.corners[chosen][:, order]
        return Example(
            replace(self.prompt, tokens=tokens, ink=self.prompt.ink[..., order] * sign),
            np.flip(self.coarse.transpose(order), tuple(axes)),
            np.flip(self.fine[chosen].transpose(0, *(axis + 1 for axis in order)), tuple(axes + 1)),
            np.where(flipped, COARSE - BOX - corners, corners),
        )


@dataclass(frozen=True)
class Batch:
    """`fine` and `corners` have the box as their first axis, and the sample as their second."""

    prompts: PromptBatch
    coarse: Tensor
    fine: Tensor
    corners: Tensor

    @classmethod
    def of(cls, examples: list[Example]) -> Batch:
        return cls(
            PromptBatch.of([example.prompt for example in examples]),
            torch.from_numpy(np.stack([example.coarse for example in examples])),
            torch.from_numpy(np.stack([example.fine for example in examples], axis=1)),
            torch.from_numpy(np.stack([example.corners for example in examples], axis=1)),
        )

    def __len__(self) -> int:
        return len(self.coarse)

    def to(self, device: torch.device) -> Batch:
        coarse, fine = (field.to(device).float() for field in (self.coarse, self.fine))
        return Batch(self.prompts.to(device), coarse, fine, self.corners.to(device))


def make_example(pair: Pair, rng: np.random.Generator, paper_augmentations: bool = True) -> Example:
    """Warp a shape and its sketch, redraw the sketch, and sample the shape in that sketch's frame."""
    warp, shakiness, finished = augment.Warp.random(rng), rng.random(), rng.random() > 0.08
    sketch = pair.sketch.moved(warp.forward(pair.sketch.points))
    if not pair.by_hand:
        sketch = augment.redraw(sketch, shakiness, rng)
    sketch, hidden = _as_given(sketch, finished, not pair.by_hand, paper_augmentations, rng)
    frame = Frame.around(sketch.points[~hidden[sketch.owners]], 1 if finished else UNFINISHED_REACH)
    sketch = sketch.moved(frame.to_model(sketch.points))
    prompt = make_prompt(sketch, finished, shakiness if rng.random() < 0.25 and not pair.by_hand else None, hidden)
    if paper_augmentations and rng.random() < 0.25:
        prompt = replace(prompt, tokens=augment.drop_points(prompt.tokens, rng))
    if paper_augmentations and rng.random() < 0.08:
        # With this, one model can be measured with the order and without it.
        prompt = replace(
            prompt, tokens=replace(prompt.tokens, stroke=prompt.tokens.stroke * 0, point=prompt.tokens.point * 0)
        )

    def distances(points: Array, band: float) -> Array:
        found = pair.field(warp.backward(points * frame.scale + frame.centre.astype(np.float32)))
        # Far from the shape the stored field says only "at least BAND", which must still fill the band.
        return (found / min(band * frame.scale, BAND)).clip(-1, 1).astype(np.float16)

    coarse = distances(COARSE_POINTS, COARSE_BAND).reshape((COARSE,) * 3)
    corners = _box_corners(coarse, prompt, rng)
    fine = [distances(BOX_POINTS + (corner * COARSE_CELL).astype(np.float32), FINE_BAND) for corner in corners]
    return Example(prompt, coarse, np.stack(fine).reshape(BOXES, *(RATIO * BOX - 1,) * 3), corners)


def _as_given(
    sketch: Sketch, finished: bool, reorder: bool, augmented: bool, rng: np.random.Generator
) -> tuple[Sketch, Array]:
    """Order the strokes and leave some out. Returns the sketch, and which of its strokes are masked."""
    several = len(sketch) > 8
    if several and finished and rng.random() < 0.17:
        sketch = augment.first_part(sketch, rng.uniform(0.4, 0.85))
    if several and finished and rng.random() < 0.2:
        sketch = sketch.take(np.flatnonzero(~augment.dropped_strokes(sketch, rng, rng.uniform(0.05, 0.3))))
    if several and rng.random() < 0.2:
        sketch = augment.erase_patches(sketch, rng)
    if reorder and rng.random() < 0.6:
        sketch = augment.reorder(sketch, rng)
    if several and not finished:
        one_sided = rng.random() < 0.6
        sketch = (
            augment.without_one_side(sketch, rng) if one_sided else augment.first_part(sketch, rng.uniform(0.35, 0.9))
        )
    if several and augmented and rng.random() < 0.15:
        sketch = augment.swap_strokes(sketch, rng)
        return sketch, augment.dropped_strokes(sketch, rng)
    return sketch, np.zeros(len(sketch), dtype=bool)


def _box_corners(coarse: Array, prompt: Prompt, rng: np.random.Generator) -> Array:
    """Boxes around the ink, which favours thin parts, around the surface, and around a tip, which sets the size."""
    on_ink = (prompt.ink[rng.integers(len(prompt.ink), size=BOXES), 0] + EXTENT) / COARSE_CELL
    on_surface = np.argwhere(np.abs(coarse) < 0.4) + 0.5
    if len(on_surface):
        on_ink[1:] = on_surface[[rng.integers(len(on_surface)), (on_surface @ rng.normal(size=3)).argmax()]]
        on_ink[2] += np.sign(on_surface.mean(axis=0) - on_ink[2])
    return (on_ink - BOX / 2 + rng.uniform(-2, 2, (BOXES, 3))).round().astype(np.int64).clip(0, COARSE - BOX)
