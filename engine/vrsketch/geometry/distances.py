"""Signed distances to a closed mesh, within a box."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy import ndimage
from scipy.spatial import KDTree

from .arrays import Array, unit
from .mesh import Mesh
from .scan import Scan

# In cells: each sample of the surface stands for a disc of this radius, and together they leave no gap.
DISC = 0.75


@dataclass(frozen=True, eq=False)
class Distances:
    """A grid of which nodes are `inside`, and the `points` where its lines cross the surface, on these `faces`."""

    origin: Array
    cell: float
    inside: Array
    points: Array
    normals: Array
    faces: Array

    @classmethod
    def of(cls, mesh: Mesh, low: Array, high: Array, cell: float) -> Distances:
        shape = np.ceil((high - low) / cell).astype(int) + 1
        corners = ((mesh.vertices - low) / cell)[mesh.faces]
        points, faces = [], []
        for axes in ([1, 2, 0], [2, 0, 1], [0, 1, 2]):
            columns, rows, depth = shape[axes]
            scan = Scan.of(corners[:, :, axes], columns, rows)
            within = (scan.heights >= 0) & (scan.heights <= depth - 1)
            points.append(np.c_[*np.divmod(scan.lines, rows), scan.heights][within][:, np.argsort(axes)])
            faces.append(scan.faces[within])
        face = np.concatenate(faces)
        a, b, c = corners[face].transpose(1, 0, 2)
        normals = unit(np.cross(b - a, c - a))
        return cls(low, cell, scan.inside(tuple(shape)), np.concatenate(points) * cell + low, normals, face)

    def only(self, samples: Array) -> Distances:
        return replace(self, points=self.points[samples], normals=self.normals[samples], faces=self.faces[samples])

    @cached_property
    def _tree(self) -> KDTree:
        return KDTree(self.points, leafsize=24, balanced_tree=False, compact_nodes=False)

    def __call__(self, points: Array, reach: float = np.inf) -> Array:
        return self.measure(points, reach)[0]

    def measure(self, points: Array, reach: float = np.inf) -> tuple[Array, Array]:
        """Distances, negative inside and cut off at `reach`, and the nearest sample of each, or -1 beyond it."""
        gaps, nearest = self._tree.query(points, distance_upper_bound=reach + self.cell)
        is_inside = self.inside[self._nodes(points)]
        near = np.flatnonzero(np.isfinite(gaps))
        heights = np.einsum("ij,ij->i", points[near] - self.points[nearest[near]], self.normals[nearest[near]])
        aside = np.sqrt((gaps[near] ** 2 - heights**2).clip(0))
        # Within a cell of the surface, the nearest node may be on its other side.
        is_inside[near] = np.where(gaps[near] < self.cell, heights < 0, is_inside[near])
        gaps[near] = np.hypot(heights, (aside - DISC * self.cell).clip(0))
        return np.where(is_inside, -1, 1) * gaps.clip(max=reach), np.where(np.isfinite(gaps), nearest, -1)

    def band(self, reach: float) -> Array:
        """A mask of the nodes that may be within `reach` of the surface."""
        marked = np.zeros(self.inside.shape, bool)
        marked[self._nodes(self.points)] = True
        return np.asarray(ndimage.maximum_filter(marked, 2 * int(np.ceil(reach / self.cell)) + 1))

    def _nodes(self, points: Array) -> tuple[Array, ...]:
        nodes = ((points - self.origin) / self.cell).round().clip(0, np.array(self.inside.shape) - 1)
        return tuple(nodes.astype(np.intp).T)
