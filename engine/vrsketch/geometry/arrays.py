"""Names for the NumPy arrays that signatures use."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]


def ranks(counts: Array) -> Array:
    """Count from zero within each group: (2, 3) gives 0, 1, 0, 1, 2."""
    return np.arange(counts.sum()) - np.repeat(np.cumsum(counts) - counts, counts)


def unit(vectors: Array) -> Array:
    """Scale the last axis to length one. Zero vectors stay zero."""
    return vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-30)


def bounds(points: Array) -> tuple[Array, Array]:
    """The corners of the points' box. NumPy is ten times slower down narrow rows than along one column."""
    columns = np.ascontiguousarray(points.T)
    return columns.min(axis=1), columns.max(axis=1)


def mirrored(points: Array, axis: int, plane: float = 0.0) -> Array:
    """The points' images in the plane that crosses an axis at `plane`."""
    return np.asarray(points + 2 * (plane - points) * np.eye(3)[axis])


def times(vectors: Array, matrix: Array) -> Array:
    """`vectors @ matrix`, for rows of three. That would wake NumPy's threads, which then spin against PyTorch's."""
    x, y, z = (np.multiply.outer(column, row) for column, row in zip(vectors.T, matrix, strict=True))
    return np.asarray(x + y + z)
