"""Better triangles for the same surface, by turning the diagonals of flat quads."""

import numpy as np

from ..geometry.arrays import Array
from ..rules.finish.columns import columns, cross, dot, length, opposite_sides, sides_of

# The cosine of the angle within which two triangles lie in one plane.
COPLANAR = np.cos(np.radians(0.5))
# A fan of slivers comes undone a few at a time. What is left after this many rounds waits for the next call.
ROUNDS = 12


def delaunay(vertices: Array, faces: Array, changed: Array) -> Array:
    """The (3, m) faces, after flips that spread from the vertices of this mask."""
    points, faces = columns(vertices), faces.copy()
    for _ in range(ROUNDS):
        near = np.flatnonzero(changed[faces].any(axis=0))
        own = faces[:, near]
        (start, end), apex, other = sides_of(own), np.roll(own, 1, axis=0).ravel(), opposite_sides(own)
        to_start, to_end = points[:, start] - points[:, apex], points[:, end] - points[:, apex]
        normals = cross(to_start, to_end)
        areas = length(normals)
        angles = np.arctan2(areas, dot(to_start, to_end))
        side = np.flatnonzero((np.arange(len(other)) < other) & (angles + angles[other] > np.pi + 0.01))
        side = side[dot(normals[:, side], normals[:, other[side]]) > COPLANAR * areas[side] * areas[other[side]]]
        if not len(side):
            break
        # A triangle takes part in one flip at most: the one that gains most.
        side = side[np.argsort(-(angles + angles[other])[side])]
        pairs = np.array([side, other[side]]) % len(near)
        first = np.full(len(near), len(side))
        np.minimum.at(first, pairs.ravel(), np.tile(np.arange(len(side)), 2))
        changed = np.zeros(len(changed), bool)
        changed[own[:, pairs.ravel()]] = True
        wins = (first[pairs] == np.arange(len(side))).all(axis=0)
        a, b, c, d = start[side[wins]], end[side[wins]], apex[side[wins]], apex[other[side[wins]]]
        faces[:, near[pairs[0, wins]]], faces[:, near[pairs[1, wins]]] = [a, d, c], [b, c, d]
    return faces
