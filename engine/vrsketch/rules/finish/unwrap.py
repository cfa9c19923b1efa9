"""UVs. An island is a piece of the surface that faces one way and has no crease, seen from the front."""

import numpy as np

from ...geometry.arrays import Array
from ...geometry.atlas import packed
from ...geometry.edges import SHARP_ANGLE
from ...geometry.graphs import components
from .columns import corners_of, cross, dot, normalised, summed
from .facets import Facets

# The six ways to face. Their lengths differ a little, so that a flat face at 45° is not torn between two.
WAYS = np.hstack([np.diag([1, 1.01, 1.02]), -np.diag([1, 1.01, 1.02])]).astype(np.float32)
# Normals are averaged this often, so that seams on curves do not fray.
SMOOTHING = 4
# A polygon faces its island's way by at least this cosine, which bounds how far its texture is stretched.
FACING = 0.4


def unwrapped(facets: Facets) -> Array:
    """(m, sides, 2), in the unit square."""
    is_smooth = facets.cosines >= np.cos(SHARP_ANGLE)
    ways = _ways(facets, is_smooth)
    side, face = np.nonzero(
        is_smooth & (ways[facets.neighbours] == ways) & (facets.neighbours > np.arange(len(facets)))
    )
    islands = components(face, facets.neighbours[side, face], len(facets))
    count = islands.max() + 1

    fronts = normalised(summed(facets.normals * facets.areas, islands, count))
    askew = dot(fronts.take(islands, axis=1), facets.normals) < FACING
    fronts[:, islands[askew]] = np.sign(WAYS[:, ways[askew]])
    rights = normalised(np.where(np.abs(fronts[2]) > 0.9, cross(np.eye(3)[1], fronts), cross(np.eye(3)[2], fronts)))
    flat = np.array(
        [dot(facets.corners.swapaxes(0, 1), way.take(islands, axis=1)) for way in (rights, cross(fronts, rights))]
    )

    low, high = np.full((2, count), np.inf), np.full((2, count), -np.inf)
    for axis in range(2):
        np.minimum.at(low[axis], islands, flat[axis].min(axis=0))
        np.maximum.at(high[axis], islands, flat[axis].max(axis=0))
    (u, v), (wide, tall) = flat - low.take(islands, axis=1)[:, None], high - low
    # Islands pack better lying down.
    stands = (tall > wide)[islands]
    u, v = np.where(stands, v, u), np.where(stands, wide[islands] - u, v)
    corners, scale = packed(np.c_[np.maximum(wide, tall), np.minimum(wide, tall)])
    return np.ascontiguousarray((np.array([u, v]) * scale + corners.T.take(islands, axis=1)[:, None]).T, np.float32)


def _ways(facets: Facets, is_smooth: Array) -> Array:
    around, normals = np.where(is_smooth, facets.neighbours, np.arange(len(facets))), facets.normals
    for _ in range(SMOOTHING):
        normals = normals + sum(corners_of(normals, around))
    ways = _nearest_way(normals)
    askew = np.flatnonzero(dot(WAYS.take(ways, axis=1), facets.normals) < FACING)
    ways[askew] = _nearest_way(facets.normals[:, askew])
    return ways


def _nearest_way(normals: Array) -> Array:
    along = normals * WAYS.diagonal()[:, None]
    axis = np.abs(along).argmax(axis=0)
    return np.asarray(axis + 3 * (np.take_along_axis(along, axis[None], 0)[0] < 0))
