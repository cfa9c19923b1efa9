"""Mirror images of a sketch's ink. Most things are symmetric, so one side says what the other side left out."""

import torch
from torch import Tensor

from ...geometry.frame import EXTENT
from .grids import COARSE, COARSE_CELL, Marks, splat, to_cells

MIRROR_CHANNELS = 4
# Planes are tried at this many places a cell, and are expected within about this distance of the middle.
PLACES, SPREAD = 8, 0.4
# The agreement of a sketch with its image, by chance and when it is symmetric.
CHANCE, SYMMETRIC = 0.45, 0.9


def mirror_images(marks: Marks, batch: int) -> tuple[Tensor, Marks]:
    """The ink in its best mirror across X and across Y: as coarse channels, and as marks weighed by agreement."""
    density, channels, images = _coarse_density(marks, batch), [], []
    for axis in (0, 1):
        plane, agreement = best_mirror(density, axis)
        trust = ((agreement - CHANCE) / (SYMMETRIC - CHANCE)).clamp(0, 1)
        at = marks.at.clone()
        at[:, axis] = 2 * plane[marks.owner] - at[:, axis]
        image = _coarse_density(Marks(at, marks.length, marks.owner), batch)
        channels += [image, image * trust[:, None, None, None]]
        images.append((at, marks.length * trust[marks.owner, None] ** 2, marks.owner))
    return torch.stack(channels, -1), Marks(*map(torch.cat, zip(*images, strict=True)))


def best_mirror(density: Tensor, axis: int) -> tuple[Tensor, Tensor]:
    """The place along an axis of each grid's best plane, and its agreement, from 0 to 1.

    A row's overlap with its mirror image, for all planes at once, is its convolution with itself.
    """
    rows = density.movedim(axis + 1, -1).flatten(1, 2)
    spectrum = torch.fft.rfft(rows, 2 * COARSE)
    overlap = torch.fft.irfft((spectrum * spectrum).sum(1), 2 * COARSE * PLACES) * PLACES
    planes = (torch.arange(overlap.shape[1], device=rows.device) / (2 * PLACES) + 0.5) * COARSE_CELL - EXTENT
    best = (overlap * torch.exp(-((planes / SPREAD) ** 2) / 2)).argmax(1)
    return planes[best], overlap.gather(1, best[:, None])[:, 0] / (rows.square().sum((1, 2)) + 1e-6)


def _coarse_density(marks: Marks, batch: int) -> Tensor:
    cells_long = splat(to_cells(marks.at, COARSE), marks.length / COARSE_CELL, marks.owner, batch, (COARSE,) * 3)
    return torch.log1p(3 * cells_long[..., 0])
