"""Faces with any number of corners, and their triangles."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..geometry.arrays import Array, ranks, unit


@dataclass(frozen=True, eq=False)
class Polygons:
    """`corners` has the vertex numbers of one face after another, and `counts` how many each has: at least three."""

    corners: Array
    counts: Array

    @classmethod
    def of(cls, corners: Array, counts: Array) -> Polygons:
        """Faces with fewer than three corners have no area, and are dropped."""
        whole = counts >= 3
        return cls(corners[np.repeat(whole, counts)].astype(np.int64), counts[whole])

    @classmethod
    def of_rows(cls, rows: Sequence[Array] | Array) -> Polygons:
        if isinstance(rows, np.ndarray) and rows.ndim == 2:
            return cls.of(rows.ravel(), np.full(len(rows), rows.shape[1]))
        return cls.of(np.concatenate([np.zeros(0, np.int64), *rows]), np.fromiter(map(len, rows), np.int64))

    def __len__(self) -> int:
        return len(self.counts)

    @cached_property
    def starts(self) -> Array:
        return np.cumsum(self.counts) - self.counts

    @cached_property
    def _next(self) -> Array:
        """The place in `corners` that follows each, round its face."""
        following = np.arange(1, len(self.corners) + 1)
        following[self.starts + self.counts - 1] = self.starts
        return following

    def __getitem__(self, chosen: Array) -> Polygons:
        """The faces that are True in this mask."""
        return Polygons(self.corners[np.repeat(chosen, self.counts)], self.counts[chosen])

    def sides(self) -> Array:
        """(k, 2): the edge that leaves each corner."""
        return np.stack([self.corners, self.corners[self._next]], axis=1)

    def area_vectors(self, vertices: Array) -> Array:
        """Each face's normal, as long as its area."""
        offsets = vertices[self.corners] - np.repeat(vertices[self.corners[self.starts]], self.counts, axis=0)
        return np.add.reduceat(np.cross(offsets, offsets[self._next]), self.starts) / 2

    def fans(self) -> Array:
        """Triangles from each face's first corner, which cover it rightly only if it is convex."""
        first = np.repeat(self.starts, self.counts - 2)
        second = first + 1 + ranks(self.counts - 2)
        return self.corners[np.stack([first, second, second + 1], axis=1)]

    def triangles(self, vertices: Array) -> Array:
        return self.corners[self.triangle_corners(vertices)]

    def triangle_corners(self, vertices: Array) -> Array:
        """(m, 3) places in `corners`."""
        places = Polygons(np.arange(len(self.corners)), self.counts)
        if (self.counts == 3).all():
            return places.corners.reshape(-1, 3)
        normals = self.area_vectors(vertices)
        steps = vertices[self.corners[self._next]] - vertices[self.corners]
        turns = np.einsum("ij,ij->i", np.cross(steps, steps[self._next]), np.repeat(normals, self.counts, axis=0))
        # A repeated corner can hide an inward turn, so no turn at all is not trusted either.
        is_convex = (np.minimum.reduceat(turns, self.starts) > 0) | (self.counts == 3) | ~normals.any(axis=1)
        others = places[~is_convex]
        rings = np.split(others.corners, others.starts[1:]) if len(others) else []
        pairs = zip(rings, normals[~is_convex], strict=True)
        clipped = (ring[_ears(vertices[self.corners[ring]], normal)] for ring, normal in pairs)
        return np.concatenate([places[is_convex].fans(), *clipped])

    def owners(self, places: Array) -> Array:
        """The face of each of these places in `corners`."""
        return np.repeat(np.arange(len(self)), self.counts)[places]


def _ears(vertices: Array, normal: Array) -> Array:
    """The triangles of a concave face, wound as it is."""
    # Blender imports this module for sketches, and lacks this library.
    from mapbox_earcut import triangulate_float64

    across = unit(np.cross(normal, np.eye(3)[np.abs(normal).argmin()]))
    flat = (vertices - vertices[0]) @ np.stack([across, np.cross(unit(normal), across)], axis=1)
    triangles = triangulate_float64(flat, np.array([len(flat)], dtype=np.uint32)).reshape(-1, 3)
    a, b, c = vertices[triangles.T]
    return triangles if np.cross(b - a, c - a).sum(axis=0) @ normal > 0 else triangles[:, ::-1]
