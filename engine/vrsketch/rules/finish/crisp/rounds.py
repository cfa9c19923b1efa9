"""Finding the parts that were meant to be round: straight rods, cylinders and cones."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np
from scipy.ndimage import gaussian_filter1d

from ....geometry.arrays import Array
from ..columns import cross, dot, length, normalised, summed
from .scan import Scan

# Normals are gathered over this many rings, to see which way a surface runs straight.
RINGS = 8
# There the normals vary at least this much around the part, and at most this share of that along it.
LEAST_TURN = 0.003
ALONG_SHARE = 0.2
# In the model's units.
LEAST_AREA = 0.008
# In the model's units: a part that is both shorter and thinner than this could be a piece of any curve.
LEAST_LENGTH = 0.4
LEAST_RADIUS = 0.09
# The cosine to an axis of the walls that stand about it.
UPRIGHT = 0.5
# The mean normal of a whole ring is 0 long, and of half a ring 0.64.
OPENNESS = 0.4
# How strongly the normals may gather in four directions, or in two. For a square bar the first is 1.
# The grid makes thin rods angular, so the first depends on the radius.
SQUARENESS = ((0.025, 0.045), (0.45, 0.25))
FLATNESS = 0.25
# How far a part may stray from the round surface: in the model's units, and as shares of its length and its radius.
RIPPLE = 0.004
LENGTH_SHARE = 0.009
RADIUS_SHARE = 0.03
# A rod that bends one way by this share of its length was meant to.
BOW = 0.009
MOST_SCATTER = 0.025
# With these shares of its border at edges, a part may stray by these multiples. An animal's body has no edges.
EDGED = ((0.6, 0.95), (0.3, 1.2))
# The radius may change by this many mean radii from end to end. For a whole cone that is a little over 2.
MOST_TAPER = 2.4
# A part this many radii long is a rod, whose middle is followed in slices this thick, in the model's units.
SLENDER = 5
SLICE = 0.02
# What a rod ends in follows it over this many rings.
FOLLOWING_RINGS = 6
# Keeps the tilt and the taper of a low ring from being guessed wildly.
DAMPING = (0, 0, 1e-5, 1e-5, 0, 1e-5)


@dataclass(frozen=True, eq=False)
class Round:
    """A cone about `axis`. Its radius is `radius` at `centre`, and grows by `taper` for each unit along the axis.

    `wavering` is how far the middle of each vertex's cross-section is from the axis.
    """

    vertices: Array
    wavering: Array
    centre: Array
    axis: Array
    radius: float
    taper: float
    length: float
    scatter: float

    def quadric(self) -> Array:
        matrix = np.eye(3) - (1 + self.taper**2) * np.outer(self.axis, self.axis)
        linear = -self.radius * self.taper * self.axis
        constant = self.centre @ matrix @ self.centre - 2 * linear @ self.centre - self.radius**2
        return np.array([*np.diag(matrix), *matrix[[0, 0, 1], [1, 2, 2]], *(linear - matrix @ self.centre), constant])


def round_parts(scan: Scan, among: Array, leeway: float) -> list[Round]:
    x, y, z = scan.normals
    xx, yy, zz, xy, xz, yz = scan.web.blurred(np.array([x * x, y * y, z * z, x * y, x * z, y * z]), RINGS)
    # The normals' matrix has eigenvalues of about 1, `turn` and `along`. Its cofactors are largest along the part.
    cofactors = np.array([yy * zz - yz * yz, xx * zz - xz * xz, xx * yy - xy * xy])
    turn = cofactors.sum(axis=0)
    along = (xx * cofactors[0] + xy * (xz * yz - xy * zz) + xz * (xy * yz - xz * yy)) / turn.clip(1e-9)
    runs_straight = among & (turn > LEAST_TURN) & (along < ALONG_SHARE * turn)
    found: list[Round] = []
    # First what stands about an axis, from rim to rim. Then rods of any direction, and the stretches of bent ones.
    for kinds in (
        *(np.where(among & (np.abs(normal) < UPRIGHT), 0, -1) for normal in scan.normals),
        np.where(runs_straight, 0, -1),
        np.where(runs_straight, cofactors.argmax(axis=0), -1),
    ):
        for part in found:
            kinds[part.vertices] = -1
        regions = scan.web.regions(kinds) + 1
        areas = np.bincount(regions, scan.areas)
        openness = length(np.array([np.bincount(regions, row * scan.areas) for row in scan.normals]))
        leeways = leeway * np.interp(scan.borders(regions - 1)[0], *EDGED)
        for region in np.flatnonzero(((areas > LEAST_AREA) & (openness < OPENNESS * areas))[1:]):
            if fit := _fitted(scan, np.flatnonzero(regions == region + 1), leeways[region]):
                found.append(fit)
    return found


def straightened(scan: Scan, parts: list[Round]) -> Scan:
    """With each cross-section on its part's axis. A thin rod may waver by more than its radius."""
    moves, is_set = np.zeros((3, scan.web.count)), np.zeros(scan.web.count, bool)
    for part in parts:
        moves[:, part.vertices], is_set[part.vertices] = -part.wavering, True
    return replace(scan, points=scan.points + scan.web.spread(moves, is_set, FOLLOWING_RINGS)) if parts else scan


