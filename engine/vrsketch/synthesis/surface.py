"""A mesh as it comes, made ready for tracing: welded, in the model's frame, and with its visible side known."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import ndimage

from ..errors import VRSketchError
from ..geometry.arrays import Array, ranks
from ..geometry.frame import Frame
from ..geometry.mesh import Mesh
from ..geometry.weld import welded

# In the shape's size, vertices this near to each other are one that an exporter has split.
WELD = 1e-5
# Of the grid that tells the outside from inner walls. An opening narrower than this counts as closed.
VOXEL = 0.025
# This bounds the time that a mesh of huge area takes to fill that grid.
MAX_SAMPLES = 12_000_000


@dataclass(frozen=True)
class Surface:
    vertices: Array
    faces: Array
    frame: Frame

    @classmethod
    def of(cls, mesh: Mesh) -> Surface:
        """Join vertices that were split at seams, and drop faces that are repeated or have no area."""
        frame = Frame.around(mesh.vertices[np.unique(mesh.checked().faces)])
        vertices, faces = welded(frame.to_model(mesh.vertices), mesh.faces, WELD)
        faces = faces[cls(vertices, faces, frame).areas > 1e-14]
        if not len(faces):
            raise VRSketchError("the mesh has no face with an area")
        return cls(vertices, faces, frame)

    @cached_property
    def areas(self) -> Array:
        a, b, c = self.vertices[self.faces.T]
        return np.linalg.norm(np.cross(b - a, c - a), axis=1) / 2

    def sample(self, count: int, rng: np.random.Generator) -> tuple[Array, Array]:
        """Points spread evenly over all faces, and their unit normals."""
        return Mesh(self.vertices, self.faces).sample(0, count, rng)

    def shows(self, points: Array) -> Array:
        """Which points of the surface can be reached from outside, unlike inner walls and buried parts."""
        return self._near_outside[tuple(_voxels(points).T)]

    @cached_property
    def _near_outside(self) -> Array:
        empty = np.ones(_voxels(np.ones(3)) + 4, dtype=bool)
        spacing = max(0.4 * VOXEL, (self.areas.sum() / MAX_SAMPLES) ** 0.5)
        for chunk in np.array_split(self.faces, len(self.faces) // 5000 + 1):
            empty[tuple(_voxels(_cover(self.vertices[chunk].astype(np.float32), spacing)).T)] = False
        regions = ndimage.label(empty)[0]
        return np.asarray(ndimage.maximum_filter(regions == regions[0, 0, 0], 3))


def _voxels(points: Array) -> Array:
    # The odd offset keeps the faces of the bounding box off the voxels' borders.
    return (points / VOXEL + (1 / VOXEL + 2.37)).astype(np.int32)


def _cover(triangles: Array, spacing: float) -> Array:
    """Points on (n, 3, 3) triangles, at most `spacing` apart, in rows along each one's longest side."""
    sides = np.linalg.norm(np.roll(triangles, 1, axis=1) - np.roll(triangles, 2, axis=1), axis=2)
    small = sides.max(axis=1) < spacing
    corners, triangles, sides = triangles[small].reshape(-1, 3), triangles[~small], sides[~small]
    index = np.arange(len(triangles))
    apex, left, right = (triangles[index, (sides.argmax(axis=1) + shift) % 3] for shift in range(3))
    base = sides.max(axis=1)
    rows = (np.linalg.norm(np.cross(left - apex, right - apex), axis=1) / base / spacing).astype(np.int64) + 2
    face = np.repeat(index, rows)
    level = (ranks(rows) / (rows[face] - 1)).astype(np.float32)
    counts = (level * base[face] / spacing).astype(np.int64) + 2
    start = apex[face] + level[:, None] * (left - apex)[face]
    step = (level / (counts - 1)).astype(np.float32)[:, None] * (right - left)[face]
    along = ranks(counts).astype(np.float32)[:, None]
    return np.concatenate([corners, np.repeat(start, counts, axis=0) + along * np.repeat(step, counts, axis=0)])
