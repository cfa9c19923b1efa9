"""The move and scale between the user's coordinates and the model's."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ..errors import VRSketchError
from .arrays import Array, bounds

# The model's grids span -EXTENT to EXTENT on each axis.
EXTENT = 1.15
# Four cells of the coarse grid. The network gives nearly the same answer for a shape that is moved by this much.
FLOOR_STEP = EXTENT / 4


@dataclass(frozen=True)
class Frame:
    centre: Array
    scale: float

    @classmethod
    def around(cls, points: Array, reach: float = 1.0) -> Frame:
        """The frame in which the points' box is centred, and its longest side runs from -reach to reach."""
        low, high = bounds(points)
        size = float((high - low).max())
        if size <= 1e-12 * np.abs(high).max():
            raise VRSketchError("all points are in one place, so there is no shape to make")
        return cls((low + high) / 2, size / (2 * reach))

    def standing(self, box: Array) -> Frame:
        """Moved up or down a little, so that the floor keeps its place on the grids while the box grows upward.

        Otherwise a horn on top would shift the whole shape against the grids, and change it everywhere.
        """
        low, high = self.to_model(box)[:, 2]
        floor = np.clip(np.round(low / FLOOR_STEP) * FLOOR_STEP, -1, 1 - (high - low))
        return Frame(self.centre + (0, 0, (low - floor) * self.scale), self.scale)

    def then(self, inner: Frame) -> Frame:
        """This frame, followed by one that is given in its coordinates."""
        return Frame(self.to_user(inner.centre), self.scale * inner.scale)

    def to_model(self, points: Array) -> Array:
        return (points - self.centre) / self.scale

    def to_user(self, points: Array) -> Array:
        return points * self.scale + self.centre
