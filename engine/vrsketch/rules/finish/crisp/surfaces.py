"""The exact surfaces that vertices belong on. Each is where a quadric is zero, and the quadric grows outwards."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ....geometry.arrays import Array
from .. import quadrics
from ..columns import dot, length

FREE = -1


@dataclass(frozen=True, eq=False)
class Surfaces:
    """`of_vertex` indexes the columns of `quadrics`, or is `FREE`. `scatter` is how far each one's vertices stray."""

    quadrics: Array
    scatter: Array
    of_vertex: Array

    @classmethod
    def none(cls, count: int) -> Surfaces:
        return cls(np.zeros((10, 0)), np.zeros(0), np.full(count, FREE))

    def __len__(self) -> int:
        return len(self.scatter)

    @property
    def free(self) -> Array:
        return np.asarray(self.of_vertex == FREE)

    def __add__(self, other: Surfaces) -> Surfaces:
        """Where both claim a vertex, the other has it."""
        of_vertex = np.where(other.free, self.of_vertex, other.of_vertex + len(self))
        return Surfaces(np.hstack([self.quadrics, other.quadrics]), np.hstack([self.scatter, other.scatter]), of_vertex)

    def only(self, kept: Array) -> Surfaces:
        number = np.append(np.where(kept, np.cumsum(kept) - 1, FREE), FREE)
        return Surfaces(self.quadrics[:, kept], self.scatter[kept], number[self.of_vertex])


def planes(normals: Array, levels: Array) -> Array:
    return np.vstack([np.zeros((6, len(levels))), normals / 2, -levels])


def heights(surfaces: Array, points: Array) -> tuple[Array, Array]:
    """How far each point is above its quadric, and the normal there. Exact for planes, and near for the rest."""
    slope = quadrics.slope(surfaces, points)
    steepness = length(slope).clip(1e-12)
    return (dot(slope + surfaces[6:9], points) + surfaces[9]) / (2 * steepness), slope / steepness
