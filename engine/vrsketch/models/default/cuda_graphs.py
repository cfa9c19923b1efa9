"""CUDA graphs. The denoiser is hundreds of small kernels, which take longer to launch than to run."""

from threading import Lock
from typing import Any

import torch
from torch import Tensor

from .denoiser import Context, Denoiser, Estimate


class ReplayedDenoiser:
    """Records the denoiser on the current GPU, once for each size of batch."""

    def __init__(self, denoiser: Denoiser) -> None:
        self.denoiser = denoiser
        self.recordings: dict[torch.Size, Any] = {}
        # All calls share a recording's buffers.
        self.lock = Lock()

    def __call__(self, noisy: Tensor, sigma: Tensor, context: Context) -> Estimate:
        size = context.tokens.shape
        with self.lock:
            if size not in self.recordings:
                self.recordings[size] = self._record(noisy.clone(), sigma.clone(), Context(*map(torch.clone, context)))
            return Estimate(*map(torch.clone, self.recordings[size](noisy, sigma, context)))

    def _record(self, *inputs: Any) -> Any:
        # A recording must not point into autocast's cache of weights, which is emptied after each shape.
        with torch.autocast("cuda", enabled=torch.is_autocast_enabled("cuda"), cache_enabled=False):
            return torch.cuda.make_graphed_callables(self.denoiser.forward, inputs)
