"""Splitting the large faces near some points, so that the surface can bend there. No other face is touched."""

import numpy as np

from ..geometry.arrays import Array, unit
from ..geometry.mesh import Mesh

# Each round halves the longest sides, so this many get from any face to any detail that is worth drawing.
MOST_ROUNDS = 40


def refined(mesh: Mesh, points: Array, reach: float, length: float) -> tuple[Mesh, Array]:
    """Until no side within `reach` of the points is longer than `length`. Also gives each face's original."""
    vertices, faces, parents = mesh.vertices, mesh.faces.astype(np.int64), np.arange(len(mesh.faces))
    large = np.flatnonzero(_lengths(vertices, faces).max(axis=1) > length)
    by_side, by_face = _gaps(vertices[faces[large]], points)
    # A face may hold all the points and have no side near them.
    if len(holding := large[(by_face < reach) & (by_side.min(axis=1) >= reach)]):
        middles = (len(vertices) + np.arange(len(holding))).repeat(3)
        fans = np.c_[faces[holding].ravel(), np.roll(faces[holding], -1, axis=1).ravel(), middles]
        vertices = np.vstack([vertices, vertices[faces[holding]].mean(axis=1)])
        faces = np.vstack([np.delete(faces, holding, axis=0), fans])
        parents = np.append(np.delete(parents, holding), holding.repeat(3))
    is_done = np.zeros(len(faces), bool)
    for _ in range(MOST_ROUNDS):
        open_ = np.flatnonzero(~is_done)
        lengths = _lengths(vertices, faces[open_])
        is_done[open_], is_large = True, lengths.max(axis=1) > length
        large, lengths = open_[is_large], lengths[is_large]
        by_side, by_face = _gaps(vertices[faces[large]], points)
        keys = _keys(faces[large])
        # Splitting an old side also splits the face beyond it, which must be near too.
        lengths *= ((by_side < reach) | (keys & 0xFFFFFFFF >= len(mesh.vertices))) & (by_face < reach)[:, None]
        if not len(
            chosen := np.unique(keys[np.arange(len(keys)), lengths.argmax(axis=1)][lengths.max(axis=1) > length])
        ):
            break
        middles = len(vertices) + np.arange(len(chosen))
        vertices = np.vstack([vertices, (vertices[chosen >> 32] + vertices[chosen & 0xFFFFFFFF]) / 2])
        faces, halved, is_split = _halved(faces, chosen, middles)
        parents, is_done = parents[halved], is_done[halved] & ~is_split
    return Mesh(vertices, faces), parents


def _keys(faces: Array) -> Array:
    following = np.roll(faces, -1, axis=1)
    return np.asarray(np.minimum(faces, following) << 32 | np.maximum(faces, following))


def _lengths(vertices: Array, faces: Array) -> Array:
    return np.asarray(np.linalg.norm(vertices[np.roll(faces, -1, axis=1)] - vertices[faces], axis=2))


def _halved(faces: Array, keys: Array, middles: Array) -> tuple[Array, Array, Array]:
    """The faces with these sides split, the face that each comes from, and a mask of those that are parts."""
    parents, is_split, split = np.arange(len(faces)), np.zeros(len(faces), bool), np.arange(len(faces))
    while len(split):
        own = _keys(faces[split])
        places = np.searchsorted(keys, own).clip(max=len(keys) - 1)
        is_chosen = keys[places] == own
        rows = np.flatnonzero(is_chosen.any(axis=1))
        split, side = split[rows], is_chosen[rows].argmax(axis=1)
        (a, b, c), middle = (faces[split, (side + turn) % 3] for turn in range(3)), middles[places[rows, side]]
        added = len(faces) + np.arange(len(split))
        faces = np.vstack([faces, np.c_[middle, b, c]])
        faces[split], is_split[split] = np.c_[a, middle, c], True
        parents, is_split = np.append(parents, parents[split]), np.append(is_split, is_split[split])
        split = np.append(split, added)
    return faces, parents, is_split


def _gaps(triangles: Array, points: Array) -> tuple[Array, Array]:
    """From the nearest of the points to each side of each of these (m, 3, 3) triangles, and to each triangle."""
    sides = np.roll(triangles, -1, axis=1) - triangles
    normals = unit(np.cross(sides[:, 0], sides[:, 1]))
    inward, squares = np.cross(normals[:, None], sides), (sides**2).sum(axis=2).clip(1e-300)
    by_side, by_face = np.full(triangles.shape[:2], np.inf), np.full(len(triangles), np.inf)
    for point in points:
        spokes = point - triangles
        spare = spokes - sides * (np.einsum("fsx,fsx->fs", spokes, sides) / squares).clip(0, 1)[..., None]
        by_side = np.minimum(by_side, np.einsum("fsx,fsx->fs", spare, spare))
        is_over = (np.einsum("fsx,fsx->fs", spokes, inward) > 0).all(axis=1)
        by_face[is_over] = np.minimum(by_face, np.einsum("fx,fx->f", spokes[:, 0], normals) ** 2)[is_over]
    return np.sqrt(by_side), np.sqrt(np.minimum(by_face, by_side.min(axis=1)))
