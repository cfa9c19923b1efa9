"""Making faces that are nearly flat quite flat."""

from typing import Any

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from ...geometry.arrays import Array, times, unit
from ...geometry.mesh import Mesh

# Cosines: of a face's vertices to an axis, and of most of them to the face's own normal.
FACING, LEVEL = 0.92, 0.985
# Each test goes from no to yes over a range, so that a slight change of the sketch makes no jump in the mesh.
# Of a cylinder, 44% of the facing vertices are level, and of a ball 19%.
LEVEL_SHARE, NEAR_SHARE, STEADY_SHARE, AREA = (0.5, 0.68), (0.65, 0.85), (0.8, 0.55), (0.02, 0.05)
# A face that tilts by less than this, in radians, is meant to be square.
SQUARE = (0.03, 0.015)
MOST_FACES, PROBES = 64, 4000


def flatten_faces(mesh: Mesh, tolerance: float) -> Mesh:
    """Relief that is higher than `tolerance` stays. Only faces that look roughly along an axis are found."""
    (normals, areas), count = mesh.vertex_normals(), len(mesh.vertices)
    start, end = mesh.faces.ravel(), mesh.faces[:, [1, 2, 0]].ravel()
    side: Any = sum((np.abs(column) > FACING) * (2 * axis + 1 + (column > 0)) for axis, column in enumerate(normals.T))
    inner = np.flatnonzero((side[start] == side[end]) & (side[start] > 0) & (start < end))
    links = coo_array((np.ones(len(inner), dtype=bool), (start[inner], end[inner])), shape=(count, count))
    labels = connected_components(links, directed=False)[1]

    sizes, moved = np.bincount(labels, areas), mesh.vertices.copy()
    for label in np.argsort(-sizes)[: min(MOST_FACES, np.count_nonzero(sizes > AREA[0]))]:
        members = np.flatnonzero(labels == label)
        probes = members[:: 1 + len(members) // PROBES]
        normal, level, flatness = _plane(mesh.vertices[probes], normals[probes], tolerance)
        gap = level - times(mesh.vertices[members], normal)
        # The pull fades towards the face's rim, so that no step is left there.
        pull = flatness * _ramp(sizes[label], AREA) * _ramp(np.abs(normals[members]).max(axis=1), (FACING, LEVEL))
        moved[members] += np.outer(pull * gap / (1 + (gap / tolerance) ** 4), normal)
    return Mesh(moved, mesh.faces)


def _plane(points: Array, normals: Array, tolerance: float) -> tuple[Array, float, float]:
    """The normal and the level of the points' plane, and from 0 to 1 how surely they are meant to lie in it."""
    normal = unit(normals.mean(axis=0))
    is_level = times(normals, normal) > LEVEL
    axis = np.eye(3)[np.abs(normal).argmax()] * np.sign(normal)
    normal = unit(normal + (axis - normal) * _ramp(np.linalg.norm(axis - normal), SQUARE))
    level = float(np.median(times(points, normal)))
    flatness = _ramp(is_level.mean(), LEVEL_SHARE) * _ramp(
        (np.abs(times(points, normal) - level) < tolerance).mean(), NEAR_SHARE
    )
    return normal, level, flatness and flatness * _ramp(_steadiness(points[is_level], normals[is_level]), STEADY_SHARE)


def _steadiness(points: Array, normals: Array) -> float:
    """On a curve that is meant, the normal turns steadily with the place. On a wavering face it goes to and fro."""
    points, normals = points - points.mean(axis=0), normals - normals.mean(axis=0)
    spread, together = (np.einsum("ni,nj->ij", points, other) for other in (points, normals))
    steady = times(points, np.linalg.lstsq(spread, together, rcond=0.0025)[0])
    return float((steady**2).sum() / ((normals**2).sum() + 1e-12))


def _ramp(value: Any, ends: tuple[float, float]) -> Any:
    return np.clip((value - ends[0]) / (ends[1] - ends[0]), 0, 1)
