"""The move and scale between the user's coordinates and the model's."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ..errors import VRSketchError
from .arrays import Array, bounds

# The model's grids span -EXTENT to EXTENT on each axis.
EXTENT = 1.15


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

    def then(self, inner: Frame) -> Frame:
        """This frame, followed by one that is given in its coordinates."""
        return Frame(self.to_user(inner.centre), self.scale * inner.scale)

    def to_model(self, points: Array) -> Array:
        return (points - self.centre) / self.scale

    def to_user(self, points: Array) -> Array:
        return points * self.scale + self.centre