def _fitted(scan: Scan, vertices: Array, leeway: float) -> Round | None:
    points, normals, weights = scan.probes(vertices)
    around = normals - (normals @ weights)[:, None]
    frame = np.linalg.eigh((around * weights) @ around.T)[1].T
    turns = np.exp(1j * np.arctan2(*frame[1:] @ normals))
    if abs(turns**2 @ weights) > FLATNESS:
        return None
    centre, frame, radius = _axis(points, normals, weights, frame)
    if radius <= 0 or abs(turns**4 @ weights) > np.interp(radius, *SQUARENESS):
        return None

    offsets, weights = scan.points[:, vertices] - centre[:, None], scan.areas[vertices] / scan.areas[vertices].sum()
    along, u, v = (dot(offsets, way) for way in frame)
    middle = np.sum(along * weights)
    centre, along = centre + middle * frame[0], along - middle
    span, wavering = np.sqrt(12 * np.sum(along**2 * weights)), np.zeros((2, len(vertices)))
    if span > SLENDER * radius:
        outward = _unit(np.array([dot(scan.normals[:, vertices], way) for way in frame[1:]]))
        wavering = _running_means(np.array([u, v]) - radius * outward, along, weights)
    radii = np.hypot(u - wavering[0], v - wavering[1])
    radius, taper = np.sum(radii * weights), np.sum(radii * along * weights) / (span**2 / 12 + 1e-5)
    scatter = np.sqrt(np.sum((radii - radius - taper * along) ** 2 * weights))
    if (
        scatter > leeway * min(RIPPLE + RADIUS_SHARE * radius, MOST_SCATTER)
        or np.sum(wavering**2 * weights) > (leeway * (RIPPLE + LENGTH_SHARE * span)) ** 2
        or (span < LEAST_LENGTH and radius < LEAST_RADIUS)
        or _bow(wavering, along / span, weights) > leeway * BOW * span
        or abs(taper) * span > MOST_TAPER * radius
    ):
        return None
    wavering = frame[1, :, None] * wavering[0] + frame[2, :, None] * wavering[1]
    return Round(vertices, wavering, centre, frame[0], radius, taper, span, scatter)


def _axis(points: Array, normals: Array, weights: Array, frame: Array) -> tuple[Array, Array, float]:
    """A point of the axis, three directions of which the first is along it, and the radius."""
    centre = points @ weights
    for _ in range(2):
        (t, u, v), (nu, nv) = frame @ (points - centre[:, None]), _unit(frame[1:] @ normals)
        # A point less its radius along the normal is on the axis, which is linear in all that is unknown.
        one, nil = np.ones_like(t), np.zeros_like(t)
        terms = np.hstack([[one, nil, t, nil, nu, nu * t], [nil, one, nil, t, nv, nv * t]])
        weighted = terms * np.tile(weights, 2)
        fit = np.linalg.solve(weighted @ terms.T + np.diag(DAMPING), weighted @ np.hstack([u, v]))
        centre, axis = centre + fit[:2] @ frame[1:], normalised(frame[0] + fit[2:4] @ frame[1:])
        across = normalised(cross(axis, frame[2]))
        frame = np.array([axis, across, cross(across, axis)])
    return centre, frame, float(fit[4])


def _bow(wavering: Array, along: Array, weights: Array) -> float:
    """How much of the wavering is one smooth bend."""
    bend = along**2 - np.sum(along**2 * weights)
    return float(np.hypot(*(wavering * bend * weights).sum(axis=1)) / np.sqrt(np.sum(bend**2 * weights) + 1e-12))


def _running_means(values: Array, along: Array, weights: Array) -> Array:
    at = (along - along.min()) / SLICE
    slices = np.round(at).astype(int)
    *sums, total = gaussian_filter1d(summed(np.vstack([values * weights, weights]), slices, 0), 1.0, mode="constant")
    return np.array([np.interp(at, range(len(total)), row / total.clip(1e-12)) for row in sums])


def _unit(pairs: Array) -> Array:
    return np.asarray(pairs / np.hypot(*pairs).clip(1e-9))
