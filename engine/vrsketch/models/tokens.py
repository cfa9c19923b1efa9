"""The token sequence of "Order Matters": each stroke's points and a SEP, then one EoS."""

from __future__ import annotations

from dataclasses import dataclass, replace
from enum import IntEnum
from typing import Self

import numpy as np
import torch
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from ..geometry.arrays import Array, ranks
from ..geometry.sketch import Sketch


class Kind(IntEnum):
    PAD = 0
    POINT = 1
    SEP = 2
    EOS = 3
    MASK = 4


@dataclass(frozen=True)
class Tokens:
    """One row a token. `stroke` and `point` count from 1, and `xyz` is zero for all but points."""

    kind: Array
    xyz: Array
    stroke: Array
    point: Array


def tokenize(sketch: Sketch, masked: Array | None = None) -> Tokens:
    """Make a token of every point. Points that are True in `masked` become MASK and keep their indices."""
    counts = sketch.counts + 1
    counts[-1] += 1
    kind = np.full(counts.sum(), Kind.SEP, dtype=np.int64)
    kind[-1] = Kind.EOS
    rows = np.arange(len(sketch.points)) + sketch.owners
    kind[rows] = Kind.POINT if masked is None else np.where(masked, Kind.MASK, Kind.POINT)
    xyz = np.zeros((len(kind), 3), dtype=np.float32)
    xyz[rows] = sketch.points
    xyz[kind != Kind.POINT] = 0
    return Tokens(kind, xyz, np.repeat(np.arange(1, len(counts) + 1), counts), ranks(counts) + 1)


@dataclass(frozen=True)
class TokenBatch:
    """Tokens, padded to (batch, length)."""

    kind: Tensor
    xyz: Tensor
    stroke: Tensor
    point: Tensor

    @staticmethod
    def pack(sequences: list[Tokens]) -> TokenBatch:
        columns = zip(*(vars(tokens).values() for tokens in sequences), strict=True)
        return TokenBatch(*(pad_sequence([torch.from_numpy(array) for array in column], True) for column in columns))

    def to(self, device: torch.device) -> Self:
        return replace(self, **{name: tensor.to(device) for name, tensor in vars(self).items()})
