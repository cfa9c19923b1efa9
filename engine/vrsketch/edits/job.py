"""What every mode of editing works with."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from ..geometry.arrays import Array
from ..geometry.sketch import Sketch
from ..models.base import Model, Progress
from ..options import Options
from .body import Body

# The model's grid gives a part over 100,000 faces, which would swamp the mesh that it is added to.
PART_FACES = 8000


@dataclass(frozen=True)
class Job:
    """`model` is called only by the edits that need one."""

    body: Body
    model: Callable[[], Model]
    options: Options
    progress: Progress

    @property
    def calming(self) -> float:
        return 1.0 if self.options.smoothing is None else 2 * self.options.smoothing

    @property
    def shaping(self) -> Options:
        """For the model. Symmetry is about the body's middle, and so is not its concern."""
        own, faces = self.options, self.options.faces or PART_FACES
        return Options(own.seed, own.steps, smoothing=own.smoothing, preview=own.preview, faces=faces)

    def asked_radii(self, line: Sketch, path: Array, usual: Array) -> Array:
        """For the points of a path along one stroke: its thickness or its radii if it has them, and else the usual."""
        if line.thicknesses is not None and line.thicknesses[0] > 0:
            return np.full(len(path), line.thicknesses[0] / 2)
        if self.options.use_radius and line.radii is not None and 0 < line.radii.min() <= line.radii.max() < np.inf:
            return np.interp(np.linspace(0, line.travel[-1], len(path)), line.travel, line.radii)
        return usual
