"""What is measured on a dense mesh, for finding its surfaces."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.ndimage import maximum_filter

from ....geometry.arrays import Array
from ..columns import around_vertices, length, normalised
from ..skin import Skin
from .web import Web

# A surface is fitted to about this many of its vertices.
PROBES = 600
# At an edge of the shape, the mean of the normals over this many rings is shorter than this.
EDGE_RINGS = 4
EDGE = 0.93
# In the model's units: a stroke is near what is in its own cube of this size, or in the next.
CUBE = 0.025


@dataclass(frozen=True, eq=False)
class Scan:
    """Each vertex's place, normal, and share of the area, and whether a stroke is near it."""

    web: Web
    points: Array
    normals: Array
    areas: Array
    drawn: Array

    @classmethod
    def of(cls, skin: Skin, web: Web, ink: Array) -> Scan:
        sums = around_vertices(skin.area_normals, skin.faces, skin.count)
        return cls(
            web, skin.points, normalised(sums).astype(np.float32), length(sums) / 3 + 1e-12, _near(skin.points, ink)
        )

    @cached_property
    def near_edge(self) -> Array:
        return self.web.widened(length(self.web.blurred(self.normals, EDGE_RINGS)) < EDGE, EDGE_RINGS - 1)

    def borders(self, regions: Array) -> tuple[Array, Array]:
        """The share of each region's border that is at an edge, and not blending into a curve. Then its length."""
        own = regions[self.web.start]
        border = np.flatnonzero((own != regions[self.web.end]) & (own >= 0))
        lengths = np.bincount(own[border], minlength=regions.max() + 1)
        return np.bincount(own[border], self.near_edge[self.web.end[border]], len(lengths)) / lengths.clip(1), lengths

    def probes(self, vertices: Array) -> tuple[Array, Array, Array]:
        """The points and normals of some of these vertices, and weights that add up to one."""
        if len(vertices) > PROBES:
            # Even steps would fall in with the grid's rows.
            vertices = vertices[(np.arange(PROBES) * (5**0.5 - 1) / 2 % 1 * len(vertices)).astype(int)]
        areas = self.areas[vertices]
        return self.points.take(vertices, axis=1), self.normals.take(vertices, axis=1), areas / areas.sum()


def _near(points: Array, ink: Array) -> Array:
    """With no strokes to go by, all of the surface counts as drawn."""
    if not len(ink):
        return np.ones(points.shape[1], bool)
    low = points.min(axis=1, keepdims=True)
    cubes, inked = (((at - low) / CUBE).astype(np.intp) for at in (points, ink.T))
    grid = np.zeros(cubes.max(axis=1) + 1, bool)
    grid[tuple(inked.clip(0, cubes.max(axis=1, keepdims=True)))] = True
    return np.asarray(maximum_filter(grid, 3)[tuple(cubes)])
