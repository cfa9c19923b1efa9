"""3³ convolutions in float32 on a CPU, where PyTorch's own choice of kernel is up to five times slower."""

import torch
import torch.nn.functional as F
from torch import Tensor

# Cells that are multiplied at a time. Their neighbourhoods then stay in the processor's cache.
CACHED_CELLS = 8192


def convolve_on_cpu(grid: Tensor, weight: Tensor, bias: Tensor, padding: int) -> Tensor:
    """For a channels-last grid. It gives no gradients."""
    if not (torch.backends.mkldnn.is_available() and torch.backends.mkldnn.enabled):
        return _by_products(F.pad(grid, (0, 0) + (padding,) * 6).contiguous(), weight, bias)
    # PyTorch would pass over oneDNN for a single small grid.
    result = torch.mkldnn_convolution(grid.permute(0, 4, 1, 2, 3), weight, bias, [padding] * 3, [1] * 3, [1] * 3, 1)
    return result.permute(0, 2, 3, 4, 1)


def _by_products(grid: Tensor, weight: Tensor, bias: Tensor) -> Tensor:
    """For builds without oneDNN, such as a Mac's. Each slice's 3 by 3 neighbourhoods serve three matrix products."""
    batch, x, y, z, channels = grid.shape
    matrices = weight.permute(2, 3, 4, 1, 0).reshape(3, 9 * channels, -1)
    result = bias.expand(batch, x - 2, y - 2, z - 2, -1).contiguous()
    slices = max(1, CACHED_CELLS // (y * z))
    for given, made in zip(grid, result, strict=True):
        squares = given.flatten(2).unfold(1, 3, 1).unfold(2, 3 * channels, channels)
        for start in range(0, x - 2, slices):
            rows, sums = squares[start : start + slices + 2].flatten(3), made[start : start + slices]
            for shift, matrix in enumerate(matrices):
                sums.flatten(0, 2).addmm_(rows[shift : shift + len(sums)].flatten(0, 2), matrix)
    return result
