"""What a file of geometry holds: faces, lines or bare points, in any mix."""

from __future__ import annotations

from dataclasses import dataclass, field

import numpy as np

from ..errors import VRSketchError
from ..geometry.arrays import Array
from ..geometry.chains import chain_edges
from ..geometry.mesh import Mesh
from ..geometry.sketch import Sketch
from .conventions import check_face_count, check_point_count
from .polygons import Polygons
from .tubes import strokes_of_tubes


@dataclass(frozen=True, eq=False)
class Contents:
    """In the file's own axes. `edges` is (k, 2), the segments of the lines in the order of the file."""

    vertices: Array
    polygons: Polygons = field(default_factory=lambda: Polygons.of_rows([]))
    edges: Array = field(default_factory=lambda: np.zeros((0, 2), dtype=np.int64))

    def __post_init__(self) -> None:
        check_face_count(int((self.polygons.counts - 2).sum()))
        for kind, indices in (("a face", self.polygons.corners), ("an edge", self.edges)):
            if indices.size and (indices.min() < 0 or indices.max() >= len(self.vertices)):
                raise VRSketchError(f"{kind} refers to a vertex that does not exist")
        if not np.isfinite(self.vertices.sum(axis=1)[self.polygons.corners]).all():
            raise VRSketchError("a vertex has a coordinate that is not a finite number")

    def mesh(self) -> Mesh:
        return Mesh(self.vertices, self.polygons.triangles(self.vertices))

    def sketch(self) -> Sketch:
        """The lines, and the strokes that were exported as tubes or ribbons. A model beside them is left out."""
        check_point_count(len(self.edges))
        sketch = Sketch.join([chain_edges(self.vertices, self.edges), strokes_of_tubes(self.vertices, self.polygons)])
        if not len(sketch) and len(self.polygons):
            raise VRSketchError(
                "the file has no polylines or curves, and its faces are not tubes or ribbons, so it is not a sketch. "
                "`vrsketch sketch`, or Mesh to Sketch in Blender, draws one of a mesh"
            )
        return sketch

    def is_mostly_lines(self) -> bool:
        """Whether the lines would reach halfway round a square with the area of the faces."""
        if not len(self.edges):
            return False
        size = len(self.vertices)
        loose = self.edges[~np.isin(np.sort(self.edges) @ (size, 1), np.sort(self.polygons.sides()) @ (size, 1))]
        length = np.linalg.norm(np.diff(self.vertices[loose], axis=1), axis=2).sum()
        return bool(length >= 2 * np.sqrt(np.linalg.norm(self.polygons.area_vectors(self.vertices), axis=1).sum()))
