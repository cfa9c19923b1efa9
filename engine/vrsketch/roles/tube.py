"""A round rod along a stroke."""

import numpy as np
from manifold3d import Manifold, OpType
from scipy.spatial import KDTree

from ..geometry.arrays import Array, unit
from ..geometry.booleans import to_mesh, to_solid
from ..geometry.mesh import Mesh
from .outline import SIDES, along, evenly, travel
from .plane import Plane

# A tube is thin, so it needs fewer sides than other round things.
TUBE_SIDES = SIDES // 2
# The rings of a round end, from the tube towards its tip.
CAP = np.linspace(0, np.pi / 2, TUBE_SIDES // 4 + 1)[1:-1]
# The cosine of the sharpest turn that rings can follow without pinching the tube.
SHARPEST = np.cos(np.radians(35))
# A chain of capsules is slow to join, so it has no more links than this.
MOST_LINKS = 200


def tube(points: Array, radii: Array) -> Manifold:
    """One radius for each point. The ends are round, and a path that ends on its first point makes a ring."""
    if len(points) == 1:
        return Manifold.sphere(radii[0], TUBE_SIDES).translate(points[0])
    return _chain(points, radii) if _meets_itself(points, radii.max()) else _swept(points, radii)


def _meets_itself(points: Array, radius: float) -> bool:
    """At a corner, a tight bend or a crossing."""
    closed, steps = (points[0] == points[-1]).all(), np.diff(points, axis=0)
    lengths, headings = np.linalg.norm(steps, axis=1), unit(steps)
    cosines = (headings * np.roll(headings, 1, axis=0)).sum(axis=1).clip(-1, 1)
    is_tight = radius * np.arccos(cosines) > np.minimum(lengths, np.roll(lengths, 1))
    if (is_tight | (cosines < SHARPEST))[0 if closed else 1 :].any():
        return True
    even = evenly(points, radius / 2)
    apart = np.diff(KDTree(even).query_pairs(2.1 * radius, output_type="ndarray"), axis=1) / (len(even) - 1)
    return bool(((np.minimum(apart, 1 - apart) if closed else apart) * lengths.sum() > np.pi * radius).any())


def _chain(points: Array, radii: Array) -> Manifold:
    if len(points) > MOST_LINKS:
        drawn = travel(points)
        lengths = np.linspace(0, drawn[-1], MOST_LINKS)
        points, radii = along(points, lengths), np.interp(lengths, drawn, radii)
    balls = points[:, None] + radii[:, None, None] * to_mesh(Manifold.sphere(1, TUBE_SIDES)).vertices
    links = [Manifold.hull_points(np.vstack(balls[index : index + 2])) for index in range(len(points) - 1)]
    return Manifold.batch_boolean(links, OpType.Add)


def _swept(points: Array, radii: Array) -> Manifold:
    closed, headings = (points[0] == points[-1]).all(), unit(np.diff(points, axis=0))
    padded = np.vstack([headings[-1 if closed else 0], headings, headings[0 if closed else -1]])
    tangents = unit(padded[:-1] + padded[1:])
    # Each ring is turned as little as possible from the one before.
    rights = [Plane.facing(points[0], tangents[0]).axes[0]]
    for tangent in tangents[1:]:
        rights.append(unit(rights[-1] - (rights[-1] @ tangent) * tangent))
    right = np.array(rights)
    up = np.cross(tangents, right)
    twist = np.arctan2(right[0] @ up[-1], right[0] @ right[-1]) if closed else 0
    angles = np.arange(TUBE_SIDES) * 2 * np.pi / TUBE_SIDES + twist * np.linspace(0, 1, len(points))[:, None]
    spokes = np.cos(angles)[..., None] * right[:, None] + np.sin(angles)[..., None] * up[:, None]
    spokes *= radii[:, None, None]
    rings = points[:, None] + spokes
    if closed:
        return to_solid(Mesh(rings[:-1].reshape(-1, 3), _bands(len(rings)) % ((len(rings) - 1) * TUBE_SIDES)))

    tips = radii[[0, -1], None] * [-tangents[0], tangents[-1]]
    cos, sin = np.cos(CAP)[:, None, None], np.sin(CAP)[:, None, None]
    first, last = (points[end] + cos * spokes[end] + sin * tips[end] for end in (0, -1))
    rings = np.vstack([first[::-1], rings, last])
    count, side = len(rings) * TUBE_SIDES, np.arange(TUBE_SIDES)
    start = np.c_[np.roll(side, -1), side, np.full(TUBE_SIDES, count)]
    end = np.c_[count - TUBE_SIDES + start[:, [1, 0]], np.full(TUBE_SIDES, count + 1)]
    vertices = np.vstack([rings.reshape(-1, 3), points[[0, -1]] + tips])
    return to_solid(Mesh(vertices, np.vstack([_bands(len(rings)), start, end])))


def _bands(rings: int) -> Array:
    """The triangles between each ring and the next."""
    here = np.arange((rings - 1) * TUBE_SIDES).reshape(-1, TUBE_SIDES)
    a, b = here.ravel(), np.roll(here, -1, axis=1).ravel()
    return np.vstack([np.c_[a, b, b + TUBE_SIDES], np.c_[a, b + TUBE_SIDES, a + TUBE_SIDES]])
