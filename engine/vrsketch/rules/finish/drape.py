"""Laying coarse quads on the dense surface, evenly, with their edges on its creases."""

import numpy as np
from scipy.spatial import KDTree

from ...geometry.arrays import Array
from . import quadrics
from .columns import around_vertices, dot, length, normalised, opposite_sides, sides_of, summed
from .skin import Skin
from .target import Target, without_folds

# The cosine of the least fold that is a crease, in the dense mesh and between coarse quads.
CREASE = 0.75
COARSE_CREASE = 0.9
# In the model's units: a vertex this near to a crease belongs on it, if the quads fold there too.
CREASE_REACH = 0.025
# Vertices move towards their neighbours this often, and this far each time.
ROUNDS = 6
EVENING = 0.6
# The cosines between a vertex's faces from which it starts to slide, and slides freely. Tips must not slide away.
SLIDING = (0.75, 0.95)
STIFFNESS = 0.02


def draped(quads: Skin, dense: Skin) -> Skin:
    target = Target(dense)
    held, points = _on_creases(quads, dense)
    start, end = sides_of(quads.faces)
    start, end = np.concatenate([start, end]), np.concatenate([end, start])
    neighbours = np.bincount(start)

    skin = quads.moved(points)
    for turn in range(ROUNDS + 1):
        points = skin.points
        if turn:
            facing = skin.flat_on_seam(around_vertices(normalised(skin.area_normals), skin.faces, skin.count))
            slides = np.interp(2 * length(facing) / neighbours, SLIDING, (0, EVENING))
            points = points + slides * skin.flat_on_seam(
                summed(points[:, end], start, skin.count) / neighbours - points
            )
        heights, normals = target.heights(points, skin.vertex_normals)
        points = points - normals * heights
        skin = skin.moved(np.where(held, skin.points, points))
    return without_folds(skin, quads)


def _folds(skin: Skin, cosine: float) -> Array:
    """The vertices of the edges that fold by more than this."""
    normals, count = normalised(skin.area_normals), skin.faces.shape[1]
    own, other = np.arange(skin.faces.size), opposite_sides(skin.faces)
    across = normals[:, other % count]
    if skin.axis is not None:
        across[skin.axis, own == other] *= -1
    return np.unique(np.array(sides_of(skin.faces))[:, dot(normals[:, own % count], across) < cosine])


def _on_creases(quads: Skin, dense: Skin) -> tuple[Array, Array]:
    """Which vertices belong on a crease, and the points with those moved there."""
    creased, folded = _folds(dense, CREASE), _folds(quads, COARSE_CREASE)
    gaps, nearest = KDTree(dense.points[:, creased].T).query(quads.points[:, folded].T)
    folded, nearest = folded[gaps < CREASE_REACH], creased[nearest[gaps < CREASE_REACH]]
    planes = quadrics.of_planes(normalised(dense.area_normals), dense.points[:, dense.faces[0]])
    planes, points = around_vertices(planes, dense.faces, dense.count)[:, nearest], quads.points.copy()
    for _ in range(3):
        points[:, folded] = quadrics.best_points(planes, points[:, folded], STIFFNESS)
    return np.isin(np.arange(quads.count), folded), points
