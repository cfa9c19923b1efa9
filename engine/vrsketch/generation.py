"""Strokes in, mesh out: the one path that Python, the command line and Blender all take, with either model."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np
import torch
from torch import Tensor

from .arrays import Array, times
from .field import FineField
from .frame import UNFINISHED_REACH, Frame
from .hardware import choose_precision, computing_in
from .mesh import Mesh
from .meshing import Pieces
from .model.prompt import densify
from .options import Options
from .rods import apply_radii
from .sketch import Sketch

# Called as each stage starts, with its name and the share of the work that is done.
Progress = Callable[[str, float], None]


def quietly(stage: str, done: float) -> None:
    pass


class Generator(ABC):
    def __init__(self, device: torch.device) -> None:
        self.device, self.precision = device, choose_precision(device)

    @abstractmethod
    def fields(self, sketch: Sketch, options: Options, seeds: Sequence[int], progress: Progress) -> list[FineField]:
        """The shapes of a centred sketch, each in a box that is centred on it if a symmetry is asked for."""

    def generate(self, sketch: Sketch, options: Options, progress: Progress = quietly) -> Mesh:
        return self.variations(sketch, options, [options.seed], progress)[0]

    def variations(
        self, sketch: Sketch, options: Options, seeds: Sequence[int], progress: Progress = quietly
    ) -> list[Mesh]:
        """A mesh for each of `seeds`, which take the place of the options' own."""
        progress("Reading strokes", 0)
        sketch = sketch.checked()
        turn = np.eye(3) if options.symmetry else self.squaring(sketch)
        points = times(sketch.points, turn.T)
        frame = Frame.around(points, 1 if options.finished else UNFINISHED_REACH)
        # Rounding removes the last bits that units and position leave, which half precision would magnify.
        sketch = sketch.moved(frame.to_model(points).round(6))
        if not options.finished:
            sketch = self.completed(sketch)
        if options.mirror_axis is not None:
            sketch = sketch.with_image(options.mirror_axis)
        with torch.inference_mode(), computing_in(self.precision, self.device):
            fields = self.fields(sketch, options, seeds, progress)
        progress("Meshing", 0.8)
        dense = densify(sketch)
        if dense.radii is not None:
            dense = replace(dense, radii=dense.radii / frame.scale)
        meshes = (self.mesh(field, dense, options) for field in fields)
        return [Mesh(times(frame.to_user(mesh.vertices), turn), mesh.faces) for mesh in meshes]

    def squaring(self, sketch: Sketch) -> Array:
        """The turn that the sketch is given first, as a matrix."""
        return np.eye(3)

    def completed(self, sketch: Sketch) -> Sketch:
        """An unfinished sketch, with any strokes that are drawn for the user."""
        return sketch

    def mesh(self, field: FineField, dense: Sketch, options: Options) -> Mesh:
        mirror = options.mirror_axis
        if mirror is not None:
            field = replace(field, values=(field.values + np.flip(field.values, mirror)) / 2)
        if options.use_radius:
            field = apply_radii(field, dense)
        if options.preview:
            field = field.halved()
        return self.pieces(field, dense, options).without_debris(dense)

    def pieces(self, field: FineField, dense: Sketch, options: Options) -> Pieces:
        return field.pieces()

    def noise(self, shape: tuple[int, ...], seed: int) -> Tensor:
        """Drawn on the CPU, so that a seed means the same on every device."""
        return torch.randn(shape, generator=torch.Generator().manual_seed(seed)).to(self.device)

    def wait_for_device(self) -> None:
        if self.device.type != "cpu":
            torch.accelerator.synchronize(self.device)
