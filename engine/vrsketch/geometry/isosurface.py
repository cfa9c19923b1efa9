"""From a distance field to a clean, closed mesh."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ..errors import VRSketchError
from .arrays import Array
from .cubes import march
from .graphs import components
from .mesh import Mesh
from .nearby import nearest_within
from .sketch import Sketch

# In the model's units, a stroke this near to a piece of the mesh draws that piece.
STROKE_REACH = 0.05
# A small piece stays if this length of stroke draws it.
LEAST_STROKE = 0.2
# A stroke no longer than this is a dot, which asks for no piece of its own.
DOT_LENGTH = 0.04
# As a share of the largest piece's volume: a piece that stays although no stroke touches it.
LARGE_PIECE = 0.1
# The same where there are only views, whose strokes need touch nothing. A slender leg is more than this.
CRUMB = 0.003


def extract_surface(field: Array, origin: Array, cell: float) -> Mesh:
    """Mesh the zero level of a field that is negative inside and of order one. `origin` is its first node."""
    least, most = field.min(), field.max()
    if not np.isfinite([least, most]).all():
        raise VRSketchError("the model gave numbers that are not finite; try the CPU device or another model")
    if least >= 0:
        raise VRSketchError("these strokes do not suggest a shape yet; draw some more")
    vertices, faces = march(field)
    return Mesh(vertices * cell + origin, faces)


@dataclass(frozen=True)
class Pieces:
    """A mesh's connected pieces: the piece of each vertex, and each piece's volume, which is negative for a cavity."""

    mesh: Mesh
    of_vertex: Array
    volume: Array

    @classmethod
    def of(cls, mesh: Mesh) -> Pieces:
        piece = components(mesh.faces[:, :2].ravel(), mesh.faces[:, 1:].ravel(), len(mesh.vertices))
        if not piece.any():
            return cls(mesh, piece, np.ones(1))
        (ax, bx, cx), (ay, by, cy), (az, bz, cz) = (np.take(column, mesh.faces.T) for column in mesh.vertices.T)
        volumes = ((bx - ax) * (cy - ay) - (by - ay) * (cx - ax)) * (az + bz + cz)
        return cls(mesh, piece, np.bincount(piece[mesh.faces[:, 0]], volumes, piece.max() + 1))

    def touching(self, points: Array, among: Array | None = None) -> tuple[Array, Array]:
        """The indices of the points within reach of a solid piece, or one of a mask, and their nearest vertices."""
        solid = np.flatnonzero((self.volume > 0 if among is None else among)[self.of_vertex])
        near, nearest = nearest_within(points, self.mesh.vertices.take(solid, axis=0), STROKE_REACH)
        return near, solid[nearest]

    def wanted(self, dense: Sketch) -> Array:
        """False for sealed cavities, and for small pieces that nobody drew."""
        kept = self.volume > (LARGE_PIECE if len(dense) else CRUMB) * self.volume.max()
        if (is_small := ~kept & (self.volume > 0)).any():
            # Other strokes have no say, and they are most of the work.
            dense = dense.take(np.unique(dense.owners[self.touching(dense.points, is_small)[0]]))
            near, vertex = self.touching(dense.points)
            kept |= (
                np.bincount(self.of_vertex[vertex], np.linalg.norm(dense.steps[near], axis=1), len(kept)) > LEAST_STROKE
            )
            # However small, a piece stays if a line would be lost without it.
            is_shown = np.bincount(dense.owners[self.touching(dense.points, kept)[0]], minlength=len(dense))
            is_lost = (2 * is_shown < dense.counts) & (dense.lengths > DOT_LENGTH)
            kept[self.of_vertex[vertex[is_lost[dense.owners[near]]]]] = True
        return np.asarray(kept)

    def without_debris(self, dense: Sketch) -> Mesh:
        kept = self.wanted(dense)
        if kept.all():
            return self.mesh
        kept, faces = kept[self.of_vertex], self.mesh.faces
        return Mesh(self.mesh.vertices[kept], (np.cumsum(kept, dtype=faces.dtype) - 1)[faces[kept[faces[:, 0]]]])
