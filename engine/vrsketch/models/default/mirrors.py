"""Mirror planes of a sketch's ink. Most things are symmetric, so one side says what the other side left out."""

import torch
from torch import Tensor

from ...geometry.frame import EXTENT
from .grids import COARSE, COARSE_CELL

# Planes are tried at this many places in each half cell.
PLACES = 8
# In the model's units: a plane is expected within about this distance of the middle.
SPREAD = 0.4
# The agreement of a sketch with its image by chance.
CHANCE = 0.45
# The agreement of a symmetric sketch, drawn by hand, with its image.
SYMMETRIC = 0.9


def best_mirror(density: Tensor, axis: int) -> tuple[Tensor, Tensor]:
    """The place along an axis of each grid's best plane, and how far to trust it, from 0 to 1.

    A row's overlap with its mirror image, for all planes at once, is its convolution with itself.
    """
    rows = density.movedim(axis + 1, -1).flatten(1, 2)
    spectrum = torch.fft.rfft(rows, 2 * COARSE)
    overlap = torch.fft.irfft((spectrum * spectrum).sum(1), 2 * COARSE * PLACES) * PLACES
    planes = (torch.arange(overlap.shape[1], device=rows.device) / (2 * PLACES) + 0.5) * COARSE_CELL - EXTENT
    best = (overlap * torch.exp(-((planes / SPREAD) ** 2) / 2)).argmax(1)
    agreement = overlap.gather(1, best[:, None])[:, 0] / (rows.square().sum((1, 2)) + 1e-6)
    return planes[best], ((agreement - CHANCE) / (SYMMETRIC - CHANCE)).clamp(0, 1)
