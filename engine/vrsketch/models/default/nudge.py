"""What a seed does to a shape before the denoiser sees it again.

Noise only makes a small network's shape lumpy. So parts swell or shrink, and the denoiser takes back what
the strokes forbid.
"""

import numpy as np
import torch
from torch import Tensor

# In coarse cells: the range by which an odd seed moves the surface.
LEANER = (-0.8, -0.4)
# The same for an even seed.
FULLER = (0.85, 1.2)
# In coarse cells: the typical further move along each axis, which changes the proportions.
BY_AXIS = 0.3
# In coarse cells: the typical further move at the top, with the opposite at the bottom, which makes parts taper.
BY_HEIGHT = 0.3


def nudged(field: Tensor, seed: int) -> Tensor:
    """Odd seeds are leaner and even ones fuller, so that the next variation is never like the last."""
    rng = np.random.default_rng(seed)
    overall = rng.uniform(*(LEANER if seed % 2 else FULLER))
    by_height = rng.normal(0, BY_HEIGHT) * torch.linspace(-1, 1, field.shape[2], device=field.device)
    for axis, extra in enumerate(rng.normal(0, BY_AXIS, 3)):
        cells = overall + extra + by_height
        beside = torch.stack([field.roll(shift, axis) for shift in (-1, 0, 1)])
        field = field.lerp(torch.where(cells > 0, beside.amax(0), beside.amin(0)), cells.abs().clamp(max=1))
    return field
