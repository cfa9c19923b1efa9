"""What the network is told about a sketch: a bounded token sequence, all of the ink, and the user's hints."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from ...geometry.arrays import Array
from ...geometry.sketch import Sketch, densify
from ..tokens import TokenBatch, Tokens, tokenize

MAX_TOKENS = 384
TOKEN_SPACING = 0.3
HINTS = 3


@dataclass(frozen=True)
class Prompt:
    """`ink` is (n, 2, 3): the middle of each short piece of stroke, and the vector along it."""

    tokens: Tokens
    ink: Array
    hints: Array


def make_prompt(
    sketch: Sketch,
    finished: bool = True,
    smoothing: float | None = None,
    hidden: Array | None = None,
) -> Prompt:
    """Describe a sketch that is in the model's frame. Strokes that are True in `hidden` show only as MASK."""
    if hidden is None:
        hidden = np.zeros(len(sketch), dtype=bool)
    ink = ink_of(sketch.take(np.flatnonzero(~hidden)))
    if not finished:
        # As in the paper, masked strokes at the end stand for those still to be drawn.
        sketch = Sketch.join([sketch, Sketch(np.zeros((8, 3)), np.full(4, 2))])
        hidden = np.concatenate([hidden, np.ones(4, dtype=bool)])
    hints = np.array([not finished, smoothing is not None, 0 if smoothing is None else 2 * smoothing - 1])
    return Prompt(_bounded_tokens(sketch, hidden), ink, hints.astype(np.float32))


def ink_of(sketch: Sketch) -> Array:
    dense = densify(sketch)
    pieces = np.stack([dense.points - dense.steps / 2, dense.steps], axis=1)
    return np.delete(pieces, dense.starts, axis=0).astype(np.float32)


def _bounded_tokens(sketch: Sketch, hidden: Array) -> Tokens:
    """Attention is quadratic, so a long sketch gives an even sample of its strokes. The ink still has them all."""
    chosen = np.linspace(0, len(sketch) - 1, min(len(sketch), MAX_TOKENS // 4)).round().astype(np.int64)
    sketch = sketch.take(chosen)
    spare = MAX_TOKENS - 3 * len(sketch) - 1
    sparse = sketch.resample(max(TOKEN_SPACING, sketch.travel[-1] / spare))
    return tokenize(sparse, hidden[chosen][sparse.owners])


@dataclass(frozen=True)
class PromptBatch(TokenBatch):
    """The ink is packed, and `owner` names each piece's sketch."""

    ink: Tensor
    owner: Tensor
    hints: Tensor

    @classmethod
    def of(cls, prompts: list[Prompt]) -> PromptBatch:
        return cls(
            **vars(cls.pack([prompt.tokens for prompt in prompts])),
            ink=torch.from_numpy(np.concatenate([p.ink for p in prompts])),
            owner=torch.repeat_interleave(torch.tensor([len(p.ink) for p in prompts])),
            hints=torch.from_numpy(np.stack([p.hints for p in prompts])),
        )
