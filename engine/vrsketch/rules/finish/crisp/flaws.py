"""Mending the few places where laying a mesh on its surfaces has folded it, or passed it through itself."""

from dataclasses import replace

import numpy as np
from scipy.sparse import csr_array

from ....geometry.arrays import Array
from ..columns import area_normals, corners_of, dot, length, summed
from ..crossings import crossing_pairs
from ..skin import Skin
from .creases import meeting
from .surfaces import FREE, Surfaces
from .web import Web

# In the model's units: less is a face without area.
LEAST_AREA = 2e-8
# Flawed vertices move towards their neighbours this often within their surfaces, and this often in all.
# After that they go back to the soft mesh.
ON_SURFACES = 2
UNTANGLINGS = 5
# Each move is of this many steps. A crossing is slow to find again, so it counts as this many more moves.
STEPS = 2
CROSSING_TRIES = 1
# In the model's units: faces can cross only in a cube of this size in which their mean normal is shorter than this.
CUBE = 0.045
ONE_SHEET = 0.85


def without_flaws(skin: Skin, soft: Skin, web: Web, surfaces: Surfaces, members: Array) -> Skin:
    """`soft` is the same mesh before it was moved."""
    points, faces, near = skin.points.copy(), skin.faces, np.arange(skin.faces.shape[1])
    corners = (np.ones(faces.size, bool), (faces.ravel(), np.tile(near, 3)))
    faces_around, crowded = csr_array(corners), _crowded(skin)
    is_soft, tries, unchecked = np.zeros(skin.count, bool), np.zeros(skin.count, int), crowded.copy()
    while True:
        own = faces.take(near, axis=1)
        normals, outward = area_normals(points, own), np.add.reduce(corners_of(soft.vertex_normals, own))
        flawed = own[:, (dot(normals, outward) <= 0) | (length(normals) < LEAST_AREA)]
        if is_soft[flawed].all():
            flawed, unchecked[:] = faces[:, _crossed(points, faces, crowded, unchecked)], False
            if is_soft[flawed].all():
                return replace(skin, points=points)
            tries[flawed] = tries[flawed].clip(ON_SURFACES) + CROSSING_TRIES
        moving = np.unique(flawed[:, ~is_soft[flawed].all(axis=0)])
        tries[moving] += 1
        is_soft[moving] |= tries[moving] > UNTANGLINGS
        # A knot that does not come undone needs room from its neighbours.
        moving = np.union1d(moving, web.averaging[moving[tries[moving] > 1]].indices)
        around, holds = web.averaging[moving], members[:, moving]
        holds[:, tries[moving] > ON_SURFACES] = FREE
        for _ in range(STEPS):
            points[:, moving] = (points[:, moving] + np.array([around @ row for row in points])) / 2
        moved = np.where(is_soft[moving], soft.points[:, moving], meeting(surfaces, holds, points[:, moving]))
        points[:, moving] = skin.on_own_side(moved, moving)
        near = np.unique(faces_around[moving].indices)
        unchecked[near] = crowded[near] = True


def _cubes(points: Array, shift: float) -> Array:
    cells = ((points - points.min(axis=1, keepdims=True)) / CUBE + shift).astype(np.intp)
    return np.asarray(np.ravel_multi_index(tuple(cells), cells.max(axis=1) + 1))


def _crowded(skin: Skin) -> Array:
    """A mask of the faces that are near faces which look another way."""
    centres, areas = np.mean(corners_of(skin.points, skin.faces), axis=0), length(skin.area_normals)
    crowded = np.zeros(len(areas), bool)
    for shift in (0, 0.5):
        cubes = _cubes(centres, shift)
        crowded |= (length(summed(skin.area_normals, cubes, 0)) < ONE_SHEET * np.bincount(cubes, areas))[cubes]
    return crowded


def _crossed(points: Array, faces: Array, among: Array, suspects: Array) -> Array:
    if not suspects.any():
        return np.zeros(0, np.intp)
    cubes = [_cubes(points, shift)[faces[0]] for shift in (0, 0.33, 0.67)]
    near = np.flatnonzero(among & np.any([np.isin(own, own[suspects], kind="table") for own in cubes], axis=0))
    return np.asarray(near[np.unique(crossing_pairs(points, faces[:, near], suspects[near]))])
