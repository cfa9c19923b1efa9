"""What the network is told: a bounded token sequence, all of the ink, flat views, a known shape and hints."""

from __future__ import annotations

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor

from ...geometry.arrays import Array
from ...geometry.drawing import Drawing
from ...geometry.field import FINE
from ...geometry.sketch import MAX_INK, Sketch, densify
from ..tokens import Kind, TokenBatch, Tokens, tokenize
from .flats import FLAT_CHANNELS, flat_images
from .grids import COARSE, COARSE_BAND, COARSE_POINTS

# Attention is quadratic, so longer sketches are sampled.
MAX_TOKENS = 384
# In the model's units: the least distance between a stroke's tokens.
TOKEN_SPACING = 0.3
# Rounding removes the last bits that units, position and sampling leave, which half precision would magnify.
DECIMALS = 5


class Hints(NamedTuple):
    """`smoothing` runs from -1 to 1. A `scouting` pass sees the drawing small, to find how far the shape reaches."""

    unfinished: bool
    has_smoothing: bool
    smoothing: float
    scouting: bool
    has_known: bool
    has_x_view: bool
    has_y_view: bool
    has_z_view: bool


HINTS = len(Hints._fields)


@dataclass(frozen=True)
class Prompt:
    """`ink` is (n, 2, 3): the middle of each short piece of stroke, and the vector along it.

    `known` is the coarse field where it is given, and -1 elsewhere.
    """

    tokens: Tokens
    ink: Array
    hints: Hints
    flats: dict[int, Array]
    known: Array | None


def make_prompt(
    drawing: Drawing,
    finished: bool = True,
    smoothing: float | None = None,
    scouting: bool = False,
    hidden: Array | None = None,
    most_ink: int = MAX_INK,
) -> Prompt:
    """Describe a drawing that is in the model's frame. Strokes that are True in `hidden` show only as MASK."""
    sketch = drawing.strokes
    if hidden is None:
        hidden = np.zeros(len(sketch), dtype=bool)
    ink = ink_of(sketch.take(np.flatnonzero(~hidden)) if hidden.any() else sketch, most_ink)
    if not finished:
        # As in the paper, masked strokes at the end stand for those still to be drawn.
        sketch = Sketch.join([sketch, Sketch(np.zeros((8, 3)), np.full(4, 2))])
        hidden = np.concatenate([hidden, np.ones(4, dtype=bool)])
    known = None
    if drawing.known:
        known = 1 - (drawing.known(COARSE_POINTS) / COARSE_BAND).clip(-1, 1)
        known = np.nan_to_num(known, nan=-1).reshape((COARSE,) * 3).astype(np.float16)
    level = 0 if smoothing is None else 2 * smoothing - 1
    views = (axis in drawing.views for axis in range(3))
    hints = Hints(not finished, smoothing is not None, level, scouting, known is not None, *views)
    return Prompt(_bounded_tokens(sketch, hidden), ink, hints, flat_images(drawing.views), known)


def ink_of(sketch: Sketch, most: int = MAX_INK) -> Array:
    dense = densify(sketch, most)
    pieces = np.stack([dense.points - dense.steps / 2, dense.steps], axis=1)
    return np.delete(pieces, dense.starts, axis=0).round(DECIMALS).astype(np.float32)


def _bounded_tokens(sketch: Sketch, hidden: Array) -> Tokens:
    """A long sketch gives an even sample of its strokes. The ink still has them all."""
    if not len(sketch):
        return Tokens(np.array([Kind.EOS]), np.zeros((1, 3), np.float32), *np.ones((2, 1), np.int64))
    chosen = np.linspace(0, len(sketch) - 1, min(len(sketch), MAX_TOKENS // 4)).round().astype(np.int64)
    sketch = sketch.take(chosen)
    spare = MAX_TOKENS - 3 * len(sketch) - 1
    sparse = sketch.resample(max(TOKEN_SPACING, sketch.travel[-1] / spare))
    return tokenize(sparse.moved(sparse.points.round(DECIMALS)), hidden[chosen][sparse.owners])


@dataclass(frozen=True)
class PromptBatch(TokenBatch):
    """Prompts, stacked. Ink is padded with pieces of no length, and a missing view is an image of zeros."""

    ink: Tensor
    hints: Tensor
    flats: Tensor
    known: Tensor

    @classmethod
    def of(cls, prompts: list[Prompt], pieces: int | None = None) -> PromptBatch:
        """With `pieces`, every batch of this many prompts has the same sizes, as a CUDA graph needs."""
        tokens = vars(cls.pack([prompt.tokens for prompt in prompts]))
        if pieces:
            spare = MAX_TOKENS - tokens["kind"].shape[1]
            tokens = {name: F.pad(rows, (0, 0) * (rows.ndim - 2) + (0, spare)) for name, rows in tokens.items()}
        pieces = pieces or max(1, *(len(prompt.ink) for prompt in prompts))
        ink = np.zeros((len(prompts), pieces, 2, 3), np.float32)
        # Padding that lay in one place would queue up on one cell of a GPU's grid.
        ink[:, :, 0, 0] = np.linspace(-1, 1, pieces)
        flats = np.zeros((len(prompts), 3, FINE, FINE, FLAT_CHANNELS), np.int8)
        known = np.full((len(prompts), COARSE, COARSE, COARSE), -1, np.float16)
        for row, prompt in enumerate(prompts):
            ink[row, : len(prompt.ink)] = prompt.ink[:pieces]
            for axis, image in prompt.flats.items():
                flats[row, axis] = image
            if prompt.known is not None:
                known[row] = prompt.known
        hints = np.array([prompt.hints for prompt in prompts], np.float32)
        arrays = {"ink": ink, "hints": hints, "flats": flats, "known": known}
        return cls(**tokens, **{name: torch.from_numpy(array) for name, array in arrays.items()})
