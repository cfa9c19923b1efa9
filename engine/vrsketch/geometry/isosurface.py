"""From a distance field to a clean, closed mesh."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components
from scipy.spatial import KDTree
from skimage.measure import marching_cubes

from ..errors import VRSketchError
from .arrays import Array
from .mesh import Mesh
from .sketch import Sketch

# In the model's units: a piece stays if this length of stroke runs within reach of it.
STROKE_REACH = 0.05
LEAST_STROKE = 0.2
# A stroke no longer than this is a dot, which asks for no piece of its own.
DOT_LENGTH = 0.04


def extract_surface(field: Array, origin: Array, cell: float) -> Mesh:
    """Mesh the zero level of a field that is negative inside and of order one. `origin` is its first node."""
    if not np.isfinite(field).all():
        raise VRSketchError("the model gave numbers that are not finite; try the CPU device or another model")
    if field.min() >= 0:
        raise VRSketchError("these strokes do not suggest a shape yet; draw some more")
    # Values near zero would put vertices on top of each other, and the border closes shapes that reach the edge.
    field = np.pad(np.where(np.abs(field) < 0.01, np.copysign(np.float32(0.01), field), field), 1, constant_values=1)
    # The default method, Lewiner's, leaves open edges where values tie.
    vertices, faces, _, _ = marching_cubes(field, 0, method="lorensen")
    return Mesh((vertices.astype(np.float64) - 1) * cell + origin, faces)


@dataclass(frozen=True)
class Pieces:
    """A mesh's connected pieces: the piece of each vertex, and each piece's volume, which is negative for a cavity."""

    mesh: Mesh
    of_vertex: Array
    volume: Array

    @classmethod
    def of(cls, mesh: Mesh) -> Pieces:
        start, end = mesh.faces[:, :2].ravel(), mesh.faces[:, 1:].ravel()
        links = coo_array((np.ones(len(start), dtype=bool), (start, end)), shape=(len(mesh.vertices),) * 2)
        count, piece = connected_components(links, directed=False)
        if count == 1:
            return cls(mesh, piece, np.ones(1))
        a, b, c = mesh.vertices[mesh.faces.T]
        return cls(mesh, piece, np.bincount(piece[mesh.faces[:, 0]], np.einsum("ij,ij->i", a, np.cross(b, c)), count))

    def touching(self, points: Array, among: Array | None = None) -> tuple[Array, Array]:
        """The indices of the points within reach of a solid piece, or one of a mask, and their nearest vertices."""
        solid = np.flatnonzero((self.volume > 0 if among is None else among)[self.of_vertex])
        tree = KDTree(self.mesh.vertices[solid], balanced_tree=False, compact_nodes=False)
        distance, nearest = tree.query(points, distance_upper_bound=STROKE_REACH)
        near = np.flatnonzero(np.isfinite(distance))
        return near, solid[nearest[near]]

    def wanted(self, dense: Sketch) -> Array:
        """False for sealed cavities, and for small pieces that nobody drew."""
        kept = self.volume > 0.1 * self.volume.max()
        if (~kept & (self.volume > 0)).any():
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
