"""Pulling the surface onto lines. Its details and its UVs go along."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from scipy import ndimage
from scipy.spatial import KDTree
from scipy.spatial.distance import cdist

from ..geometry.arrays import Array, bounds
from ..geometry.sketch import Sketch
from ..roles.outline import calmed, evenly, is_closed, size_of
from ..roles.plane import Plane
from .contact import Contact

# How far a pull is felt, in sizes of its strokes, and in lengths of its longest move if that is more.
REACH = 0.4
REACH_BY_MOVE = 1.3
# In reaches: the spacing of the handles along a stroke, and the longest step of one, beyond which space would fold.
SPACING = 0.2
LONGEST_STEP = 0.2
MOST_HANDLES = 200
# Handles in one place may want to go different ways. This much slack lets them meet in the middle.
SLACK = 0.03
# In sizes of a stroke: one that is no thicker than this was drawn on a plane.
FLAT = 0.01


@dataclass(frozen=True)
class Pull:
    """Handles that go from `starts` on the surface to `ends`, and take along what is within `reach` of them."""

    starts: Array
    ends: Array
    reach: float

    @classmethod
    def onto(cls, sketch: Sketch, contact: Contact, middle: Array, calming: float) -> Pull | None:
        """None if the strokes are too far from the surface. `middle` is that of the mesh."""
        size, starts, ends = size_of(sketch.points), [], []
        spacing = max(SPACING * REACH * size, sketch.travel[-1] / MOST_HANDLES)
        for points in sketch.strokes:
            line = evenly(calmed(points, is_closed(points), calming), spacing)
            feet = _feet(line, contact, middle)
            if (is_near := np.abs(contact.gaps(line)) < contact.reach).any():
                moves = ndimage.gaussian_filter1d((line - feet)[is_near], 0.7, axis=0, mode="nearest")
                starts.append(line[is_near] - moves)
                ends.append(line[is_near])
        if not starts:
            return None
        start, end = (np.vstack(own)[:: 1 + sum(map(len, own)) // (2 * MOST_HANDLES)] for own in (starts, ends))
        return cls(start, end, max(REACH * size, REACH_BY_MOVE * np.linalg.norm(end - start, axis=1).max()))

    @property
    def box(self) -> Array:
        return np.array(bounds(np.vstack([self.starts, self.ends]))) + np.array([[-1], [1]]) * self.reach

    @property
    def trail(self) -> Array:
        """Places that the handles pass."""
        return np.vstack([self.starts, (self.starts + self.ends) / 2, self.ends])

    @property
    def sparse_trail(self) -> Array:
        """Few enough to test every large face against."""
        return self.trail[np.unique((self.trail // (self.reach / 3)), axis=0, return_index=True)[1]]

    def __call__(self, points: Array) -> Array:
        """Space flows in small steps, so surfaces do not pass through each other."""
        points, handles = points.copy(), self.starts.copy()
        near = np.flatnonzero(np.isfinite(KDTree(self.trail).query(points, distance_upper_bound=self.reach)[0]))
        steps = 2 + int(np.linalg.norm(self.ends - self.starts, axis=1).max() / (LONGEST_STEP * self.reach))
        for left in range(steps, 0, -1):
            mutual = self._felt(handles, handles)
            forces = np.linalg.solve(mutual + SLACK * np.eye(len(handles)), (self.ends - handles) / left)
            for some in np.array_split(near, 1 + len(near) // 4096):
                points[some] += self._felt(points[some], handles) @ forces
            handles += mutual @ forces
        return points

    def _felt(self, points: Array, handles: Array) -> Array:
        """Wendland's kernel, which is smooth, and exactly zero beyond the reach."""
        share = (cdist(points, handles) / self.reach).clip(max=1)
        return np.asarray(np.square(np.square(1 - share)) * (4 * share + 1))


def _feet(line: Array, contact: Contact, middle: Array) -> Array:
    """A line that is drawn on a plane redraws the body's section in it, even where the body's flank is nearer."""
    plane, feet, surface = Plane.of(line, middle), contact.feet(line), contact.distances
    if np.ptp((line - plane.origin) @ plane.axes[2]) > FLAT * size_of(line):
        return feet
    heights = (surface.points - plane.origin) @ plane.axes[2]
    is_section = (np.abs(heights) < surface.cell) & (np.abs(surface.normals @ plane.axes[2]) < 0.8)
    if not is_section.any():
        return feet
    gaps, nearest = KDTree(surface.points[is_section] - heights[is_section, None] * plane.axes[2]).query(line)
    if gaps.max() > contact.reach:
        return feet
    return np.asarray(surface.points[is_section][nearest] - heights[is_section, None][nearest] * plane.axes[2])
