"""The model's grids, and how strokes get into them.

Grids are (batch, x, y, z, channels), with values at cell centres.
"""

import math
from dataclasses import dataclass

import torch
from torch import Tensor

from ...geometry.field import FINE, FINE_CELL
from ...geometry.frame import EXTENT
from .prompt import PromptBatch

COARSE = 32
COARSE_CELL = 2 * EXTENT / COARSE
# Distances in the coarse field are cut off here.
COARSE_BAND = 0.1
DENSITY_CHANNELS = 8
INK_CHANNELS = DENSITY_CHANNELS + 6


@dataclass(frozen=True)
class Marks:
    """Ink without its direction: where each piece is, its length as a column, and its sketch."""

    at: Tensor
    length: Tensor
    owner: Tensor

    @staticmethod
    def of(prompts: PromptBatch) -> "Marks":
        return Marks(prompts.ink[:, 0], prompts.ink[:, 1].norm(dim=1, keepdim=True), prompts.owner)

    def only(self, sketch: int) -> "Marks":
        """One sketch's marks, as a batch of one."""
        own = (self.owner == sketch).nonzero()[:, 0]
        return Marks(self.at[own], self.length[own], torch.zeros_like(own))


def to_cells(points: Tensor, cells: int) -> Tensor:
    """Model coordinates as fractional indices into a grid of this many cells a side."""
    return (points + EXTENT) * (cells / (2 * EXTENT)) - 0.5


def splat(at: Tensor, values: Tensor, owner: Tensor, batch: int, size: tuple[int, ...], block: int = 1) -> Tensor:
    """Share each row of `values` among the eight cells around its fractional index. What falls outside is lost.

    With a `block` of 2 the grid comes out as `fold` would leave it, which saves copying it.
    """
    blocks, cells = [side // block for side in size], math.prod(size)
    index, weight = owner * cells, torch.ones_like(at[:, 0])
    for axis, along in enumerate(at.T.contiguous()):
        cell = along.floor().long() + torch.arange(2, device=at.device)[:, None]
        within = cell.clamp(0, size[axis] - 1)
        places = torch.arange(size[axis], device=at.device)
        offsets = places // block * math.prod(blocks[axis + 1 :]) * block**3 + places % block * block ** (2 - axis)
        index = index[..., None, :] + offsets[within]
        weight = weight[..., None, :] * (1 - (along - cell).abs()) * (cell == within)
    index, shares = index.flatten(), (weight[..., None] * values).flatten(0, -2)
    grid = shares.new_zeros(batch * cells, values.shape[1])
    # Each device gets the call whose sums it repeats exactly, so that a seed fixes the mesh.
    if at.is_cuda:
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


def _density(at: Tensor, cells_long: Tensor, owner: Tensor, batch: int, size: tuple[int, ...]) -> Tensor:
    # The logarithm keeps a line drawn five times close to a line drawn once.
    return splat(at, 3 * cells_long, owner, batch, size, block=2).log1p_()


def coarse_ink(prompts: PromptBatch) -> Tensor:
    """Stroke density at twice the coarse resolution, and the strokes' unsigned direction."""
    middle, along = prompts.ink.unbind(1)
    length = along.norm(dim=1, keepdim=True)
    batch = len(prompts.hints)
    density = _density(to_cells(middle, 2 * COARSE), 2 * length / COARSE_CELL, prompts.owner, batch, (2 * COARSE,) * 3)
    products = torch.cat([along * along, 2 * along * along.roll(1, 1)], 1) / (length * COARSE_CELL + 1e-12)
    moments = splat(to_cells(middle, COARSE), products, prompts.owner, batch, (COARSE,) * 3)
    return torch.cat([density, 2 * moments / (moments[..., :3].sum(-1, keepdim=True) + 0.5)], -1)


def fine_ink(marks: Marks, corner: Tensor, size: tuple[int, ...]) -> Tensor:
    """Folded stroke density in one box of fine cells a sketch. `corner` is (batch, 3)."""
    at = to_cells(marks.at, FINE) - corner[marks.owner]
    near = ((at > -1) & (at < torch.tensor(size, device=at.device))).all(1)
    return _density(at[near], marks.length[near] / FINE_CELL, marks.owner[near], len(corner), size)
