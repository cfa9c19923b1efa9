"""Making faces that are nearly flat quite flat."""

from typing import Any

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from .arrays import Array
from .mesh import Mesh

# Cosines: of a face's vertices to an axis, and of most of them to the face's own normal.
FACING, LEVEL = 0.92, 0.985
# Of a cylinder, 44% of the facing vertices are level, and of a ball 19%.
LEVEL_SHARE, NEAR_SHARE = 0.62, 0.8
STEADY_SHARE = 0.7
LEAST_AREA, MOST_FACES = 0.02, 64


def flatten_faces(mesh: Mesh, tolerance: float) -> Mesh:
    """Relief that is higher than `tolerance` stays. Only faces that look roughly along an axis are found."""
    vertices, count = mesh.vertices.astype(np.float32), len(mesh.vertices)
    a, b, c = (vertices.take(corner, axis=0) for corner in mesh.faces.T)
    crossed, corners = np.cross(b - a, c - a), mesh.faces.ravel()
    normals = np.stack([np.bincount(corners, column.repeat(3), count) for column in crossed.T], axis=1)
    areas = np.sqrt(np.einsum("ij,ij->i", normals, normals)).clip(1e-20) / 6
    normals = normals / (6 * areas[:, None])
    # In a closed mesh, each edge leaves each of its ends once.
    start, end = corners, mesh.faces[:, [1, 2, 0]].ravel()
    side: Any = sum((np.abs(column) > FACING) * (2 * axis + 1 + (column > 0)) for axis, column in enumerate(normals.T))
    inner = np.flatnonzero((side[start] == side[end]) & (side[start] > 0) & (start < end))
    links = coo_array((np.ones(len(inner), dtype=bool), (start[inner], end[inner])), shape=(count, count))
    labels = connected_components(links, directed=False)[1]
    sizes, moved = np.bincount(labels, areas), mesh.vertices.copy()
    for label in np.argsort(-sizes)[: min(MOST_FACES, np.count_nonzero(sizes > LEAST_AREA))]:
        members = np.flatnonzero(labels == label)
        if plane := _plane(mesh.vertices[members], normals[members], tolerance):
            normal, level = plane
            gap = level - mesh.vertices[members] @ normal
            # The pull fades towards the face's rim, so that no step is left there.
            pull = ((np.abs(normals[members]).max(axis=1) - FACING) / (LEVEL - FACING)).clip(0, 1)
            moved[members] += np.outer(pull * gap / (1 + (gap / tolerance) ** 4), normal)
    return Mesh(moved, mesh.faces)


def _plane(points: Array, normals: Array, tolerance: float) -> tuple[Array, float] | None:
    """The normal and the level of the plane that the points lie in, if they do."""
    stride = 1 + len(points) // 2000
    points, normals = points[::stride], normals[::stride]
    normal = normals.mean(axis=0) / np.linalg.norm(normals.mean(axis=0))
    is_level = normals @ normal > LEVEL
    if is_level.mean() < LEVEL_SHARE or _is_curved(points[is_level], normals[is_level]):
        return None
    axis = np.eye(3)[np.abs(normal).argmax()] * np.sign(normal)
    for tried in (axis, normal):
        level = float(np.median(points @ tried))
        if (np.abs(points @ tried - level) < tolerance).mean() > NEAR_SHARE and tried @ normal > 0.999:
            return tried, level
    return None


def _is_curved(points: Array, normals: Array) -> bool:
    """On a curve that is meant, the normal turns steadily with the place. On a wavering face it goes to and fro."""
    points, normals = points - points.mean(axis=0), normals - normals.mean(axis=0)
    steady = points @ np.linalg.lstsq(points, normals, rcond=0.05)[0]
    return bool((steady**2).sum() > STEADY_SHARE * (normals**2).sum())
