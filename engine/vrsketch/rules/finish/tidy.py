"""Tidying the mesh that marching cubes gives."""

import numpy as np
from scipy.spatial import KDTree

from ...geometry.arrays import mirrored
from ...geometry.field import FINE_BAND, FineField
from ...geometry.mesh import Mesh
from ...geometry.sketch import Sketch
from ...options import Options
from .flat_faces import flatten_faces
from .smooth import iron

# In the model's units: the relief that is taken for the hand's error, with the steadiest and the shakiest hand.
HAND_ERRORS = (0.006, 0.028)


def tidied(mesh: Mesh, field: FineField, dense: Sketch, options: Options) -> Mesh:
    tidy = flatten_faces(mesh, _hand_error(field, dense, options.smoothing))
    if not options.preview:
        tidy = iron(tidy, max(2 * (options.smoothing or 0) - 1, 0))
    return tidy if options.mirror_axis is None else _moved_alike(mesh, tidy, options.mirror_axis)


def _hand_error(field: FineField, dense: Sketch, smoothing: float | None) -> float:
    """Unless the user says, it shows in how far the strokes are from the surface."""
    if smoothing is not None:
        return float(np.interp(smoothing, (0, 1), HAND_ERRORS))
    if not len(dense):
        return HAND_ERRORS[0]
    return float(np.clip(2.6 * FINE_BAND * np.median(np.abs(field(dense.points[::4]))), *HAND_ERRORS))


def _moved_alike(symmetric: Mesh, moved: Mesh, axis: int) -> Mesh:
    """Give each vertex the mean of its own move and of its mirror image's."""
    moves = moved.vertices - symmetric.vertices
    partners = KDTree(symmetric.vertices, balanced_tree=False).query(mirrored(symmetric.vertices, axis))[1]
    return Mesh(symmetric.vertices + (moves + mirrored(moves[partners], axis)) / 2, symmetric.faces)
