"""Finding the faces that were meant to be flat."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from ....geometry.arrays import Array
from ..columns import dot, length, normalised, summed
from .scan import Scan

AXES = np.hstack([np.eye(3), -np.eye(3)])
# Cosines to a face's normal: of all that faces roughly its way, and of its level part.
FACING = np.cos(np.radians(30))
LEVEL = np.cos(np.radians(12))
# A thin board's rim may be only two rows of vertices, which face up and down by a third of a right angle.
NARROW_FACING = np.cos(np.radians(36))
# Normals are counted in bins this wide, to find the directions of slanting faces.
BIN = 0.1
MOST_SLANTS = 24
# Directions nearer than this cosine are one.
SAME_WAY = np.cos(np.radians(20))
# In the model's units: a smaller face could be chance, unless its neighbours are flat too.
BROAD_AREA = 0.02
# It must also be this many rows of vertices wide. Four edges leave a strip for each step along it.
BROAD_ROWS = 4.5
# In the model's units: about two cells of the grid.
NARROW_AREA = 0.0006
SMALL_TO_LARGE = (0.2, 0.5)
# A narrow face is fitted with its rounded shoulders, so it strays this many times more.
NARROW_LEEWAY = 1.3
# Of a cylinder, 40% of what faces one way is level, and of a ball 16%.
LEVEL_SHARE = 0.62
# A face that strays by more than this share of its size, mostly in one smooth bow, was meant to curve.
BOW = 0.004
BOW_SHARE = 0.6
# In the model's units: the grid's ripple, and the most that a shaky hand makes a flat face stray.
RIPPLE = 0.002
MOST_SCATTER = 0.008
# A face is only outlined if strokes run along this share of its rim, and this share as much runs inside.
OUTLINED_SHARE = 0.12
INSIDE_SHARE = 0.15
# It may then stray by this share of its size.
MOST_SAG = 0.02
# With these shares of its border at edges, a face may stray by these multiples.
EDGED = ((0.4, 0.8), (0.7, 2.0))


@dataclass(frozen=True, eq=False)
class Planes:
    """A plane for each region of vertices, and what tells whether the region was meant to be flat.

    `spread` is (k, 3, 3), the covariance of the points. `bow` is the part of `scatter` that one smooth curve explains.
    """

    of_vertex: Array
    normals: Array
    centres: Array
    areas: Array
    spread: Array
    scatter: Array
    bow: Array
    level_share: Array

    @classmethod
    def fitted(cls, scan: Scan, regions: Array, least_area: float) -> Planes:
        large = np.bincount(regions + 1, scan.areas)[1:] > least_area
        regions, count = _renumbered(regions, large), np.count_nonzero(large)
        members = np.flatnonzero(regions >= 0)
        members = members[np.argsort(regions[members], kind="stable")]
        normals, centres, spread = np.zeros((3, count)), np.zeros((3, count)), np.zeros((count, 3, 3))
        areas, scatter, bow, level_share = np.zeros((4, count))
        for region, own in enumerate(np.split(members, np.cumsum(np.bincount(regions[members])))[:count]):
            areas[region] = scan.areas[own].sum()
            fit = _fit(*scan.probes(own))
            normals[:, region], centres[:, region], spread[region], scatter[region], bow[region] = fit
            level_share[region] = scan.areas[own] @ (normals[:, region] @ scan.normals[:, own] > LEVEL) / areas[region]
        return cls(regions, normals, centres, areas, spread, scatter, bow, level_share)

    def only(self, kept: Array) -> Planes:
        rest = (values[kept] for values in (self.areas, self.spread, self.scatter, self.bow, self.level_share))
        return Planes(_renumbered(self.of_vertex, kept), self.normals[:, kept], self.centres[:, kept], *rest)

    def __add__(self, other: Planes) -> Planes:
        of_vertex = np.where(other.of_vertex < 0, self.of_vertex, other.of_vertex + len(self.areas))
        rest = (
            np.concatenate([getattr(self, n), getattr(other, n)])
            for n in ("areas", "spread", "scatter", "bow", "level_share")
        )
        return Planes(
            of_vertex, np.hstack([self.normals, other.normals]), np.hstack([self.centres, other.centres]), *rest
        )

    def are_straight(self, size: Array, leeway: Array | float) -> Array:
        is_bowed = (self.bow > leeway * np.maximum(RIPPLE, BOW * size)) & (self.bow**2 > BOW_SHARE * self.scatter**2)
        return np.asarray(~is_bowed & (self.scatter < leeway * np.clip(3 * BOW * size, 1.5 * RIPPLE, MOST_SCATTER)))


def broad_planes(scan: Scan, leeway: float) -> Planes:
    """The faces that are plainly flat. `leeway` scales how far they may stray."""
    sides = _regions_facing(scan, np.hstack([AXES, _slants(scan)]), FACING, True) + 1
    level, count = sides > 0, sides.max() + 1
    for _ in range(2):
        normals = normalised(summed(scan.normals * (scan.areas * level), sides, count))
        level = (sides > 0) & (dot(scan.normals, normals.take(sides, axis=1)) > LEVEL)
    shares = np.bincount(sides, scan.areas * level) / np.bincount(sides, scan.areas).clip(1e-12)
    regions = scan.web.regions(np.where(level & (shares > LEVEL_SHARE)[sides], sides, -1))
    planes = Planes.fitted(scan, regions, BROAD_AREA)
    edged, border = scan.borders(planes.of_vertex)
    planes = _by_outlines(scan, planes, edged > EDGED[0][1])
    is_broad = planes.areas > BROAD_ROWS / 4 * border * scan.areas.mean()
    return planes.only(is_broad & planes.are_straight(np.sqrt(planes.areas), leeway * np.interp(edged, *EDGED)))


def _by_outlines(scan: Scan, planes: Planes, is_edged: Array) -> Planes:
    """A face of which only the outline is drawn is as flat as that, even if the model lets it sag."""
    regions, count = planes.of_vertex + 1, len(planes.areas)
    inside, outline = (
        np.bincount(regions, scan.areas * (scan.drawn & mask), count + 1)[1:]
        for mask in (~scan.near_edge, scan.near_edge)
    )
    planes = replace(
        planes, **{name: getattr(planes, name).copy() for name in ("normals", "centres", "scatter", "bow")}
    )
    rims = np.bincount(regions, scan.areas * scan.near_edge, count + 1)[1:]
    is_outlined = is_edged & (inside < INSIDE_SHARE * outline) & (outline > OUTLINED_SHARE * rims)
    for plane in np.flatnonzero(is_outlined & (planes.scatter < MOST_SAG * np.sqrt(planes.areas))):
        fit = _fit(*scan.probes(np.flatnonzero((regions == plane + 1) & scan.drawn)))
        planes.normals[:, plane], planes.centres[:, plane], _, planes.scatter[plane], planes.bow[plane] = fit
    return planes


def narrow_planes(scan: Scan, among: Array, leeways: tuple[float, float]) -> Planes:
    """What may be the rim of a board or the side of a bar. The grid rounds those all the way across.

    `leeways` are those of a small face and of a large one.
    """
    planes = Planes.fitted(scan, _regions_facing(scan, AXES, NARROW_FACING, among), NARROW_AREA)
    lengths = np.sqrt(12 * np.trace(planes.spread, axis1=1, axis2=2))
    return planes.only(
        planes.are_straight(lengths / 2, NARROW_LEEWAY * np.interp(planes.areas, SMALL_TO_LARGE, leeways))
    )


def _regions_facing(scan: Scan, directions: Array, cosine: float, among: Array | bool) -> Array:
    kinds, best = np.full(scan.web.count, -1), np.full(scan.web.count, cosine, np.float32)
    for kind, direction in enumerate(directions.T.astype(np.float32)):
        facing = dot(scan.normals, direction)
        kinds[facing > best] = kind
        np.maximum(best, facing, out=best)
    return scan.web.regions(np.where(among, kinds, -1))


def _slants(scan: Scan) -> Array:
    """Directions away from the axes that much of the surface faces exactly."""
    slanting = np.abs(scan.normals).max(axis=0) < SAME_WAY
    normals, side = scan.normals[:, slanting], round(2 / BIN) + 1
    bins = np.ravel_multi_index(tuple(np.round((normals + 1) / BIN).astype(int)), (side,) * 3)
    sums = summed(normals * scan.areas[slanting], bins, side**3)
    sums = sums[:, length(sums) > 0]
    areas, directions = length(sums), normalised(sums)
    tops = np.argsort(-areas)[: 4 * MOST_SLANTS]
    cosines = dot(directions[:, tops, None], directions[:, None])
    near, around = (((cosines > np.cos(angle)) * areas).sum(axis=1) for angle in (1.2 * BIN, 3.6 * BIN))
    found = np.zeros((3, 0))
    for direction in directions[:, tops[(near > BROAD_AREA) & (near > 0.45 * around)]].T:
        if not (dot(found, direction) > SAME_WAY).any():
            found = np.c_[found, direction]
    return found[:, :MOST_SLANTS]


def _fit(points: Array, normals: Array, weights: Array) -> tuple[Array, Array, Array, float, float]:
    centre, normal = points @ weights, normalised(normals @ weights)
    points = points - centre[:, None]
    spread = (points * weights) @ points.T
    # Across a narrow strip the points say little about the tilt, so the normals have a say too.
    normal = normalised(np.linalg.solve(spread + 1e-4 * np.eye(3), normal))
    heights = normal @ points
    u, v = np.linalg.eigh(spread)[1].T[1:] @ points
    terms = np.array([np.ones_like(u), u, v, u * u, u * v, v * v])
    moments = terms @ (weights * heights)
    explained = moments @ np.linalg.solve((terms * weights) @ terms.T + 1e-8 * np.eye(len(terms)), moments)
    return normal, centre, spread, np.sqrt(heights**2 @ weights), np.sqrt(max(explained, 0))


def _renumbered(regions: Array, kept: Array) -> Array:
    return np.asarray(np.append(np.where(kept, np.cumsum(kept) - 1, -1), -1)[regions])
