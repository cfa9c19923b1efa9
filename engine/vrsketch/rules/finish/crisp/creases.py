"""Laying a mesh on its surfaces, with new vertices along the creases and at the corners where they meet."""

import numpy as np

from ....geometry.arrays import Array
from .. import quadrics
from ..columns import dot, length, sides_of
from ..skin import Skin, split_edges
from .surfaces import FREE, Surfaces, heights
from .web import Web

# The cosines between two surfaces that meet in a crease. Outside them, the crease's place would be a guess.
FOLDS = (-0.75, 0.85)
# In the model's units: a crease or a corner further than this from the mesh is not there.
REACH = 0.05
# Vertices even out this often, which makes room beside the creases.
ROUNDS = 6
# Free vertices follow a surface beside them over this many rings.
FOLLOWING_RINGS = 8
# Lets a vertex stay where it is along a crease.
STIFFNESS = 1e-5


def cut(skin: Skin, surfaces: Surfaces) -> tuple[Skin, Array]:
    """The same shape with the new vertices, and (3, n) surfaces of each vertex, padded with `FREE`."""
    owners, (start, end) = surfaces.of_vertex, sides_of(skin.faces)
    sides = np.flatnonzero((owners[start] != owners[end]) & (owners[start] != FREE) & (owners[end] != FREE))
    ends = np.sort([start[sides], end[sides]], axis=0)
    middles = skin.points[:, ends].mean(axis=1)
    cosines = dot(*(heights(surfaces.quadrics[:, own], middles)[1] for own in owners[ends]))
    is_crease = (cosines > FOLDS[0]) & (cosines < FOLDS[1])
    is_crease &= length(meeting(surfaces, owners[ends], middles) - middles) < REACH
    once = np.unique((ends[0] << 32 | ends[1])[is_crease], return_index=True)[1]
    ends, middles = ends[:, is_crease][:, once], middles[:, is_crease][:, once]

    is_corner = np.bincount(sides[is_crease] % skin.faces.shape[1], minlength=skin.faces.shape[1]) == 3
    corners = skin.faces[:, is_corner]
    centres, tips = skin.points[:, corners].mean(axis=1), skin.count + np.arange(corners.shape[1])
    is_there = length(meeting(surfaces, owners[corners], centres) - centres) < 1.5 * REACH
    fans = [np.array([corners[at - 1], corners[at], tips]) for at in range(3)]
    faces = split_edges(np.hstack([skin.faces[:, ~is_corner], *fans]), ends[0], ends[1], skin.count + len(tips))

    members = np.full((3, skin.count + len(tips) + ends.shape[1]), FREE)
    members[0, : skin.count], members[:2, skin.count + len(tips) :] = owners, owners[ends]
    members[:, tips[is_there]] = owners[corners[:, is_there]]
    return Skin(np.hstack([skin.points, centres, middles]), faces, skin.axis), members


def creased_web(skin: Skin, members: Array) -> Web:
    """Within a crease, a vertex has only the crease for neighbours. So evening out keeps their order along it."""
    (start, end), on_crease = sides_of(skin.faces), members[1] != FREE
    along = on_crease[start] & on_crease[end]
    kept = along | (np.bincount(start[along], minlength=skin.count) < 2)[start]
    return Web(start[kept], end[kept], skin.count)


def settled(skin: Skin, web: Web, surfaces: Surfaces, members: Array) -> Skin:
    """Free vertices go along with their neighbours, so that no step is left beside a surface."""
    kinds = (members != FREE).sum(axis=0)
    free, inner, shared = (np.flatnonzero(mask) for mask in (kinds == 0, kinds == 1, kinds > 1))
    own, start = surfaces.quadrics.take(members[0, inner], axis=1), skin.points
    height, normal = heights(own, start.take(inner, axis=1))
    moves = np.zeros_like(start)
    moves[:, inner] = -normal * height.clip(-REACH, REACH)
    points = start + web.spread(moves, kinds == 1, FOLLOWING_RINGS)
    # Beside a surface, part of the relief goes too, or the border would show as a jagged line.
    relief = ((points - web.blurred(points)) * (1 - 2 * web.blurred(kinds[None] > 0, 2)).clip(0))[:, free]
    for turn in range(ROUNDS + 1):
        if turn:
            around = web.blurred(points)
            around[:, free] += relief
            points = skin.flat_on_seam(around.astype(float))
        at = points.take(inner, axis=1)
        for _ in range(2 if turn in (0, ROUNDS) else 1):
            height, normal = heights(own, at)
            at -= normal * height.clip(-REACH, REACH)
        points[:, inner] = at
        points[:, shared] = meeting(surfaces, members[:, shared], points[:, shared])
    return skin.moved(points)


def meeting(surfaces: Surfaces, members: Array, points: Array) -> Array:
    """The nearest points that lie on all of each column's surfaces."""
    if not len(surfaces):
        return points
    own = [surfaces.quadrics.take(row, axis=1) for row in members]
    for _ in range(2):
        tangents = np.zeros((10, points.shape[1]))
        for row, surface in zip(members, own, strict=True):
            height, normal = heights(surface, points)
            tangents += quadrics.of_planes(normal, points - normal * height, row != FREE)
        points = quadrics.best_points(tangents, points, STIFFNESS)
    return points
