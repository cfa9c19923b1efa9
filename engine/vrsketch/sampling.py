"""DDIM (Song, Meng and Ermon, 2021), in terms of the noise's standard deviation."""

from collections.abc import Callable, Sequence
from itertools import pairwise

from torch import Tensor


def ddim(denoise: Callable[[Tensor, float], Tensor], noise: Tensor, sigmas: Sequence[float]) -> Tensor:
    """Take unit noise down through the falling `sigmas`. `denoise` estimates the clean signal at one of them."""
    noisy = noise * sigmas[0]
    for sigma, next_sigma in pairwise([*sigmas, 0.0]):
        clean = denoise(noisy, sigma)
        noisy = clean + (noisy - clean) * (next_sigma / sigma)
    return noisy
