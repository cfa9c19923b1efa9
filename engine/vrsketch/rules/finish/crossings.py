"""Finding triangles that pass through each other, which printers refuse."""

import numpy as np

from ...geometry.arrays import Array, ranks
from .columns import corners_of, cross, dot, normalised

# In the model's units: a corner this near to a triangle's plane lies in it.
IN_PLANE = 1e-7
# Triangles are sorted into cubes of this many times their usual size. Smaller cubes list each triangle more often.
CUBE_SIZE = 1.5


def crossing_pairs(points: Array, faces: Array, suspects: Array | None = None) -> Array:
    """(2, k) indices of triangles that cross. Given a mask of `suspects`, only pairs with one of those."""
    corners = np.array(corners_of(points, faces))
    first, second = _overlapping_boxes(corners.min(axis=0), corners.max(axis=0), suspects)
    normals = normalised(cross(corners[1] - corners[0], corners[2] - corners[0]))
    offsets = dot(normals, corners[0])

    def heights(of: Array, over: Array) -> Array:
        normal, offset = normals.take(over, axis=1), offsets[over]
        return np.array([dot(corner.take(of, axis=1), normal) - offset for corner in corners])

    for _ in range(2):
        height = heights(first, second)
        straddles = (height.min(axis=0) < -IN_PLANE) & (height.max(axis=0) > IN_PLANE)
        first, second = second[straddles], first[straddles]
    # Each triangle meets the line that both planes share in a stretch, and they cross if those overlap.
    line = normalised(cross(normals[:, first], normals[:, second]))
    (low, high), (other_low, other_high) = (
        _stretch(np.array([dot(corner[:, of], line) for corner in corners]), heights(of, over))
        for of, over in ((first, second), (second, first))
    )
    return np.array([first, second])[:, np.minimum(high, other_high) - np.maximum(low, other_low) > IN_PLANE]


def _stretch(along: Array, height: Array) -> tuple[Array, Array]:
    next_along, next_height = np.roll(along, 1, axis=0), np.roll(height, 1, axis=0)
    meets = (height > 0) != (next_height > 0)
    at = along + (next_along - along) * height / np.where(meets, height - next_height, 1)
    return np.where(meets, at, np.inf).min(axis=0), np.where(meets, at, -np.inf).max(axis=0)


def _overlapping_boxes(low: Array, high: Array, suspects: Array | None) -> tuple[Array, Array]:
    size = CUBE_SIZE * np.sqrt(((high - low).max(axis=0) ** 2).mean())
    first_cube, last_cube = (((side - low.min()) / size).astype(np.intp) for side in (low, high))
    spans = last_cube - first_cube + 1
    counts = spans.prod(axis=0)
    box = np.repeat(np.arange(len(counts)), counts)
    rest, x = np.divmod(ranks(counts), spans[0][box])
    z, y = np.divmod(rest, spans[1][box])
    cube = (first_cube[0][box] + x) << 40 | (first_cube[1][box] + y) << 20 | (first_cube[2][box] + z)
    is_suspect = np.ones(len(box), bool) if suspects is None else suspects[box]
    # Within a cube the suspects come first, and each is paired with all that follow it.
    order = np.argsort(cube << 1 | ~is_suspect)
    cube, box, starts_here = cube[order], box[order], ((x == 0) + 2 * (y == 0) + 4 * (z == 0)).astype(np.uint8)[order]
    followers = (np.searchsorted(cube, cube, side="right") - np.arange(len(cube)) - 1) * is_suspect[order]
    first = np.repeat(np.arange(len(cube)), followers)
    second = first + 1 + ranks(followers)
    # Two boxes may share many cubes. They count in the one where their overlap starts.
    once = np.flatnonzero(starts_here[first] | starts_here[second] == 7)
    first, second = box[first[once]], box[second[once]]
    for lows, highs in zip(low, high, strict=True):
        overlap = np.flatnonzero((lows[first] < highs[second]) & (lows[second] < highs[first]))
        first, second = first[overlap], second[overlap]
    return first, second
