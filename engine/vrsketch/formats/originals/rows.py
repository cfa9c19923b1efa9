"""Tables of vertex values, which files share between the corners that are alike."""

import numpy as np

from ...geometry.arrays import Array

# Values that were mixed for the same corner of two faces differ in their last digits, and are still the same.
DECIMALS = 6


def alike(*columns: Array) -> tuple[Array, Array]:
    """The first of each kind of row, and each row's kind. Each of `columns` has one entry for each row."""
    if not len(columns[0]):
        return np.arange(0), np.arange(0)
    rows = np.ascontiguousarray(np.column_stack([column.reshape(len(column), -1) for column in columns]), float)
    # Adding zero turns -0.0 into 0.0.
    rows = rows.round(DECIMALS) + 0.0
    _, first, kind = np.unique(rows.view(f"V{rows[0].nbytes}"), return_index=True, return_inverse=True)
    return first, kind.ravel()


def like(values: Array, dtype: np.dtype) -> Array:
    """Mixed values in the type of those that they were mixed from."""
    return (values if dtype.kind == "f" else values.round()).astype(dtype)
