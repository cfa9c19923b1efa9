"""Distance fields of meshes as they come: open, wound either way, with inner walls and sheets of no thickness."""

import igl
import numpy as np
from scipy import ndimage

from vrsketch.geometry.arrays import Array, unit
from vrsketch.synthesis.surface import Surface

from ..field import BAND, CELL, THINNEST, Field, erase_inner_walls, grid_axes

COARSENESS = 3


def mesh_field(surface: Surface) -> Field:
    """Inside is what the surface seals off or winds around. Sheets are thickened, and solids are left as they are."""
    vertices, faces = surface.vertices, surface.faces
    axes = grid_axes(vertices.min(axis=0), vertices.max(axis=0))
    origin, shape = np.array([axis[0] for axis in axes], dtype=np.float64), tuple(len(axis) for axis in axes)

    # Exact queries are slow, so most nodes are interpolated from a coarser grid.
    coarse_shape = [(side - 1) // COARSENESS + 2 for side in shape]
    coarse = np.indices(coarse_shape).reshape(3, -1).T * (COARSENESS * CELL) + origin
    distance = _refined(np.sqrt(igl.point_mesh_squared_distance(coarse, vertices, faces)[0]), coarse_shape, shape)
    near = distance < (COARSENESS * 0.87 + 1) * CELL
    nodes = np.argwhere(near) * CELL + origin
    squared, _, closest = igl.point_mesh_squared_distance(nodes, vertices, faces)
    distance[near] = np.sqrt(squared)
    winding = igl.fast_winding_number(vertices, _oriented(faces), np.concatenate([coarse, nodes]))
    inside = np.abs(_refined(winding[: len(coarse)], coarse_shape, shape)) > 0.5
    inside[near] = np.abs(winding[len(coarse) :]) > 0.5

    def nodes_at(points: Array) -> tuple[Array, ...]:
        return tuple(((points - origin) / CELL).round().astype(np.int64).T)

    # No step between neighbours can cross the surface without coming within half a cell of it.
    regions = ndimage.label(distance > 0.51 * CELL)[0]
    sealed = regions > 1
    inside |= sealed
    inside[near] |= (regions[near] == 0) & sealed[nodes_at(closest + unit(nodes - closest) * 1.4 * CELL)]

    values = np.where(inside, -distance, distance)
    solid = ndimage.maximum_filter(values < -0.7 * THINNEST, 5)
    values[near] = np.where(solid[nodes_at(closest)], values[near], np.minimum(values[near], distance[near] - THINNEST))
    erase_inner_walls(values)
    return Field(values.clip(-BAND, BAND), origin)


def _oriented(faces: Array) -> Array:
    """Wind each connected patch the way that most of its faces are wound."""
    oriented, patch = igl.bfs_orient(faces)
    patch = patch.ravel()
    mostly_turned = np.bincount(patch, (oriented != faces).any(axis=1)) > np.bincount(patch) / 2
    return np.where(mostly_turned[patch, None], oriented[:, ::-1], oriented)


def _refined(values: Array, coarse_shape: list[int], shape: tuple[int, ...]) -> Array:
    grid = values.reshape(coarse_shape).astype(np.float32)
    for axis, side in enumerate(shape):
        cell, offset = np.divmod(np.arange(side), COARSENESS)
        share = np.expand_dims(offset / COARSENESS, tuple(np.delete(range(3), axis))).astype(np.float32)
        grid = grid.take(cell, axis) * (1 - share) + grid.take(cell + 1, axis) * share
    return grid
