"""Strokes in, mesh out: the one path that Python, the command line and Blender all take, with either model."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import replace

import numpy as np
import torch
from torch import Tensor

from .field import FineField
from .frame import UNFINISHED_REACH, Frame
from .hardware import choose_precision, computing_in
from .mesh import Mesh
from .model.prompt import densify
from .options import Options
from .rods import apply_radii, bridge_gaps
from .sketch import Sketch

# Called as each stage starts, with its name and the share of the work that is done.
Progress = Callable[[str, float], None]


def quietly(stage: str, done: float) -> None:
    pass


class Generator(ABC):
    def __init__(self, device: torch.device) -> None:
        self.device, self.precision = device, choose_precision(device)

    @abstractmethod
    def field(self, sketch: Sketch, options: Options, progress: Progress) -> FineField:
        """The shape of a centred sketch, in a box that is centred on it if a symmetry is asked for."""

    def generate(self, sketch: Sketch, options: Options, progress: Progress = quietly) -> Mesh:
        progress("Reading strokes", 0)
        frame = Frame.around(sketch.checked().points, 1 if options.finished else UNFINISHED_REACH)
        # Rounding removes the last bits that units and position leave, which half precision would magnify.
        sketch = sketch.moved(frame.to_model(sketch.points).round(6))
        mirror = options.mirror_axis
        if mirror is not None:
            sketch = Sketch.join([sketch, sketch.moved(sketch.points * (1 - 2 * np.eye(3)[mirror]))])
        with torch.inference_mode(), computing_in(self.precision, self.device):
            field = self.field(sketch, options, progress)

        progress("Meshing", 0.8)
        if mirror is not None:
            field = replace(field, values=(field.values + np.flip(field.values, mirror)) / 2)
        dense = densify(sketch)
        if options.use_radius and dense.radii is not None:
            field = apply_radii(field, replace(dense, radii=dense.radii / frame.scale))
        if options.preview:
            field = field.halved()
        pieces = field.pieces()
        if bridged := bridge_gaps(field, pieces, dense):
            pieces = bridged.pieces()
        mesh = pieces.without_debris(dense)
        return Mesh(frame.to_user(mesh.vertices), mesh.faces)

    def noise(self, shape: tuple[int, ...], seed: int) -> Tensor:
        """Drawn on the CPU, so that a seed means the same on every device."""
        return torch.randn(shape, generator=torch.Generator().manual_seed(seed)).to(self.device)

    def wait_for_device(self) -> None:
        if self.device.type != "cpu":
            torch.accelerator.synchronize(self.device)
