"""What the pipeline asks of a model."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from typing import Self

import numpy as np
import torch
from torch import Tensor, nn

from ..geometry.drawing import Drawing
from ..geometry.field import FineField
from ..geometry.frame import Frame
from ..options import Options
from .device import choose_precision

# Called as each stage starts, with its name and the share of the work that is done.
Progress = Callable[[str, float], None]


def quietly(stage: str, done: float) -> None:
    pass


class Model(ABC):
    """A network on a device, with its sampler."""

    network: nn.Module
    reads_views = False
    # False for a model that needs rules to complete a sketch and to vary its shape.
    imagines = True
    reads_known = False

    def __init__(self, device: torch.device) -> None:
        self.device, self.precision = device, choose_precision(device)

    @abstractmethod
    def fields(self, drawing: Drawing, options: Options, seeds: Sequence[int], progress: Progress) -> list[FineField]:
        """The shapes of a centred drawing, each in a box that is centred on it if a symmetry is asked for."""

    def room_for(self, unfinished: Drawing, options: Options) -> Frame:
        """The frame to generate in, which holds what is still to be drawn. The drawing's longest side is 2."""
        return Frame(np.zeros(3), 1)

    def lean(self) -> Self:
        """Store the weights as they will be used, once rather than at each step. They can then train no further."""
        for layer in self.network.modules():
            if isinstance(layer, nn.Conv2d | nn.Conv3d | nn.Linear):
                layer.requires_grad_(False).to(self.precision)
            if isinstance(layer, nn.Conv3d):
                layer.weight.data = layer.weight.contiguous(memory_format=torch.channels_last_3d)
        return self

    def noise(self, shape: tuple[int, ...], seed: int) -> Tensor:
        """Drawn on the CPU, so that a seed means the same on every device."""
        return torch.randn(shape, generator=torch.Generator().manual_seed(seed)).to(self.device)

    def wait_for_device(self) -> None:
        if self.device.type != "cpu":
            torch.accelerator.synchronize(self.device)
