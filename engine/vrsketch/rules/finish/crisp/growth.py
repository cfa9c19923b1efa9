"""Giving the rounded edges between surfaces to the surfaces that meet there."""

from dataclasses import replace

import numpy as np

from ....geometry.arrays import Array
from ..columns import dot, normalised
from .scan import Scan
from .surfaces import FREE, Surfaces, heights, planes

# Surfaces grow by this many rings of vertices.
RINGS = 5
# In the model's units: how far the grid's rounding takes a vertex from its surface. Wider fillets were meant.
ROUNDING = 0.014
# A vertex may be this many times its surface's scatter further still.
SCATTERS = 3
# The least cosine between a vertex and its surface. At a box's corner it is 0.58.
FACING = 0.4
# In the model's units: the distance that counts as much against a surface as facing across it.
ACROSS = 0.04
# So few free vertices among surfaces are no curve.
SPECK = 6
# A wall stands within this many rings of a flat face, and within this cosine of square to it.
WALL_RINGS = 3
UPRIGHT = 0.4
# The fewest vertices of a wall, and the rings over which it is smoothed.
LEAST_WALL = 80
WALL_SMOOTHING = 4


def grown(scan: Scan, surfaces: Surfaces, rings: int = RINGS, facing: float = FACING) -> Surfaces:
    """Each free vertex nearby takes the surface of a neighbour that suits it best."""
    owners, costs, is_new = surfaces.of_vertex.copy(), np.full(scan.web.count, np.inf), ~surfaces.free
    into_free = surfaces.free[scan.web.end]
    starts, ends = scan.web.start[into_free], scan.web.end[into_free]
    for _ in range(rings):
        offers = np.flatnonzero(is_new[starts] & (owners[starts] != owners[ends]))
        offered, end = owners[starts[offers]], ends[offers]
        height, normal = heights(surfaces.quadrics.take(offered, axis=1), scan.points.take(end, axis=1))
        cosine, height = dot(normal, scan.normals.take(end, axis=1)), np.abs(height)
        suits = (cosine > facing) & (height < ROUNDING + SCATTERS * surfaces.scatter[offered])
        cost, offered, end = (height + ACROSS * (1 - cosine))[suits], offered[suits], end[suits]
        before = costs.copy()
        np.minimum.at(costs, end, cost)
        is_new = costs < before
        wins = (cost == costs[end]) & is_new[end]
        owners[end[wins]] = offered[wins]
    return replace(surfaces, of_vertex=owners)


def without_outliers(scan: Scan, flat: Surfaces, most_scatter: float) -> Surfaces:
    """A face that is flat on the whole may run into a tip or a handle, which must stay."""
    scatter, members = flat.scatter.clip(max=most_scatter), np.flatnonzero(~flat.free & scan.drawn)
    owners, of_vertex = flat.of_vertex[members], flat.of_vertex.copy()
    height = heights(flat.quadrics.take(owners, axis=1), scan.points.take(members, axis=1))[0]
    of_vertex[members[np.abs(height) > ROUNDING + SCATTERS * scatter[owners]]] = FREE
    return Surfaces(flat.quadrics, scatter, of_vertex)


def closed(scan: Scan, surfaces: Surfaces) -> Surfaces:
    """Grown where they meet each other. Where they would only eat into a curve, they stay as they were."""
    owners = grown(scan, surfaces).of_vertex
    holes = scan.web.regions(np.where(owners == FREE, 0, -1)) + 1
    is_speck = (np.bincount(holes) <= SPECK)[holes] & (holes > 0)
    given_back = scan.web.widened((owners == FREE) & ~is_speck, RINGS - 1, surfaces.free)
    return replace(surfaces, of_vertex=np.where(given_back, FREE, owners))


def walls(scan: Scan, flat: Surfaces, among: Array) -> Surfaces:
    """A small plane for each vertex of a curved wall that stands square on a flat face, like a shaped board's rim."""
    owners = flat.of_vertex.copy()
    into_free = flat.free[scan.web.end]
    start, end = scan.web.start[into_free], scan.web.end[into_free]
    for _ in range(WALL_RINGS):
        offers = (owners[start] != FREE) & (owners[end] == FREE)
        owners[end[offers]] = owners[start[offers]]
    near = np.flatnonzero(among & (owners != FREE))
    up = np.zeros((3, scan.web.count))
    up[:, near] = 2 * flat.quadrics[6:9, owners[near]]
    regions = scan.web.regions(np.where(up.any(axis=0) & (np.abs(dot(up, scan.normals)) < UPRIGHT), 0, -1)) + 1
    stands = (regions > 0) & (np.bincount(regions) >= LEAST_WALL)[regions]
    near = np.flatnonzero(stands)
    # Each plane is the mean of the wall around its vertex, and of nothing but the wall.
    sums = np.vstack([scan.normals, scan.points, np.ones(len(stands))])[:, near].T
    along = scan.web.averaging[near][:, near]
    for _ in range(WALL_SMOOTHING):
        sums = along @ sums
    normals, points, up = sums.T[:3], sums.T[3:6] / sums.T[6], up[:, near]
    normals = normalised(normals - up * dot(up, normals))
    of_vertex = np.full(scan.web.count, FREE)
    of_vertex[near] = np.arange(len(near))
    return Surfaces(planes(normals, dot(normals, points)), np.zeros(len(near)), of_vertex)
