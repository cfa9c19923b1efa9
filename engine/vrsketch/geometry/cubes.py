"""Marching cubes (Lorensen and Cline, 1987) that visits only the cells on the surface, which are one in fifty."""

from functools import cache

import numpy as np
from skimage.measure import marching_cubes

from .arrays import Array, ranks

# A cell's corners. A case has bit `i` set if corner `i` is inside.
CORNERS = np.indices((2, 2, 2)).reshape(3, -1).T
# The corner that lies one step along each axis from the first.
NEXT_CORNERS = (4, 2, 1)
# Values nearer to zero than this would put vertices on top of each other.
LEAST_VALUE = 0.01


def march(field: Array) -> tuple[Array, Array]:
    """Vertices, as fractional indices, and outward triangles. Beyond its border, the field is taken to be 1."""
    values = np.pad(field, 1, constant_values=1)
    strides = np.array([values[0].size, values.shape[2], 1])
    cells, cases = _crossed_cells(values.ravel() < 0, strides)

    # Each cell owns the three edges that leave its first corner.
    is_cut = np.stack([(cases ^ cases >> corner) & 1 for corner in NEXT_CORNERS], axis=1).astype(bool)
    owners, axes = np.nonzero(is_cut)
    start, end = (np.abs(values.take(nodes)).clip(LEAST_VALUE) for nodes in cells[owners] + [0 * axes, strides[axes]])
    vertices = np.stack(np.unravel_index(cells[owners], values.shape), axis=1) - 1.0
    vertices[np.arange(len(axes)), axes] += start / (start + end)

    counts, corners, directions = _triangles()
    # Only the places of crossed cells are written or read.
    place = np.empty(values.size, np.int32)
    place[cells] = np.arange(len(cells))
    made = counts[cases]
    rows = np.repeat((np.cumsum(counts) - counts)[cases], made) + ranks(made)
    edge_owners = place.take(np.repeat(cells, made)[:, None] + (corners * strides).sum(-1).take(rows, axis=0))
    numbers = np.cumsum(is_cut, dtype=np.int32) - 1
    return vertices, numbers.take(3 * edge_owners + directions.take(rows, axis=0))


def _crossed_cells(inside: Array, strides: Array) -> tuple[Array, Array]:
    """Their first nodes and their cases. Cells that wrap around the flattened grid have only border nodes."""
    cases = inside.view(np.uint8)
    for stride, corner in zip(strides, NEXT_CORNERS, strict=True):
        cases = cases[:-stride] + cases[stride:] * np.uint8(2**corner)
    cells = np.flatnonzero((cases != 0) & (cases != 255))
    return cells, cases[cells]


@cache
def _triangles() -> tuple[Array, Array, Array]:
    """Each case's number of triangles, and the first corner and the axis of each edge that they cut.

    They are what scikit-image makes of a row of all cases. Its default method, Lewiner's, needs more than the case.
    """
    signs = 1 - 2 * ((np.arange(256)[:, None] >> np.arange(8)) & 1)
    vertices, faces, _, _ = marching_cubes(signs.reshape(-1, 2, 2).astype(np.float32), 0, method="lorensen")
    triangles = vertices[faces]
    layer = triangles[..., 0].mean(axis=1)
    # Odd layers lie between two cases.
    kept = np.flatnonzero(layer % 2 < 1)
    kept = kept[np.argsort(layer[kept] // 2, kind="stable")]
    case = (layer[kept] // 2).astype(int)
    within = triangles[kept] - 2 * case[:, None, None] * np.array([1, 0, 0])
    return np.bincount(case, minlength=256), within.astype(int), (within % 1).argmax(axis=-1).astype(np.int32)
