"""The plane that a stroke was drawn in."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from manifold3d import Manifold

from ..geometry.arrays import Array, unit

# A stroke narrower than this share of its length is a line, which has no plane unless it is exactly flat.
LINE = 0.05
# Single precision leaves a flat stroke this thick, in its length.
FLAT = 1e-5


@dataclass(frozen=True)
class Plane:
    """The rows of `axes` point right, up and out of the plane."""

    origin: Array
    axes: Array

    @classmethod
    def facing(cls, origin: Array, normal: Array) -> Plane:
        normal = unit(np.asarray(normal, dtype=float))
        up = np.eye(3)[1 if abs(normal[2]) > 0.9 else 2]
        right = unit(np.cross(up, normal))
        return cls(origin, np.array([right, np.cross(normal, right), normal]))

    @classmethod
    def of(cls, points: Array, pivot: Array) -> Plane:
        """A line is taken to lie in the front, side or top plane that passes nearest to `pivot`."""
        centre = points.mean(axis=0)
        variances, axes = np.linalg.eigh((points - centre).T @ (points - centre))
        thickness, width, length = np.sqrt(variances.clip(0))
        if width > LINE * length or thickness < FLAT * length < width / 10:
            return cls.facing(centre, axes[:, 0])
        line = axes[:, 2]
        slopes = np.abs(line)
        across = np.flatnonzero(slopes <= slopes.min() + LINE)
        normal = np.eye(3)[across[np.argmin(np.abs(centre - pivot)[across])]]
        return cls.facing(centre, normal - (normal @ line) * line)

    def flat(self, points: Array) -> Array:
        """Right and up of each point."""
        return np.asarray((points - self.origin) @ self.axes[:2].T)

    def place(self, solid: Manifold) -> Manifold:
        """Move a solid that was built around the XY plane onto this one."""
        return solid.transform(np.c_[self.axes.T, self.origin])
