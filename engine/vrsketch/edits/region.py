"""The space that the model is free to fill."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
import torch
import torch.nn.functional as F
from scipy import ndimage

from ..geometry.arrays import Array, times, unit
from ..geometry.distances import Distances
from ..geometry.field import FineField

# The region has a flat side facing each of these ways: along the axes and all diagonals.
SIDES = unit(np.delete(np.indices((3, 3, 3)).reshape(3, -1).T - 1.0, 13, axis=0))
# Depth changes slowly, so it is found only at every fourth node.
STRIDE = 4
# In the model's units: the region ends this far within the grid's sides, so that some of the shape is known.
LIMIT = 1.05
# An old tip that the region would cut off belongs to it, if it has less than this share of the solid in it.
LOOSE_END = 0.5


@dataclass(frozen=True)
class Region:
    """A convex region in the model's frame, which reaches this far along each of SIDES."""

    reaches: Array
    margin: float

    @classmethod
    def around(cls, points: Array, margin: float) -> Region:
        reaches = times(points, SIDES.T).max(axis=0) + margin
        return cls(np.where(np.abs(SIDES).max(axis=1) == 1, reaches.clip(max=LIMIT), reaches), margin)

    @property
    def box(self) -> Array:
        return np.array([side * self.reaches[np.argmax(side * SIDES, axis=0)] for side in (-1, 1)])

    def depth(self, points: Array) -> Array:
        """Negative outside."""
        return np.asarray((self.reaches - times(points, SIDES.T)).min(axis=1))

    def depths_on(self, field: FineField) -> Array:
        shape = np.array(field.values.shape)
        few = -(-(shape - 1) // STRIDE) + 1
        depths = self.depth(np.indices(few).reshape(3, -1).T * (STRIDE * field.cell) + field.origin)
        grid = torch.from_numpy(depths.reshape(1, 1, *few)).float()
        grid = F.interpolate(grid, ((few - 1) * STRIDE + 1).tolist(), mode="trilinear", align_corners=True)
        return grid[0, 0].numpy()[tuple(map(slice, shape))]

    def with_loose_ends(self, old: Distances) -> Region:
        """Grown over the ends of a part that is redrawn shorter, which would otherwise be left in the air."""
        points = np.argwhere(old.inside) * old.cell + old.origin
        is_beyond = np.zeros_like(old.inside)
        is_beyond[old.inside] = self.depth(points) < 0
        pieces = ndimage.label(is_beyond, np.ones((3, 3, 3)))[0][old.inside]
        sizes = np.bincount(pieces, minlength=1)
        leaves_grid = np.bincount(pieces, np.abs(points).max(axis=1) > LIMIT - old.cell, minlength=1) > 0
        is_loose = (sizes < LOOSE_END * sizes[0]) & ~leaves_grid & (sizes < sizes[1:].max(initial=0))
        if not is_loose[pieces].any():
            return self
        return Region(
            np.maximum(self.reaches, Region.around(points[is_loose[pieces]], self.margin).reaches), self.margin
        )
