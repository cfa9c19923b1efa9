"""How strokes lie to a body."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ..geometry.arrays import Array, bounds, unit
from ..geometry.distances import Distances
from .body import Body

# Cells along the longest side of the space in which the surface is looked for.
CELLS = 72
# In sizes of the strokes: they are near the mesh up to this gap.
NEAR = 0.35


@dataclass(frozen=True)
class Contact:
    """The body's surface within `reach` of some points."""

    distances: Distances
    reach: float

    @classmethod
    def of(cls, body: Body, points: Array, reach: float | None = None) -> Contact | None:
        """None if the points' box is out of reach of the body's."""
        low, high = bounds(points)
        reach = NEAR * float((high - low).max()) if reach is None else reach
        # The solid behind a sheet reaches beyond the mesh.
        margin = body.size / CELLS + reach * body.has_sheets
        low, high = np.maximum(low - reach, body.box[0] - margin), np.minimum(high + reach, body.box[1] + margin)
        if (low >= high).any():
            return None
        return cls(body.distances(low, high, float((high - low).max()) / CELLS), reach)

    def gaps(self, points: Array) -> Array:
        """Negative inside, and no larger than `reach`."""
        return self.distances(points, self.reach)

    def is_near(self, points: Array) -> bool:
        return bool(np.abs(self.gaps(points)).min() < self.reach)

    def feet(self, points: Array) -> Array:
        """The nearest place on the surface to each point. Those out of reach stay where they are."""
        gaps, nearest = self.distances.measure(points, self.reach)
        near, feet = np.abs(gaps) < self.reach, points.copy()
        to_sample = self.distances.points[nearest[near]] - points[near]
        is_close = np.abs(gaps[near, None]) < 3 * self.distances.cell
        ways = np.where(is_close, -self.distances.normals[nearest[near]], unit(to_sample) * np.sign(gaps[near, None]))
        feet[near] += ways * gaps[near, None]
        return feet
