"""Copying Blender's collections to NumPy, and moving points."""

from typing import Any

import numpy as np
from mathutils import Matrix
from numpy.typing import DTypeLike

from vrsketch.geometry.arrays import Array

# As a share of an object's scale: far less than anyone moves it on purpose.
SAME_PLACE = 1e-5
# As a share of a coordinate: what a few operations in single precision lose.
ROUNDING = 2e-6


def read(items: Any, name: str, dtype: DTypeLike, width: int = 1) -> Array:
    values = np.empty(len(items) * width, dtype=dtype)
    items.foreach_get(name, values)
    return values.reshape(-1, width) if width > 1 else values


def attribute(owner: Any, name: str, default: Array) -> Array:
    """Blender leaves an attribute out while it has its default. `default` also gives the type and the width."""
    found = owner.attributes.get(name)
    if found is None or not len(found.data):
        return default
    return read(found.data, "vector" if default.ndim > 1 else "value", default.dtype, 3 if default.ndim > 1 else 1)


def fill(found: Any, key: str, values: Array) -> None:
    """Set all of an attribute's values. They must have its type, or Blender converts them one by one."""
    found.data.foreach_set(key, values.ravel())


def write_attribute(owner: Any, name: str, kind: str, domain: str, values: Array) -> None:
    found = owner.attributes.get(name) or owner.attributes.new(name, kind, domain)
    key = {"FLOAT_VECTOR": "vector", "FLOAT_COLOR": "color"}.get(kind, "value")
    fill(found, key, np.asarray(values, dtype=np.float32))


def transform(points: Array, matrix: Matrix | Array) -> Array:
    """In double precision, which keeps a small sketch intact far from the origin."""
    array = np.array(matrix, dtype=np.float64)
    return points @ array[:3, :3].T + array[:3, 3]


def is_same_place(first: Matrix | Array, second: Matrix | Array) -> bool:
    """Whether two transforms differ by no more than Blender's rounding, at whatever scale they are."""
    a, b = np.array(first)[:3], np.array(second)[:3]
    scale = np.abs(a[:, :3]).max()
    return bool((np.abs(a - b) <= SAME_PLACE * scale + [0, 0, 0, ROUNDING * np.abs(a[:, 3]).max()]).all())
