"""Turns coarse features and the exact strokes into the fine distance field, one box at a time."""

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from ...geometry.arrays import Array
from ...geometry.field import FINE
from ..layers import Conv, mlp
from .flats import FLAT_CHANNELS
from .grids import COARSE, unfold
from .raster import DENSITY_CHANNELS, Raster, fine_ink

RATIO = FINE // COARSE
# The coarse cells around a box that its result depends on.
HALO = 2
# On a CPU the last layers take this many cells at a time, which stay in its cache.
CACHED_CELLS = 32_768


class Refiner(nn.Module):
    """Its convolutions have no padding, so a small box in training gives just what a large one gives later."""

    def __init__(self, features: int, width: int) -> None:
        super().__init__()
        self.flat = nn.ModuleList(nn.Linear(4 * FLAT_CHANNELS, features, bias=False) for _ in range(3))
        self.merge = Conv(features + 2 * DENSITY_CHANNELS, width, padding=0)
        self.first, self.second = Conv(width, width, padding=0), Conv(width, width, padding=0, gain=0.5)
        self.sharpen = mlp(width, 3 * width)
        self.output = nn.Linear(width, 8)

    def forward(self, cells: Tensor, ink: Tensor, *flats: Tensor) -> Tensor:
        """Distances in units of FINE_BAND, from what `cut_cells` and `cut_ink` give.

        The values lie on the inner nodes of the box's fine cells, so a side of n coarse cells has RATIO * n - 1.
        """
        return on_nodes(self.on_cells(cells, ink, *flats))

    def in_boxes(self, boxes: list[Array], cells: Tensor, ink: Tensor, *flats: Tensor) -> Tensor:
        """As `forward`, but only within these corners of coarse cells. Elsewhere there is nothing."""
        field = cells.new_ones(len(cells), *(RATIO * (side - 2 * HALO) for side in cells.shape[1:4]), dtype=torch.float)
        for low, high in boxes:
            spans = list(map(slice, 2 * low, 2 * high + 4 * HALO - 2))
            windows = (flat[:, *spans[:axis], *spans[axis + 1 :]] for axis, flat in enumerate(flats))
            part = self.on_cells(cells[:, *map(slice, low, high + 2 * HALO)], ink[:, *spans], *windows)
            field[:, *map(slice, RATIO * low, RATIO * high)] = part
        return on_nodes(field)

    def on_cells(self, cells: Tensor, ink: Tensor, *flats: Tensor) -> Tensor:
        x, y, z = (self.flat[axis](flat).unsqueeze(axis + 1) for axis, flat in enumerate(flats))
        grid = self.merge(torch.cat([_doubled(cells) + (x + y + z), ink.to(cells.dtype)], -1))
        grid = grid[:, 2:-2, 2:-2, 2:-2] + self.second(F.silu(self.first(F.silu(grid))))
        rows = grid.flatten(0, 3)
        blocks = [self.output(part + self.sharpen(part)) for part in rows.split(CACHED_CELLS if rows.is_cpu else 2**31)]
        return unfold(torch.cat(blocks).view(*grid.shape[:4], -1).float())[..., 0]


def on_nodes(field: Tensor) -> Tensor:
    """Averaging neighbouring cells cancels the chequerboard that unfolding leaves."""
    for axis in (1, 2, 3):
        field = field.narrow(axis, 0, field.shape[axis] - 1) + field.narrow(axis, 1, field.shape[axis] - 1)
    return field / 8


def cut_cells(features: Tensor, corner: Tensor, size: tuple[int, ...]) -> Tensor:
    """The features in a box of `size` coarse cells from each sample's `corner`. Beyond the grid, its edge repeats."""
    x, y, z = _spans(corner - HALO, [side + 2 * HALO for side in size], COARSE)
    sample = torch.arange(len(corner), device=corner.device)[:, None, None, None]
    index = ((sample * COARSE + x[:, :, None, None]) * COARSE + y[:, None, :, None]) * COARSE + z[:, None, None]
    return features.flatten(0, 3).index_select(0, index.flatten()).view(*index.shape, -1)


def cut_ink(raster: Raster, corner: Tensor, size: tuple[int, ...]) -> list[Tensor]:
    """The fine ink and the three views in the same box, folded once."""
    start, sides = (corner - HALO) * RATIO + 2, [(side + 2 * HALO) * RATIO - 4 for side in size]
    layers = [fine_ink(marks, start, tuple(sides)) for marks in (raster.marks, raster.mirrored_marks)]
    spans, sample = _spans(start, sides, FINE), torch.arange(len(corner), device=corner.device)[:, None, None]
    flats = []
    for axis in range(3):
        u, v = spans[:axis] + spans[axis + 1 :]
        window = raster.flats[:, axis][sample, u[:, :, None], v[:, None]]
        flats.append(2 * F.pixel_unshuffle(window.permute(0, 3, 1, 2), 2).permute(0, 2, 3, 1))
    return [torch.cat(layers, -1), *flats]


def _spans(start: Tensor, sides: list[int], cells: int) -> list[Tensor]:
    steps = (torch.arange(side, device=start.device) for side in sides)
    return [(start[:, axis, None] + along).clamp(0, cells - 1) for axis, along in enumerate(steps)]


def _doubled(grid: Tensor) -> Tensor:
    """Linear interpolation without padding: a side of n cells becomes one of 2n - 2."""
    for axis in (3, 2, 1):
        low, high = (grid.narrow(axis, start, grid.shape[axis] - 1) for start in (0, 1))
        grid = torch.stack([low.lerp(high, 0.25), low.lerp(high, 0.75)], axis + 1).flatten(axis, axis + 1)
    return grid
