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


def times(vectors: Array, matrix: Array) -> Array:
    """`vectors @ matrix`, for rows of three. That would wake NumPy's threads, which then spin against PyTorch's."""
    x, y, z = (np.multiply.outer(column, row) for column, row in zip(vectors.T, matrix, strict=True))
    return np.asarray(x + y + z)
