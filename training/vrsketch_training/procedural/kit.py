"""Short ways to make and repeat parts. Z is up, the front faces -Y, and shapes mirror in X."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy.interpolate import CubicSpline

from vrsketch.geometry.arrays import Array, unit

from .dice import Dice
from .parts import Loft, Part, Plate, Tube

Parts = list[Part]
Points = Array | Sequence[Any]
Span = tuple[float, float]
# Parts that only touched would leave a surface inside the shape.
OVERLAP = 0.003
BALL = np.sqrt(1 - np.linspace(-0.995, 0.995, 41) ** 2)


def smooth(knots: ArrayLike, count: int = 25) -> Array:
    """A spline through evenly spaced knots."""
    knots = np.asarray(knots, dtype=float)
    return np.asarray(CubicSpline(np.linspace(0, 1, len(knots)), knots, bc_type="natural")(np.linspace(0, 1, count)))


def stretch(values: ArrayLike, count: int) -> Array:
    values = np.atleast_1d(np.asarray(values, dtype=float))
    return np.interp(np.linspace(0, 1, count), np.linspace(0, 1, len(values)), values)


def loft(
    start: ArrayLike,
    end: ArrayLike,
    a: ArrayLike,
    b: ArrayLike | None = None,
    u: ArrayLike = 0.0,
    v: ArrayLike = 0.0,
    roundness: float = 0.0,
    bevel: float = 0.0,
) -> Loft:
    """Sizes and offsets are numbers or evenly spaced lists. A roundness above 1 makes an ellipse.

    u is X, or Y for a loft along X. v is the remaining axis, in its positive direction.
    """
    origin = np.asarray(start, dtype=float)
    span = np.asarray(end, dtype=float) - origin
    w = unit(span)
    side = np.eye(3)[int(abs(w[0]) > 0.8)]
    side = unit(side - w * (side @ w))
    third = np.cross(w, side)
    columns = (a, a if b is None else b, u, v)
    count = max(2, *(np.size(column) for column in columns))
    profile = np.stack([stretch(column, count) for column in columns], axis=1)
    profile[:, :2] = np.maximum(profile[:, :2], 0.006)
    return Loft(
        origin=origin - w * OVERLAP,
        basis=np.stack([side, third * np.sign(third[np.abs(third).argmax()]), w]),
        length=float(np.linalg.norm(span)) + 2 * OVERLAP,
        profile=profile,
        roundness=min(roundness, 1),
        ellipse=roundness > 1,
        bevel=bevel,
    )


def box(x: Span, y: Span, z: Span, roundness: float = 0.0, bevel: float = 0.0, axis: int = 2) -> Loft:
    """`roundness` rounds the edges along `axis`, and `bevel` the others."""
    spans = np.sort(np.array([x, y, z], dtype=float))
    start, end = spans.mean(axis=1), spans.mean(axis=1)
    start[axis], end[axis] = spans[axis]
    a, b = np.delete(np.ptp(spans, axis=1), axis) / 2 + OVERLAP
    return loft(start, end, a, b, roundness=roundness, bevel=bevel)


def cushion(x: Span, y: Span, z: Span, radius: float) -> Loft:
    half = min(abs(x[1] - x[0]), abs(y[1] - y[0])) / 2 + OVERLAP
    return box(x, y, z, min(radius / half, 1), radius)


def lathe(z: Span, radii: ArrayLike, at: Span = (0, 0), roundness: float = 2, bevel: float = 0.0) -> Loft:
    return loft((*at, z[0]), (*at, z[1]), radii, roundness=roundness, bevel=bevel)


def ball(centre: ArrayLike, radii: ArrayLike, axis: int = 2) -> Loft:
    radii = np.broadcast_to(radii, 3)
    reach = np.eye(3)[axis] * radii[axis]
    a, b = np.delete(radii, axis)
    return loft(centre - reach, centre + reach, a * BALL, b * BALL, roundness=2)


def tube(path: Points, radii: ArrayLike, count: int = 0) -> Tube:
    """With a `count`, the path is a spline through the points given."""
    points = smooth(path, count) if count else np.asarray(path, dtype=float)
    return Tube(path=points, radii=stretch(radii, len(points)))


def bent_tube(corners: Points, radius: float, bend: float = 0.1) -> Tube:
    """Straight runs with rounded corners."""
    points = np.asarray(corners, dtype=float)
    path = [points[0]]
    for before, corner, after in zip(points, points[1:], points[2:], strict=False):
        back, on = (unit(to - corner) * min(bend, np.linalg.norm(to - corner) * 0.45) for to in (before, after))
        path += [corner + back, corner + (back + on) / 4, corner + on]
    return tube([*path, points[-1]], radius)


def hoop(centre: ArrayLike, a: float, b: float, radius: float, axis: int = 2) -> Tube:
    return tube(np.insert(oval(a, b, count=20)[[*range(20), 0]], axis, 0, axis=1) + centre, radius)


def plate(
    centre: ArrayLike, axis: int, outline: ArrayLike, half: float, bevel: float = 0.0, bend: ArrayLike = (0, 0, 0, 0)
) -> Plate:
    """The outline is in the two axes other than `axis`, in their order."""
    return Plate(
        origin=np.asarray(centre, dtype=float),
        basis=np.eye(3)[[*np.delete(range(3), axis), axis]],
        outline=np.asarray(outline, dtype=float),
        half_thickness=half,
        bevel=bevel,
        bend=np.asarray(bend, dtype=float),
    )


def oval(a: float, b: float, power: float = 2, taper: float = 0.0, count: int = 32) -> Array:
    """A superellipse: round at power 2, and more and more square above it."""
    angles = np.linspace(0, 2 * np.pi, count, endpoint=False)
    circle = np.c_[np.cos(angles), np.sin(angles)]
    u, v = (np.sign(circle) * np.abs(circle) ** (2 / power)).T
    return np.c_[a * u * (1 + taper * v), b * v]


def panel(dice: Dice, a: float, b: float) -> Array:
    """The outline of a seat, a back or a table top."""
    taper = dice.maybe(0.4, -0.18, 0.18)
    if dice.chance(0.55):
        return oval(a, b, dice.log(2, 9), taper)
    arch = dice.maybe(0.4, 0.05, 0.3) * b
    top = [(a * (1 + taper) * t, b - arch * t * t) for t in np.linspace(1, -1, 7 if arch else 2)]
    return np.array([(-a * (1 - taper), -b), (a * (1 - taper), -b), *top])


def blob(dice: Dice, size: float) -> Array:
    """A free closed outline: smooth and lobed, or a polygon."""
    if dice.chance(0.3):
        count = dice.randint(3, 10)
        angles = (np.arange(count) + dice.several(count, -0.3, 0.3)) * 2 * np.pi / count
        radii = dice.several(count, 0.45, 1)
    else:
        angles = np.linspace(0, 2 * np.pi, 48, endpoint=False)
        radii = np.exp(sum(dice.maybe(0.55, 0, 0.7 / (k + 1)) * np.cos(k * angles + dice(0, 7)) for k in range(1, 7)))
        radii = radii / radii.max()
    return np.asarray(np.c_[np.cos(angles), np.sin(angles) * dice(0.55, 1)] * radii[:, None] * size)


def mirrored(parts: Sequence[Part], axis: int = 0) -> Parts:
    flip = np.diag(1 - 2 * np.eye(3)[axis])
    return [*parts, *(part.turned(flip) for part in parts)]


def around(parts: Sequence[Part], count: int, phase: float = 0.0) -> Parts:
    """Copies around the Z axis."""
    angles = phase + np.arange(count) * 2 * np.pi / count
    turns = [np.array([[np.cos(t), -np.sin(t), 0], [np.sin(t), np.cos(t), 0], [0, 0, 1]]) for t in angles]
    return [part.turned(turn) for turn in turns for part in parts]


def cut(part: Part) -> Part:
    return replace(part, cut=True)


def blended(parts: Sequence[Part], fillet: float) -> Parts:
    return [replace(part, blend=fillet) for part in parts]


def hollowed(outer: Loft, wall: float, floor: float) -> Parts:
    """The loft, emptied from its far end down to `floor` from its start. A negative floor opens both ends."""
    count = 2 if len(outer.profile) == 2 and floor > 0 else 25
    stations = np.linspace(0, outer.length, len(outer.profile))
    w = np.linspace(floor, outer.length + 0.03, count)
    profile = np.stack([np.interp(w, stations, column) for column in outer.profile.T], axis=1)
    slope = np.gradient(profile[:, :2], w, axis=0).clip(-2, 2)
    profile[:, :2] = np.maximum(profile[:, :2] - wall * np.hypot(1, slope), 0.005)
    origin = outer.origin + outer.basis[2] * floor
    return [
        replace(outer, bevel=0),
        replace(outer, origin=origin, length=float(w[-1] - floor), profile=profile, cut=True),
    ]


def ribbon(knots: ArrayLike, half: float) -> Array:
    """The outline of a thin, smooth band through 2D points. As a plate it makes a sheet that bends one way."""
    middle = smooth(knots, 17)
    across = unit(np.gradient(middle, axis=0))[:, ::-1] * (half, -half)
    return np.concatenate([middle + across, (middle - across)[::-1]])
