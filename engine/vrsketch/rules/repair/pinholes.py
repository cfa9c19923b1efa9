"""Plugging tunnels that are too narrow to have been drawn.

The narrowest place of a tunnel is a saddle of the field, and the value there says how narrow.
"""

from dataclasses import replace

import numpy as np

from ...geometry.arrays import Array
from ...geometry.field import FineField

# In the field's units: a tunnel whose saddle is higher than this is wide enough to be meant.
WIDEST = 0.55
# In the field's units: the value that a plug takes the saddle to.
DEPTH = -0.2
# In the field's units a cell: a node with a steeper slope is on a wall, not on a saddle.
LEVEL = 0.33
# In cells: the radii of the plugs that are tried, the least visible first.
RADII = (3, 5, 7)
# In cells: the half side of a box that holds the largest plug.
REACH = 8
# Bounds the work on a shape that is full of holes.
MOST_PLUGS = 64


def plug_pinholes(field: FineField) -> FineField:
    saddles = _saddles(field.values)
    if not len(saddles):
        return field
    values = field.padded(REACH).values
    distances = np.linalg.norm(np.indices((2 * REACH + 1,) * 3, dtype=np.float32) - REACH, axis=0)
    for corner in saddles[:MOST_PLUGS]:
        box = values[tuple(map(slice, corner, corner + 2 * REACH + 1))]
        before = _tunnels(box) if box[REACH, REACH, REACH] >= 0 else 0
        for radius in RADII if before else ():
            plugged = box + (DEPTH - box[REACH, REACH, REACH]) * (1 - (distances / radius) ** 2).clip(0) ** 2
            if _tunnels(plugged) < before:
                box[:] = plugged
                break
    return replace(field, values=values[REACH:-REACH, REACH:-REACH, REACH:-REACH])


def _saddles(values: Array) -> Array:
    """The nodes at which a tunnel would close if the solid grew, the first to close first."""
    padded = np.pad(np.ascontiguousarray(values), 1, constant_values=1)
    flat, strides = padded.ravel(), np.array(padded.strides) // padded.itemsize
    at = np.flatnonzero((flat >= 0) & (flat < WIDEST))
    for stride in strides:
        at = at[np.abs(flat[at + stride] - flat[at - stride]) < 2 * LEVEL]
    steps = np.indices((3, 3, 3)) - 1
    offsets = np.einsum("a,aijk->ijk", strides, steps)[..., None]
    # Ties go to the earlier node.
    earlier = np.where(offsets <= 0, flat[at + offsets] <= flat[at], flat[at + offsets] < flat[at])
    # A node adds the edges, squares and cubes whose other corners came earlier. Their signed count is Euler's.
    for axis in range(3):
        earlier &= earlier.take([1], axis)
    gain = (earlier * (-1) ** np.abs(steps).sum(axis=0)[..., None]).sum(axis=(0, 1, 2))
    at = at[(gain > 0) & (earlier.sum(axis=(0, 1, 2)) > 1)]
    return np.stack(np.unravel_index(at[np.argsort(flat[at], kind="stable")], padded.shape), axis=1) - 1


def _tunnels(box: Array) -> int:
    if box.min() >= 0:
        return 0
    pieces = FineField(box, np.zeros(3), 1).pieces()
    return len(pieces.volume) - (2 * len(pieces.mesh.vertices) - len(pieces.mesh.faces)) // 4
