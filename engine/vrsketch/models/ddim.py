"""DDIM (Song, Meng and Ermon, 2021), for a signal plus noise of standard deviation sigma."""

from collections.abc import Callable, Sequence
from itertools import pairwise

from torch import Tensor


def ddim(denoise: Callable[[Tensor, int], Tensor], noisy: Tensor, sigmas: Sequence[float]) -> Tensor:
    """Take `noisy` from the first of `sigmas` to the last. `denoise` estimates the signal, given the step's number."""
    for step, (sigma, next_sigma) in enumerate(pairwise(sigmas)):
        clean = denoise(noisy, step)
        noisy = clean + (noisy - clean) * (next_sigma / sigma)
    return noisy
