"""Faces that repeat another, as the back of a two-sided leaf does. The solid has one, and the rest share its fate."""

import numpy as np

from ..geometry.arrays import Array, ranks
from ..geometry.mesh import Mesh
from ..geometry.patch import Patch


def find_twins(faces: Array, vertex_count: int) -> Array:
    """(k, 2): each face that has the vertices of an earlier one, and the first that has them."""
    # A sum of random 64-bit numbers tells sets of vertices apart, and sorts far quicker than rows do.
    keys = np.random.default_rng(0).integers(2**64, size=vertex_count, dtype=np.uint64)[faces.T].sum(axis=0)
    if np.diff(np.sort(keys)).all():
        return np.zeros((0, 2), np.int64)
    _, first, kind = np.unique(keys, return_index=True, return_inverse=True)
    later = np.flatnonzero(first[kind] != np.arange(len(keys)))
    return np.c_[later, first[kind[later]]]


def with_twins(patch: Patch, mesh: Mesh, twins: Array) -> Patch:
    """What happens to the second of each pair also happens to the first."""
    twins = twins[np.isin(twins[:, 1], patch.removed)]
    if not len(twins):
        return patch
    twins, old = twins[np.argsort(twins[:, 1], kind="stable")], np.flatnonzero(~patch.is_new)
    start, end = (np.searchsorted(twins[:, 1], patch.sources[old], side) for side in ("left", "right"))
    face, pair = old.repeat(end - start), start.repeat(end - start) + ranks(end - start)
    own, other = mesh.faces[twins[pair].T]
    # For each corner of the twin, the corner of the other face that lies in the same place.
    order = (mesh.vertices[own][:, :, None] == mesh.vertices[other][:, None]).all(axis=3).argmax(axis=2)
    is_old = patch.faces[face][:, :, None] == np.take_along_axis(other, order, axis=1)[:, None]
    faces = np.where(is_old.any(axis=2), np.take_along_axis(own, is_old.argmax(axis=2), axis=1), patch.faces[face])
    weights, is_turned = np.take_along_axis(patch.weights[face], order[:, None], axis=2), np.diff(order)[:, 0] % 3 != 1
    faces[is_turned], weights[is_turned] = faces[is_turned, ::-1], weights[is_turned, ::-1]
    return Patch(
        np.union1d(patch.removed, twins[:, 0]),
        patch.vertices,
        np.concatenate([patch.faces, faces]),
        np.concatenate([patch.sources, twins[pair, 0]]),
        np.concatenate([patch.weights, weights]),
        np.concatenate([patch.is_new, np.zeros(len(face), bool)]),
    )
