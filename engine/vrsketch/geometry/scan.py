"""Where the lines of a grid enter and leave a closed mesh."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from .arrays import Array, ranks


@dataclass(frozen=True)
class Scan:
    """Crossings, sorted along each line. Lines run along Z through whole X and Y, and are numbered x * rows + y.

    `steps` is 1 where a line enters the solid and -1 where it leaves. Faces inside overlapping shells are left out.
    """

    lines: Array
    heights: Array
    faces: Array
    steps: Array

    @classmethod
    def of(cls, corners: Array, columns: int, rows: int) -> Scan:
        """`corners` is (m, 3, 3), in cells. The work follows the area that the faces cover, not their boxes."""
        face, y = _whole_numbers(corners[:, :, 1].min(axis=1), corners[:, :, 1].max(axis=1), rows)
        order = np.argsort(corners[face, :, 1], axis=1)
        low, middle, high = corners[face[:, None], order].transpose(1, 0, 2)
        # An edge is always followed upward, so the two faces that share it find the very same point.
        is_under = (y < middle[:, 1])[:, None]
        long = _at_row(low, high, y)
        short = _at_row(np.where(is_under, low, middle), np.where(is_under, middle, high), y)
        is_wound = (order[:, 1] - order[:, 0]) % 3 == 1
        faces_up = (short[:, 0] > long[:, 0]) == is_wound

        span, x = _whole_numbers(np.minimum(long[:, 0], short[:, 0]), np.maximum(long[:, 0], short[:, 0]), columns)
        start, along = long[span], (short - long)[span]
        lines, heights = x * rows + y[span], start[:, 2] + (x - start[:, 0]) / along[:, 0] * along[:, 2]
        steps = np.where(faces_up[span], -1, 1)
        # Where two shells touch, a line enters the second before it leaves the first.
        order = np.lexsort((heights - 1e-4 * steps, lines))
        changes = np.diff((np.cumsum(steps[order]) > 0).astype(np.int8), prepend=0)
        order = order[changes != 0]
        return cls(lines[order], heights[order], face[span[order]], changes[changes != 0])

    def inside(self, shape: tuple[int, ...]) -> Array:
        """Which nodes of the grid are in the solid."""
        steps = np.zeros((shape[0] * shape[1], shape[2] + 1), np.int8)
        np.add.at(steps, (self.lines, np.ceil(self.heights).clip(0, shape[2]).astype(np.intp)), self.steps)
        return np.cumsum(steps[:, :-1], axis=1, dtype=np.int8).reshape(shape) > 0


def _whole_numbers(low: Array, high: Array, limit: int) -> tuple[Array, Array]:
    """Each range's index, and its whole numbers from `low` up to but without `high`."""
    first, last = (np.ceil(end).clip(0, limit).astype(np.intp) for end in (low, high))
    owner = np.repeat(np.arange(len(first)), last - first)
    return owner, first[owner] + ranks(last - first)


def _at_row(start: Array, end: Array, y: Array) -> Array:
    return np.asarray(start + ((y - start[:, 1]) / (end[:, 1] - start[:, 1]))[:, None] * (end - start))
