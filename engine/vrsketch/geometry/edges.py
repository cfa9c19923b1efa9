"""A mesh's edges. The worker finds them, so that its host need not spend its main thread on that."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from .arrays import Array, unit
from .graphs import components
from .mesh import Mesh

# An edge is shaded sharp if its faces meet at more than this. An octagon is still shaded round.
SHARP_ANGLE = np.radians(40)
# Subdivision keeps an edge that folds by more than this. The six sides of a coarse rod are left to become round.
CREASE_ANGLE = np.radians(75)
# In an exact mesh, the rim of a broad flat face is sharp from this angle, just over that between a tube's sides.
RIM_ANGLE = np.radians(17)
# Triangles belong to one flat face if they meet at less than this.
FLAT_ANGLE = np.radians(1)
# A flat face is broad from this share of the mesh's area.
BROAD = 0.002


@dataclass(frozen=True, eq=False)
class EdgedMesh(Mesh):
    """`edges` is (k, 2), and `face_edges` has the edge that leaves each corner. The rest have a flag for each edge."""

    edges: Array
    face_edges: Array
    sharp: Array
    seams: Array
    creases: Array


def edge_table(polygons: Array) -> tuple[Array, Array, Array, Array]:
    """(k, 2) edges, the edge that leaves each corner, and the first and the last corner that each edge leaves.

    Corners count along `polygons.ravel()`. In a closed mesh an edge has just those two.
    """
    start, end = polygons.ravel(), np.roll(polygons, -1, axis=1).ravel()
    keys = np.minimum(start, end).astype(np.int64) << 32 | np.maximum(start, end)
    order = np.argsort(keys)
    is_new = np.diff(keys[order], prepend=-1) > 0
    face_edges = np.empty(len(keys), dtype=np.int32)
    face_edges[order] = np.cumsum(is_new) - 1
    first, last = order[is_new], order[np.roll(is_new, -1)]
    return np.stack([start[first], end[first]], axis=1, dtype=np.int32), face_edges, first, last


def with_edges(mesh: Mesh) -> EdgedMesh:
    polygons = mesh.polygons
    edges, face_edges, first, last = edge_table(polygons)
    corners = [mesh.vertices.take(corner, axis=0) for corner in polygons.T]
    normals = np.cross(corners[2] - corners[0], corners[-1] - corners[1])
    normals = (normals / np.sqrt(np.einsum("ij,ij->i", normals, normals)).clip(1e-300)[:, None]).astype(np.float32)
    cosines = np.einsum("ij,ij->i", *(normals.take(side // len(corners), axis=0) for side in (first, last)))
    sharp = cosines < np.cos(SHARP_ANGLE)
    if mesh.is_exact:
        sharp |= _rims_of_flat_faces(mesh, np.array([first, last]) // len(corners), cosines)
    seams = np.zeros(len(edges), bool)
    if mesh.uvs is not None:
        here, there = (uvs.reshape(-1, 2) for uvs in (mesh.uvs, np.roll(mesh.uvs, -1, axis=1)))
        seams = ((here[first] != there[last]) | (there[first] != here[last])).any(axis=1)
    given: dict[str, Any] = vars(mesh) | {"faces": mesh.faces.astype(np.int32)}
    return EdgedMesh(
        **given,
        edges=edges,
        face_edges=face_edges,
        sharp=sharp,
        seams=seams,
        creases=cosines < np.cos(CREASE_ANGLE),
    )


def _rims_of_flat_faces(mesh: Mesh, sides: Array, cosines: Array) -> Array:
    """`sides` has the two faces of each edge. Smooth shading across a chamfer would smear over a whole flat face."""
    a, b, c = mesh.vertices[mesh.faces.T]
    flats = components(sides[0, cosines > np.cos(FLAT_ANGLE)], sides[1, cosines > np.cos(FLAT_ANGLE)], len(a))
    areas = np.bincount(flats, np.linalg.norm(np.cross(b - a, c - a), axis=1))
    return np.asarray((areas[flats[sides]].max(axis=0) > BROAD * areas.sum()) & (cosines < np.cos(RIM_ANGLE)))


def smooth_fans(mesh: EdgedMesh) -> Array:
    """A number for each corner. Corners of one vertex share it unless sharp edges part them."""
    vertex, corner = mesh.polygons.ravel(), np.arange(mesh.polygons.size)
    following = np.roll(corner.reshape(mesh.polygons.shape), -1, axis=1).ravel()
    smooth = ~mesh.sharp[mesh.face_edges]
    # Each corner is linked to the near ends of its two edges, which have numbers after those of the corners.
    near_end = len(corner) + 2 * mesh.face_edges + (vertex != mesh.edges[mesh.face_edges, 0])
    far_end = len(corner) + 2 * mesh.face_edges + (vertex == mesh.edges[mesh.face_edges, 0])
    links = np.hstack([np.array([corner, near_end])[:, smooth], np.array([following, far_end])[:, smooth]])
    return components(links[0], links[1], len(corner) + mesh.edges.size)[: len(corner)]


def corner_normals(mesh: Mesh) -> Array:
    """A normal for each corner of each polygon, smooth except across sharp edges."""
    points, fans = mesh.vertices[mesh.polygons], smooth_fans(with_edges(mesh))
    normals = np.cross(points[:, 2] - points[:, 0], points[:, -1] - points[:, 1]).repeat(points.shape[1], axis=0)
    normals = unit(np.stack([np.bincount(fans, axis) for axis in normals.T], axis=1))
    # glTF allows no normal of length zero, which a face without area would have.
    normals[~normals.any(axis=1), 1] = 1
    return np.asarray(normals[fans].reshape(points.shape))
