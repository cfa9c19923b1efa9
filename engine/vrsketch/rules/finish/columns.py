"""Vectors as the columns of (3, n) arrays, on which NumPy is several times quicker than on rows of three."""

import numpy as np

from ...geometry.arrays import Array


def columns(rows: Array) -> Array:
    return np.ascontiguousarray(rows.T)


def dot(a: Array, b: Array) -> Array:
    return np.asarray(a[0] * b[0] + a[1] * b[1] + a[2] * b[2])


def cross(a: Array, b: Array) -> Array:
    return np.array([a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]])


def length(vectors: Array) -> Array:
    return np.asarray(np.sqrt(dot(vectors, vectors)))


def normalised(vectors: Array) -> Array:
    """Zero vectors stay zero."""
    return np.asarray(vectors / np.maximum(length(vectors), 1e-30))


def corners_of(points: Array, faces: Array) -> list[Array]:
    """The first corner of every face, then the second, and so on."""
    return [points.take(corner, axis=1) for corner in faces]


def area_normals(points: Array, faces: Array) -> Array:
    """The normal of each triangle or quad, as long as its area."""
    corners = corners_of(points, faces)
    return cross(corners[2] - corners[0], corners[-1] - corners[1]) / 2


def summed(values: Array, groups: Array, count: int) -> Array:
    """The sum of the columns in each group."""
    return np.array([np.bincount(groups, row, count) for row in values])


def around_vertices(values: Array, faces: Array, count: int) -> Array:
    """For each vertex, the sum of its faces' columns."""
    return np.asarray(sum(summed(values, corner, count) for corner in faces))


def sides_of(faces: Array) -> tuple[Array, Array]:
    """Where each side of each face starts and ends. Side `i` belongs to face `i % faces.shape[1]`."""
    return faces.ravel(), np.roll(faces, -1, axis=0).ravel()


def opposite_sides(faces: Array) -> Array:
    """The side that runs back along each side, or the side itself on the rim of an open mesh."""
    start, end = sides_of(faces)
    keys = np.minimum(start, end).astype(np.int64) << 32 | np.maximum(start, end)
    order, opposite = np.argsort(keys), np.arange(len(keys))
    pairs = np.flatnonzero(np.diff(keys[order]) == 0)
    opposite[order[pairs]], opposite[order[pairs + 1]] = order[pairs + 1], order[pairs]
    return opposite
