"""CUDA graphs. The denoiser is hundreds of small kernels, which take longer to launch than to run."""

from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor

from .denoiser import Context, Denoiser


class ReplayedDenoiser:
    """Records the denoiser once for each size of batch. What a call returns holds only until the next call."""

    def __init__(self, denoiser: Denoiser) -> None:
        self.denoiser = denoiser
        self.recordings: dict[torch.Size, Any] = {}

    def __call__(self, noisy: Tensor, sigma: Tensor, context: Context) -> tuple[Tensor, Tensor]:
        size = context.tokens.shape
        if size not in self.recordings:
            inputs = noisy.clone(), sigma.clone(), Context(*(part.clone() for part in context))
            # A recording must not point into autocast's cache of weights, which is emptied after each shape.
            with torch.autocast("cuda", enabled=torch.is_autocast_enabled("cuda"), cache_enabled=False):
                self.recordings[size] = torch.cuda.make_graphed_callables(self.denoiser.forward, inputs)
        estimate, features = self.recordings[size](noisy, sigma, context)
        return estimate, features


def fastest(denoiser: Denoiser, device: torch.device) -> Callable[[Tensor, Tensor, Context], tuple[Tensor, Tensor]]:
    # Recording takes place on the current GPU only.
    on_current = device.type == "cuda" and device.index in (None, torch.cuda.current_device())
    return ReplayedDenoiser(denoiser) if on_current else denoiser
