"""The model's grids, and how values get into them.

Grids are (batch, x, y, z, channels), with values at cell centres.
"""

import math

import numpy as np
import torch
from torch import Tensor

from ...geometry.arrays import Array
from ...geometry.frame import EXTENT

# Cells along a side of the grid that is denoised.
COARSE = 32
COARSE_CELL = 2 * EXTENT / COARSE
# Distances in the coarse field are cut off here.
COARSE_BAND = 0.1


def lattice(axis: Array) -> Array:
    """All points whose three coordinates are among these, as (n, 3)."""
    return np.stack(np.meshgrid(axis, axis, axis, indexing="ij"), axis=-1).astype(np.float32).reshape(-1, 3)


COARSE_POINTS = lattice((np.arange(COARSE) + 0.5) * COARSE_CELL - EXTENT)


def to_cells(points: Tensor, cells: int) -> Tensor:
    """Model coordinates as fractional indices into a grid of this many cells a side."""
    return (points + EXTENT) * (cells / (2 * EXTENT)) - 0.5


def splat(at: Tensor, values: Tensor, size: tuple[int, ...], block: int = 1) -> Tensor:
    """Share (batch, n, channels) among the eight cells around each fractional index. What falls outside is lost.

    With a `block` of 2 the grid comes out as `fold` would leave it, which saves copying it.
    """
    batch, blocks, cells = len(at), [side // block for side in size], math.prod(size)
    index = (torch.arange(batch, device=at.device) * cells)[:, None].expand(at.shape[:2]).flatten()
    at, values = at.flatten(0, 1), values.flatten(0, 1)
    if at.is_cpu:
        # A GPU would have to wait for this choice of the rows that count.
        counts = (values.any(1) & ((at > -1) & (at < torch.tensor(size))).all(1)).nonzero()[:, 0]
        index, at, values = index[counts], at[counts], values[counts]
    weight = torch.ones_like(at[:, 0])
    for axis, along in enumerate(at.T.contiguous()):
        cell = along.floor().long() + torch.arange(2, device=at.device)[:, None]
        # Wrapping spreads the weightless shares, which would else queue up on the border's cells.
        within = cell % size[axis]
        places = torch.arange(size[axis], device=at.device)
        offsets = places // block * math.prod(blocks[axis + 1 :]) * block**3 + places % block * block ** (2 - axis)
        index = index[..., None, :] + offsets[within]
        weight = weight[..., None, :] * ((1 - (along - cell).abs()) * (cell == within))
    index, shares = index.flatten(), (weight[..., None] * values).flatten(0, -2)
    grid = shares.new_zeros(batch * cells, values.shape[1])
    # On a GPU only the slower call repeats its sums exactly, which a seed needs and training does not.
    if at.is_cuda and torch.is_inference_mode_enabled():
        grid.index_put_((index,), shares, accumulate=True)
    else:
        grid.squeeze(1).index_add_(0, index, shares.squeeze(1))
    return grid.view(batch, *blocks, -1)


def fold(grid: Tensor) -> Tensor:
    """Halve the resolution by moving each block of eight cells into the channels."""
    batch, x, y, z, channels = grid.shape
    blocks = grid.reshape(batch, x // 2, 2, y // 2, 2, z // 2, 2, channels)
    return blocks.permute(0, 1, 3, 5, 2, 4, 6, 7).flatten(4)


def unfold(grid: Tensor) -> Tensor:
    """The inverse of `fold`."""
    batch, x, y, z, _ = grid.shape
    blocks = grid.reshape(batch, x, y, z, 2, 2, 2, -1)
    return blocks.permute(0, 1, 4, 2, 5, 3, 6, 7).reshape(batch, 2 * x, 2 * y, 2 * z, -1)
