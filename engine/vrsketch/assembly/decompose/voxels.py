"""A shape as voxels, each with a score for covering it with a box: high near the surface, and negative outside."""

from dataclasses import dataclass

import numpy as np
from scipy import ndimage

from ...geometry.arrays import Array
from ..boxes import Boxes

# In a shape of diagonal 2: about the thinnest bar that furniture has.
CELL = 0.015
# In voxels: room for the empty ones around the shape.
PADDING = 4
# A voxel within two of the surface scores 1. Deeper ones score little, so that bulk does not outweigh thin parts.
CORE = 0.02
# A voxel that a box covers already costs a little, so that boxes overlap only where that helps.
TAKEN = -0.08
# An empty voxel costs more the farther it is from the shape: one voxel, two, and more.
EMPTY_BY_DISTANCE = (-0.3, -0.9, -1.4)
# The lowest voxels together get this share of the whole score on top of their own, so that small feet are found.
SOLE_SHARE = 0.03
# A shape is symmetric if this share of its surface lies near its mirror image.
SYMMETRIC_SHARE = 0.93
# In voxels: pieces of a mesh that are farther apart than twice this are separate bodies.
BODY_REACH = 2


@dataclass(frozen=True)
class Voxels:
    """The grid is centred on the origin. The shape is symmetric across `mirrors`. `visible` samples its outside.

    `worth` has the scores, which fall as boxes take them. `solid` stays as it is.
    """

    worth: Array
    mirrors: tuple[int, ...]
    visible: Array
    solid: Array

    @classmethod
    def of(cls, points: Array) -> "Voxels":
        """The points must be dense enough to leave no hole wider than a cell or two."""
        shape = 2 * (np.ceil(np.abs(points).max(axis=0) / CELL).astype(int) + PADDING)
        cells = tuple(np.floor(points / CELL + shape / 2).astype(int).T)
        shell = np.zeros(shape, dtype=bool)
        shell[cells] = True
        spaces = ndimage.label(~ndimage.binary_dilation(shell))[0]
        outside = ndimage.binary_dilation(spaces == spaces[0, 0, 0]) & ~shell
        skin, worth, near = ndimage.binary_dilation(outside, iterations=2), np.zeros(shape, np.float32), ~outside
        worth[near] = np.where(skin[near], 1, CORE)
        for cost in EMPTY_BY_DISTANCE:
            worth[~near] = cost
            near = ndimage.binary_dilation(near)

        is_near = worth > EMPTY_BY_DISTANCE[-1]
        mirrors = tuple(axis for axis in (0, 2) if np.flip(is_near, axis)[skin & ~outside].mean() > SYMMETRIC_SHARE)
        solid = np.argwhere(~outside)
        soles = solid[solid[:, 1] < solid[:, 1].min() + 2]
        worth[tuple(soles.T)] += SOLE_SHARE * worth.clip(0).sum() / len(soles)
        for axis in mirrors:
            worth = (worth + np.flip(worth, axis)) / 2
        return cls(worth, mirrors, points[skin[cells]], ~outside)

    def __call__(self, points: Array) -> Array:
        return self.worth.take(self._index(points))

    def holds(self, points: Array) -> Array:
        return self.solid.take(self._index(points))

    def bodies_of(self, boxes: Boxes) -> Array:
        """For each box, the number of the separate body whose surface is nearest to it."""
        bodies = ndimage.label(ndimage.maximum_filter(self.solid, 2 * BODY_REACH + 1))[0]
        points = self.visible[:20_000]
        return bodies.take(self._index(points[np.abs(boxes.distances(points)).argmin(axis=1)]))

    def _index(self, points: Array) -> Array:
        index = np.zeros(points.shape[:-1], dtype=np.int32)
        for axis, count in enumerate(self.worth.shape):
            index = index * count + (points[..., axis] / CELL + count / 2).clip(0, count - 1).astype(np.int32)
        return index

    def centres(self, cells: Array) -> Array:
        return np.asarray((cells + 0.5 - np.array(self.worth.shape) / 2) * CELL)

    def gain(self, box: Boxes) -> float:
        window, depth = self._around(box)
        return float(self.worth[window][depth < 0].sum())

    def take(self, box: Boxes) -> None:
        """Skin just outside the box counts as matched, too."""
        window, depth = self._around(box)
        np.minimum(self.worth[window], np.where(depth < 0, TAKEN, 0), out=self.worth[window], where=depth < 1.2 * CELL)

    def _around(self, box: Boxes) -> tuple[tuple[slice, ...], Array]:
        shape = np.array(self.worth.shape)
        low, high = (box.bounds / CELL + shape / 2 + [[-2], [3]]).clip(0, shape).astype(int)
        window = tuple(map(slice, low, high))
        axes = np.ix_(
            *(
                (np.arange(a, b) + 0.5 - n / 2) * CELL - c
                for a, b, n, c in zip(low, high, shape, box.centres[0], strict=True)
            )
        )
        depth = np.full(high - low, -np.inf, dtype=np.float32)
        for direction, size in zip(box.frames[0], box.sizes[0], strict=True):
            along = sum(axis * weight for axis, weight in zip(axes, direction, strict=True) if abs(weight) > 1e-9)
            np.maximum(depth, np.abs(along) - size / 2, out=depth, casting="same_kind")
        return window, depth
