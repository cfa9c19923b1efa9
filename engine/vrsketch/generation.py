"""Strokes in, mesh out: the one path that Python, the command line and Blender all take, with either model."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np
import torch
from scipy.spatial import KDTree
from torch import Tensor

from .arrays import Array, times
from .completing import completed
from .field import FineField
from .flattening import flatten_faces
from .frame import UNFINISHED_REACH, Frame
from .hardware import choose_precision, computing_in
from .heading import squaring_turn
from .ironing import iron
from .mesh import Mesh
from .model.grids import FINE_BAND
from .model.prompt import densify
from .options import Options
from .outlines import mend_sheets
from .rods import apply_radii, bridge_gaps, mend_rods
from .sketch import Sketch

# Called as each stage starts, with its name and the share of the work that is done.
Progress = Callable[[str, float], None]

# In the model's units: the relief that is taken for the hand's error, with the steadiest and the shakiest hand.
HAND_ERRORS = (0.006, 0.028)


def quietly(stage: str, done: float) -> None:
    pass


class Generator(ABC):
    # Whether the sketch is squared up and completed, and the result is mended and tidied. The paper does none of that.
    assists = False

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
        turn = _squaring(sketch) if self.assists and not options.symmetry else np.eye(3)
        points = times(sketch.points, turn.T)
        frame = Frame.around(points, 1 if options.finished else UNFINISHED_REACH)
        # Rounding removes the last bits that units and position leave, which half precision would magnify.
        sketch = sketch.moved(frame.to_model(points).round(6))
        if self.assists and not options.finished:
            sketch = completed(sketch)
        mirror = options.mirror_axis
        if mirror is not None:
            sketch = Sketch.join([sketch, sketch.moved(sketch.points * (1 - 2 * np.eye(3)[mirror]))])
        with torch.inference_mode(), computing_in(self.precision, self.device):
            fields = self.fields(sketch, options, seeds, progress)
        progress("Meshing", 0.8)
        dense = densify(sketch)
        if dense.radii is not None:
            dense = replace(dense, radii=dense.radii / frame.scale)
        meshes = (self._mesh(field, dense, options) for field in fields)
        return [Mesh(times(frame.to_user(mesh.vertices), turn), mesh.faces) for mesh in meshes]

    def _mesh(self, given: FineField, dense: Sketch, options: Options) -> Mesh:
        field = mend_sheets(mend_rods(given, dense, options.finished), dense) if self.assists else given
        mirror = options.mirror_axis
        if mirror is not None:
            field = replace(field, values=(field.values + np.flip(field.values, mirror)) / 2)
        if options.use_radius:
            field = apply_radii(field, dense)
        if options.preview:
            field = field.halved()
        pieces = field.pieces()
        if bridged := bridge_gaps(field, pieces, dense):
            pieces = bridged.pieces()
        mesh = pieces.without_debris(dense)
        if not self.assists:
            return mesh
        tidy = flatten_faces(mesh, _hand_error(given, dense, options.smoothing))
        if not options.preview:
            tidy = iron(tidy, max(2 * (options.smoothing or 0) - 1, 0))
        return tidy if mirror is None else _moved_alike(mesh, tidy, mirror)

    def noise(self, shape: tuple[int, ...], seed: int) -> Tensor:
        """Drawn on the CPU, so that a seed means the same on every device."""
        return torch.randn(shape, generator=torch.Generator().manual_seed(seed)).to(self.device)

    def wait_for_device(self) -> None:
        if self.device.type != "cpu":
            torch.accelerator.synchronize(self.device)


def _squaring(sketch: Sketch) -> Array:
    sketch = sketch.moved(Frame.around(sketch.points).to_model(sketch.points).round(6))
    even = sketch.resample(max(0.04, sketch.travel[-1] / 3000))
    return squaring_turn(even.points, even.steps)


def _hand_error(field: FineField, dense: Sketch, smoothing: float | None) -> float:
    """Unless the user says, it shows in how far the strokes are from the surface."""
    if smoothing is not None:
        return float(np.interp(smoothing, (0, 1), HAND_ERRORS))
    return float(np.clip(2.6 * FINE_BAND * np.median(np.abs(field(dense.points[::4]))), *HAND_ERRORS))


def _moved_alike(symmetric: Mesh, moved: Mesh, axis: int) -> Mesh:
    """Give each vertex the mean of its own move and of its mirror image's."""
    flip, moves = 1 - 2 * np.eye(3)[axis], moved.vertices - symmetric.vertices
    partners = KDTree(symmetric.vertices, balanced_tree=False).query(symmetric.vertices * flip)[1]
    return Mesh(symmetric.vertices + (moves + moves[partners] * flip) / 2, symmetric.faces)
