"""A mesh with its distance field and its traced lines, which can be sketched any number of times."""

from functools import cached_property

import numpy as np

from vrsketch import Mesh, Sketch, Style
from vrsketch.geometry.arrays import Array
from vrsketch.synthesis.sketcher import Sketcher
from vrsketch.synthesis.surface import Surface

from ..field import Field
from ..procedural.shapes import CURVE_SPACING, Shape
from .dataset import Entry
from .mesh_field import mesh_field
from .pair import outlined
from .samples import SAMPLES

# A line that lies deeper in the solid than this is hidden.
BURIED = 0.03


class TracedMesh:
    def __init__(self, mesh: Mesh) -> None:
        self.surface = Surface.of(mesh)
        self.field: Field = mesh_field(self.surface)

    @cached_property
    def sketcher(self) -> Sketcher:
        return Sketcher(self.surface)

    def sketch(self, rng: np.random.Generator) -> Sketch:
        return self.sketcher.draw(
            Style(int(rng.integers(2**31)), rng.uniform(0, 0.8), 0, int(rng.choice([0, 0, 0, 2, 5])))
        )

    def shape(self, rng: np.random.Generator) -> Shape:
        """For the draughtsman of procedural shapes, who has other habits than the sketcher."""
        lines = [self.sketcher.creases, self.sketcher.silhouettes]
        curves = Sketch.join(lines[:1] if rng.random() < 0.3 and len(lines[0]) > 8 else lines).resample(CURVE_SPACING)
        return outlined(self.field, curves.keep(self.field(curves.points) > -BURIED))

    def entry(self, sketches: list[Sketch], rng: np.random.Generator, by_hand: bool) -> Entry:
        points, normals = self.surface.sample(4 * SAMPLES, rng)
        visible: Array = np.resize(np.c_[points, normals][self.surface.shows(points)], (SAMPLES, 6))
        return Entry(self.field, visible, sketches, by_hand)
