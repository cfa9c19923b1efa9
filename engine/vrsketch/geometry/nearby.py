"""The nearest of many points, where only a short way counts."""

import numpy as np
from scipy.spatial import KDTree

from .arrays import Array, bounds

# Cells along a side of the grid that sorts out far points, at most.
MOST_CELLS = 64


def nearest_within(points: Array, targets: Array, reach: float) -> tuple[Array, Array]:
    """The indices of the points that have a target within reach, and of each one's nearest target."""
    askers = _maybe_near(points, targets, reach)
    asked = _maybe_near(targets, points[askers], reach)
    tree = KDTree(targets[asked], balanced_tree=False, compact_nodes=False)
    distance, nearest = tree.query(points[askers], distance_upper_bound=reach)
    is_near = np.isfinite(distance)
    return askers[is_near], asked[nearest[is_near]]


def _maybe_near(points: Array, others: Array, reach: float) -> Array:
    """The indices of the points in or beside a cell that has one of the others. That is much quicker than a tree."""
    if not len(others):
        return np.arange(0)
    low, high = bounds(others)
    cell, side = max(reach, (high - low).max() / MOST_CELLS), MOST_CELLS + 6

    def cells(at: Array) -> Array:
        # The outermost cells stay empty, and take the points beyond them.
        x, y, z = (
            ((along - start) / cell + 2).clip(0, side - 1).astype(int) for along, start in zip(at.T, low, strict=True)
        )
        return np.asarray((x * side + y) * side + z)

    near = np.zeros(side**3, dtype=bool)
    near[cells(others)] = True
    for stride in (1, side, side**2):
        near = near | np.roll(near, stride) | np.roll(near, -stride)
    return np.flatnonzero(near[cells(points)])
