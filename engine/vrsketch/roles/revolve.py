"""A profile turned as on a lathe, and the choice of its axis. Points are (right, up) in the stroke's plane."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from manifold3d import CrossSection, JoinType, Manifold
from scipy.spatial import ConvexHull

from ..geometry.arrays import Array, unit
from .outline import SIDES, along, is_closed, size_of, travel

UP = np.array([0.0, 1.0])
RIGHT = np.array([1.0, 0.0])
# In sizes of the stroke: a hand that aims for the axis lands within this distance.
AIM = 0.06
# In sizes of the stroke: a centre line that is farther away belongs to some other object.
FARTHEST_PIVOT = 2.0
# The sine of the angle within which a direction is taken as upright or level.
SQUARE = np.sin(np.radians(7))
# The sine of the least angle at which a profile's end heads for the axis.
HEADING = np.sin(np.radians(30))
# An end's direction is measured along this share of the stroke.
END = 0.08
# An outline is whole, and not a half, if it shares this much of its area with its mirror image.
SYMMETRIC = 0.85
# An open outline with both ends at one height is a vessel if it is at least this deep, in its widths.
VESSEL = 0.6


@dataclass(frozen=True)
class Lathe:
    """An axis through `point` along `direction`, and the profile to its right, with the axis as the Y axis."""

    point: Array
    direction: Array
    profile: CrossSection

    @classmethod
    def of(cls, stroke: Array, pivot: Array) -> Lathe:
        point, direction = _whole_axis(stroke, pivot) if is_closed(stroke) else _open_axis(stroke, pivot)
        turned = _in_axis_frame(stroke, point, direction)
        ends = turned[[-1, 0]]
        if not is_closed(stroke) and ends[:, 0].prod() >= -((AIM * size_of(stroke)) ** 2):
            turned = np.vstack([turned, ends * UP])
        region = CrossSection.non_zero(turned)
        reach = 2 * np.abs(turned).max()
        right = CrossSection.square((reach, 2 * reach)).translate((0, -reach))
        return cls(point, direction, max(region ^ right, region.mirror(RIGHT) ^ right, key=CrossSection.area))

    def solid(self, wall: float = 0.0) -> Manifold:
        """With a wall, what is left inside it."""
        profile = self.profile
        if wall:
            profile = (profile + profile.mirror(RIGHT)).offset(-wall, JoinType.Miter)
        x, y = self.direction
        return profile.revolve(SIDES).transform([[y, 0, x, self.point[0]], [-x, 0, y, self.point[1]], [0, -1, 0, 0]])


def _in_axis_frame(points: Array, point: Array, direction: Array) -> Array:
    return np.asarray((points - point) @ np.array([direction[::-1] * (1, -1), direction]).T)


def _squared(direction: Array) -> Array:
    direction = unit(direction)
    return UP if abs(direction[0]) < SQUARE else RIGHT if abs(direction[1]) < SQUARE else direction


def _gap(stroke: Array, pivot: Array) -> float:
    """From the centre line to the stroke, in its sizes. It is negative if the stroke crosses the line."""
    across = stroke[:, 0] - pivot[0]
    return float(max(across.min(), -across.max()) / size_of(stroke))


def _mirror_axis(outline: Array, direction: Array) -> Array | None:
    """A point of the line along `direction` in which the outline mirrors, if it does."""
    turned = _in_axis_frame(outline, np.zeros(2), direction)
    middle = (turned[:, 0].min() + turned[:, 0].max()) / 2
    region = CrossSection.non_zero(turned - middle * RIGHT)
    is_mirrored = (region ^ region.mirror(RIGHT)).area() > SYMMETRIC * region.area()
    return middle * direction[::-1] * (1, -1) if is_mirrored else None


def _whole_axis(loop: Array, pivot: Array) -> tuple[Array, Array]:
    """A closed stroke is a half that lies against its axis, or else the whole silhouette."""
    if abs(_gap(loop, pivot)) < AIM * np.ptp(loop[:, 0]) / size_of(loop):
        return _against(loop, pivot), UP
    hull = loop[ConvexHull(loop, qhull_options="QJ").vertices]
    sides = np.roll(hull, -1, axis=0) - hull
    longest = np.argmax((sides**2).sum(axis=1))
    lengthwise = _squared(np.linalg.svd(loop - loop.mean(axis=0), full_matrices=False)[2][0])
    for direction in (UP, lengthwise):
        if (point := _mirror_axis(loop, direction)) is not None:
            return point, direction
    return hull[longest], unit(sides[longest])


def _against(loop: Array, pivot: Array) -> Array:
    """A point just within the side that lies along the centre line. Any gap there would become a bore."""
    across = (loop[:, 0] - pivot[0]) * np.sign(loop[:, 0].mean() - pivot[0])
    near = across < across.min() + AIM * np.ptp(across)
    return np.asarray(loop[near][np.argmax(across[near])])


def _open_axis(stroke: Array, pivot: Array) -> tuple[Array, Array]:
    ends, length, gap = stroke[[0, -1]], travel(stroke)[-1], _gap(stroke, pivot)
    chord = unit(ends[1] - ends[0])
    leaving = unit(along(stroke, np.array([END, 1 - END]) * length) - ends)
    rises = _in_axis_frame(leaving, np.zeros(2), chord)[:, 0]
    returns = bool(np.abs(rises).min() > HEADING and rises.prod() > 0)
    if abs(chord[1]) < 2 * SQUARE and returns:
        middle, (width, depth) = _mirror_axis(stroke, UP), np.ptp(stroke, axis=0)
        if middle is not None and (depth > VESSEL * width or abs(middle[0] - pivot[0]) < AIM * width):
            return middle, UP
        return ends.mean(axis=0), _squared(chord)
    if abs(gap) < AIM:
        return pivot, UP
    # A base that is drawn from the middle outwards, as in the L of a mug.
    is_outermost = np.abs(ends[:, :1] - [stroke[:, 0].min(), stroke[:, 0].max()]).min(axis=1) < AIM * size_of(stroke)
    bases = ends[is_outermost & (np.abs(leaving[:, 1]) < HEADING)]
    if len(bases) and abs(chord[0]) > SQUARE:
        return bases[np.argmin(bases[:, 1])], UP
    if not returns and 0 < gap < FARTHEST_PIVOT:
        return pivot, UP
    return ends.mean(axis=0), _squared(chord)
