"""The noise that the denoiser removes, and its levels.

White noise hides a thin leg at a level where a whole body still shows plainly, so sampling would need many steps to
decide both. With smooth noise added, parts of all sizes are decided within a few.
"""

import torch
import torch.nn.functional as F
from torch import Tensor

from .grids import COARSE

# The side of the smooth noise's cells, in coarse cells, and its strength beside the white noise.
SMOOTH_NOISE = ((4, 0.5), (8, 0.35))
# Below this level the sketch has nothing left to decide.
SIGMA_MIN = 0.4
# Above this level nothing of a shape shows.
SIGMA_MAX = 24.0
# The level of the first step, whose field is all zeros.
NO_SIGNAL = 80.0


def draw_noise(count: int, device: torch.device, generator: torch.Generator | None = None) -> Tensor:
    noise = torch.randn(count, 1, COARSE, COARSE, COARSE, generator=generator, device=device)
    for side, strength in SMOOTH_NOISE:
        nodes = torch.randn(count, 1, *(COARSE // side + 1,) * 3, generator=generator, device=device)
        noise += strength * F.interpolate(nodes, noise.shape[2:], mode="trilinear", align_corners=True)
    return noise[:, 0]
