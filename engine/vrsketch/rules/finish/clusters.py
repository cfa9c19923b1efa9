"""A mesh in which each vertex stands for a cluster of the dense mesh's vertices, and remembers their planes."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ...geometry.arrays import Array
from . import quadrics
from .columns import around_vertices, corners_of, dot, length, normalised, sides_of
from .skin import Skin

# In the model's units: a face weighs as much as it would on a coat this thick, so thin limbs and tips weigh more.
COAT = 0.02
# A vertex may stray from its cluster's planes by this share of their radius of curvature.
# That lets a rod become a prism of three sides, but neither flat nor a spike.
STRAY_SHARE = 0.38
# In the model's units: less than this is only the grid's ripple, and is always allowed.
LEAST_STRAY = 0.012
# The share of the shape's mean depth that may be added to that. Boards are hardly curved, and would lose corners.
DEPTH_SHARE = 0.12
# Clusters that face apart by more than this cosine are the two sides of something thin, and stay apart.
OPPOSED = -0.6
# Without it a vertex could lie anywhere on a flat face or along a straight crease.
STIFFNESS = 1e-4

# The rows of `Clusters.sums`.
QUADRIC, NORMAL, AREA, BENDING = slice(10), slice(10, 13), 13, 14


@dataclass(frozen=True, eq=False)
class Clusters:
    """`sums` has a column for each vertex, and `founders` one of the dense vertices of its cluster."""

    skin: Skin
    sums: Array
    founders: Array
    most_stray: float

    @classmethod
    def of(cls, skin: Skin) -> Clusters:
        areas = length(skin.area_normals)
        corners, normals = corners_of(skin.points, skin.faces), corners_of(skin.vertex_normals, skin.faces)
        curvature = np.sqrt(2 * _squared_sides(normals) / _squared_sides(corners).clip(1e-12))
        planes = quadrics.of_planes(normalised(skin.area_normals), corners[0], areas * (1 + COAT * curvature) ** 2)
        sums = np.vstack([planes, skin.area_normals, areas, areas * curvature])
        # Three times the volume over the area, which of a ball is its radius.
        depth = dot(skin.area_normals, corners[0]).sum() / areas.sum()
        sums = around_vertices(sums, skin.faces, skin.count)
        return cls(skin, sums, np.arange(skin.count), LEAST_STRAY + DEPTH_SHARE * depth)

    def edges(self) -> Array:
        """(2, k), each edge once."""
        start, end = sides_of(self.skin.faces)
        once = start < end
        if self.skin.axis is not None:
            once |= self.skin.seam[start] & self.skin.seam[end]
        return np.array([start, end]).compress(once, axis=1)

    def merged_places(self, edges: Array) -> tuple[Array, Array]:
        """Where each edge's two clusters are best served by one vertex, and its error there."""
        planes = np.add(*corners_of(self.sums[QUADRIC], edges))
        (start, end), areas = corners_of(self.skin.points, edges), self.sums[AREA][edges] + 1e-30
        near = start + (end - start) * (areas[1] / areas.sum(axis=0))
        if (axis := self.skin.axis) is not None:
            on_seam = self.skin.seam[edges].any(axis=0)
            planes[:, on_seam] = quadrics.without_axis(planes[:, on_seam], axis)
            near[axis, on_seam] = 0
        places = quadrics.best_points(planes, near, STIFFNESS)
        return places, quadrics.error(planes, places)

    def keep_their_part(self, edges: Array, places: Array) -> Array:
        """Whether each edge can shrink to its place without wasting a limb or flattening a board."""
        ends = corners_of(self.sums, edges)
        kept = dot(*(normalised(end[NORMAL]) for end in ends)) > OPPOSED
        for end in ends:
            stray = np.clip(STRAY_SHARE * end[AREA] / end[BENDING].clip(1e-30), LEAST_STRAY, self.most_stray)
            kept &= quadrics.error(end, places) <= stray**2 * quadrics.weight(end)
        if (axis := self.skin.axis) is not None:
            on_seam = self.skin.seam[edges].any(axis=0)
            kept &= np.where(on_seam, places[axis] == 0, places[axis] > LEAST_STRAY / 8)
        return np.asarray(kept)

    def collapsed(self, edges: Array, places: Array) -> Clusters:
        """After these edges, which share no vertex, have each shrunk to its place."""
        (kept, gone), points, sums = edges, self.skin.points.copy(), self.sums.copy()
        points[:, kept] = places
        sums[:, kept] += sums.take(gone, axis=1)
        stays = np.ones(self.skin.count, bool)
        stays[gone] = False
        number = np.cumsum(stays) - 1
        number[gone] = number[kept]
        faces = number[self.skin.faces]
        skin = Skin(points.compress(stays, axis=1), faces.compress(has_area(faces), axis=1), self.skin.axis)
        return Clusters(skin, sums.compress(stays, axis=1), self.founders[stays], self.most_stray)


def has_area(faces: Array) -> Array:
    return np.asarray((faces[0] != faces[1]) & (faces[1] != faces[2]) & (faces[2] != faces[0]))


def _squared_sides(corners: list[Array]) -> Array:
    sides = (corners[0] - corners[1], corners[1] - corners[2], corners[2] - corners[0])
    return np.asarray(sum(dot(side, side) for side in sides))
