"""The surface that finishing works on. Of a symmetric shape it is one half, so the result mirrors exactly."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ...geometry.arrays import Array
from ...geometry.mesh import Mesh
from .columns import area_normals, around_vertices, columns, normalised, sides_of

# In the model's units: a vertex this near to the mirror plane is on it. Marching cubes works in single precision.
ON_PLANE = 2e-5


@dataclass(frozen=True, eq=False)
class Skin:
    """`points` is (3, n), and `faces` is (3, m) or (4, m). With an `axis`, it ends where that coordinate is zero."""

    points: Array
    faces: Array
    axis: int | None = None

    @classmethod
    def of(cls, mesh: Mesh, axis: int | None = None) -> Skin:
        skin = cls(columns(mesh.vertices), columns(mesh.faces).astype(np.intp))
        return skin if axis is None else _half(skin, axis)

    @property
    def count(self) -> int:
        return int(self.points.shape[1])

    @property
    def face_count(self) -> int:
        """Of the whole shape."""
        return int(self.faces.shape[1]) * (1 if self.axis is None else 2)

    @cached_property
    def seam(self) -> Array:
        """Which vertices are on the mirror plane."""
        return np.zeros(self.count, bool) if self.axis is None else np.asarray(self.points[self.axis] == 0)

    @cached_property
    def area_normals(self) -> Array:
        return area_normals(self.points, self.faces)

    @cached_property
    def vertex_normals(self) -> Array:
        return normalised(self.flat_on_seam(around_vertices(self.area_normals, self.faces, self.count)))

    def flat_on_seam(self, vectors: Array) -> Array:
        """One vector for each vertex. Those of the seam are laid into the mirror plane."""
        if self.axis is not None:
            vectors = vectors.copy()
            vectors[self.axis, self.seam] = 0
        return vectors

    def moved(self, points: Array) -> Skin:
        return replace(self, points=self.on_own_side(points))

    def on_own_side(self, points: Array, vertices: Array | slice = slice(None)) -> Array:
        """New places for these vertices, with the seam still on the mirror plane and the rest not across it."""
        if self.axis is not None:
            points = points.copy()
            points[self.axis] = np.where(self.seam[vertices], 0, points[self.axis].clip(min=ON_PLANE))
        return points

    def whole(self) -> Skin:
        """With its mirror image, whose vertices and faces come after its own."""
        if self.axis is None:
            return self
        image = self.points[:, ~self.seam]
        image[self.axis] *= -1
        partner = np.where(self.seam, np.arange(self.count), self.count + np.cumsum(~self.seam) - 1)
        # The first corner stays first, so that quads split along mirrored diagonals.
        turned = partner[np.roll(self.faces[::-1], 1, axis=0)]
        return Skin(np.hstack([self.points, image]), np.hstack([self.faces, turned]))

    def triangles(self) -> Array:
        """Quad `i` gives triangles `i` and `i + m`."""
        return self.faces if len(self.faces) == 3 else np.hstack([self.faces[:3], self.faces[[0, 2, 3]]])

    def mesh(self) -> Mesh:
        whole = self.whole()
        quads = columns(whole.faces) if len(whole.faces) == 4 else None
        return Mesh(columns(whole.points), columns(whole.triangles()), quads=quads)

    def compacted(self) -> Skin:
        """Without the vertices that no face uses."""
        used = np.bincount(self.faces.ravel(), minlength=self.count) > 0
        return replace(self, points=self.points[:, used], faces=(np.cumsum(used) - 1)[self.faces])


def _half(skin: Skin, axis: int) -> Skin:
    points = skin.points.copy()
    points[axis, np.abs(points[axis]) < ON_PLANE] = 0
    start, end = sides_of(skin.faces)
    crossing = (points[axis, start] > 0) & (points[axis, end] < 0)
    start, end = start[crossing], end[crossing]
    cuts = points[:, start] + (points[:, end] - points[:, start]) * (
        points[axis, start] / (points[axis, start] - points[axis, end])
    )
    cuts[axis] = 0
    faces, points = split_edges(skin.faces, start, end, skin.count), np.hstack([points, cuts])
    return Skin(points, faces[:, (points[axis][faces] > 0).any(axis=0)], axis).compacted()


def split_edges(faces: Array, start: Array, end: Array, first_new: int) -> Array:
    """The triangles after a vertex is put into each of these edges. The new vertices count from `first_new`."""
    if not len(start):
        return faces
    keys = np.minimum(start, end) << 32 | np.maximum(start, end)
    order = np.argsort(keys)
    touched = np.zeros(first_new + len(start), bool)
    touched[start] = touched[end] = True
    near = touched[faces].sum(axis=0) > 1
    done, faces = [faces[:, ~near]], faces[:, near]
    while faces.size:
        following = np.roll(faces, -1, axis=0)
        sides = np.minimum(faces, following) << 32 | np.maximum(faces, following)
        edge = order[np.searchsorted(keys, sides, sorter=order).clip(max=len(keys) - 1)]
        is_split = keys[edge] == sides
        done.append(faces[:, ~is_split.any(axis=0)])
        face = np.flatnonzero(is_split.any(axis=0))
        side = is_split[:, face].argmax(axis=0)
        a, b, c = (faces[(side + turn) % 3, face] for turn in range(3))
        middle = first_new + edge[side, face]
        faces = np.hstack([[a, middle, c], [middle, b, c]])
    return np.hstack(done)
