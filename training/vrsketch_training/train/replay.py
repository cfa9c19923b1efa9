"""A training step as a CUDA graph. Its thousands of kernels take longer to launch than to run."""

from collections.abc import Callable

import torch
from torch import Tensor

from ..data.examples import Batch

# Steps that are taken as usual first, which compiles, picks kernels and fills the optimisers' state.
WARM_STEPS = 3


class ReplayedStep:
    def __init__(self, step: Callable[[Batch], dict[str, Tensor]], device: torch.device) -> None:
        self.step, self.device, self.taken = step, device, 0
        self.graph, self.stream = torch.cuda.CUDAGraph(), torch.cuda.Stream(device)

    def __call__(self, batch: Batch) -> dict[str, Tensor]:
        self.taken += 1
        if self.taken <= WARM_STEPS:
            self.inputs = batch.to(self.device)
            self.stream.wait_stream(torch.cuda.current_stream())
            with torch.cuda.stream(self.stream), torch.backends.cudnn.flags(enabled=True, benchmark=True):
                losses = self.step(self.inputs)
            torch.cuda.current_stream().wait_stream(self.stream)
            return losses
        if self.taken == WARM_STEPS + 1:
            # Another thread pins the next batches meanwhile.
            recording = torch.cuda.graph(self.graph, stream=self.stream, capture_error_mode="thread_local")
            with recording, torch.backends.cudnn.flags(enabled=True, benchmark=True):
                self.losses = self.step(self.inputs)
        for recorded, new in zip(self.inputs.tensors(), batch.tensors(), strict=True):
            recorded.copy_(new, non_blocking=True)
        self.graph.replay()
        return {name: loss.clone() for name, loss in self.losses.items()}
