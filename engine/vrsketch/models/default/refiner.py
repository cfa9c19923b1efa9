"""Turns coarse features and the exact strokes into the fine distance field, one box at a time."""

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from ...geometry.field import FINE
from ..layers import Conv, mlp
from .grids import COARSE, DENSITY_CHANNELS, Marks, fine_ink, unfold

RATIO = FINE // COARSE
# The coarse cells around a box that its result depends on.
HALO = 2
# The last layers take this many cells at a time, which stay in the processor's cache.
CACHED_CELLS = 32_768


class Refiner(nn.Module):
    """Its convolutions have no padding, so a small box in training gives just what a large one gives later."""

    def __init__(self, features: int, width: int, far_sighted: bool) -> None:
        super().__init__()
        self.merge = Conv(features + DENSITY_CHANNELS * (1 + far_sighted), width, padding=0)
        self.first, self.second = Conv(width, width, padding=0), Conv(width, width, padding=0, gain=0.5)
        self.sharpen = mlp(width, 3 * width) if far_sighted else None
        self.output = nn.Linear(width, 8)

    def forward(self, features: Tensor, marks: list[Marks], corner: Tensor, size: tuple[int, ...]) -> Tensor:
        """Distances in units of FINE_BAND, in a box of `size` coarse cells from each sketch's `corner`.

        The values lie on the inner nodes of the box's fine cells, so a side has RATIO * size - 1 of them.
        """
        cells = _with_halo(features, corner, size).permute(0, 4, 1, 2, 3)
        smooth = F.interpolate(cells, scale_factor=2, mode="trilinear").permute(0, 2, 3, 4, 1)[:, 1:-1, 1:-1, 1:-1]
        box = (corner - HALO) * RATIO + 2, tuple(2 * side for side in smooth.shape[1:4])
        inputs = [smooth, *(fine_ink(layer, *box) for layer in marks)]
        grid = self.merge(torch.cat([part.to(features.dtype) for part in inputs], -1))
        grid = grid[:, 2:-2, 2:-2, 2:-2] + self.second(F.silu(self.first(F.silu(grid))))
        blocks = torch.cat([self._decode(rows) for rows in grid.flatten(0, 3).split(CACHED_CELLS)])
        field = unfold(blocks.view(*grid.shape[:4], -1).float())[..., 0]
        # Averaging neighbours cancels the chequerboard that unfolding leaves.
        for axis in (1, 2, 3):
            field = field.narrow(axis, 0, field.shape[axis] - 1) + field.narrow(axis, 1, field.shape[axis] - 1)
        return field / 8

    def _decode(self, cells: Tensor) -> Tensor:
        return self.output(cells if self.sharpen is None else cells + self.sharpen(cells))


def _with_halo(features: Tensor, corner: Tensor, size: tuple[int, ...]) -> Tensor:
    """Cut the boxes out. Beyond the grid, its edge repeats."""
    x, y, z = (
        (corner[:, axis, None] + torch.arange(-HALO, side + HALO, device=corner.device)).clamp(0, COARSE - 1)
        for axis, side in enumerate(size)
    )
    sample = torch.arange(len(corner), device=corner.device)[:, None, None, None]
    index = ((sample * COARSE + x[:, :, None, None]) * COARSE + y[:, None, :, None]) * COARSE + z[:, None, None]
    return features.flatten(0, 3).index_select(0, index.flatten()).view(*index.shape, -1)
