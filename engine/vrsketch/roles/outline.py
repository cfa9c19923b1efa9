"""One stroke as a clean curve: without the hand's tremor, and with its corners, straight runs and circles."""

from itertools import pairwise

import numpy as np
from scipy import ndimage

from ..geometry.arrays import Array, unit

# A stroke is closed if the gap between its ends is under this share of its length.
CLOSING_GAP = 0.15
# An overshoot is looked for along this share of the stroke, at each end.
OVERSHOOT = 0.15
# Longer strokes are thinned to about this many points, which bounds the work.
MOST_POINTS = 2000
# A slim outline is calmed as if it were this many of its widths in size, so that its short sides survive.
SLIMNESS = 10
# In sizes of the stroke: a turn is measured between the points this far before and after it.
CORNER_REACH = 0.03
# A sharper turn within that reach is a corner.
CORNER_ANGLE = np.radians(42)
# Between two long straight segments even this turn was meant, as in an octagon.
POLYGON_ANGLE = np.radians(25)
# In sizes of the stroke: the width of the blur that takes out tremor.
TREMOR = 0.015
# A run that strays less than this share of its length from its chord is straight.
STRAIGHT = 0.018
# A loop whose radius varies by less than this share is a circle.
ROUND = 0.05
# The sides of a circle, and of all else that is round. Fewer would show in a silhouette.
SIDES = 48
# A curve keeps a point each time it has turned by this much.
TURN = 2 * np.pi / SIDES


def size_of(points: Array) -> float:
    """The longest side of the points' box."""
    return float(np.ptp(points, axis=0).max())


def travel(points: Array) -> Array:
    """The length drawn up to each point."""
    return np.append(0, np.cumsum(np.linalg.norm(np.diff(points, axis=0), axis=1)))


def along(points: Array, lengths: Array) -> Array:
    """The places that lie these lengths along a stroke."""
    drawn = travel(points)
    return np.stack([np.interp(lengths, drawn, column) for column in points.T], axis=1)


def evenly(points: Array, spacing: float) -> Array:
    length = travel(points)[-1]
    return along(points, np.linspace(0, length, int(np.clip(np.ceil(length / spacing), 1, MOST_POINTS)) + 1))


def is_closed(points: Array, gap: float = CLOSING_GAP) -> bool:
    return bool(np.linalg.norm(points[-1] - points[0]) < gap * travel(points)[-1])


def calmed(points: Array, closed: bool, strength: float = 1.0) -> Array:
    """The curve that the hand meant. A closed one ends on its first point. A strength of 0 changes no shape."""
    points = points[np.append(True, np.diff(travel(points)) > 0)]
    if len(points) < 3:
        return points
    if len(points) > MOST_POINTS:
        points = evenly(points, travel(points)[-1] / MOST_POINTS)
    points = _looped(points) if closed else points
    size = strength * (min(size_of(points), SLIMNESS * _width(points)) if closed else size_of(points))
    if size <= 0:
        return points
    corners = _corners(points, closed, size)
    if closed and not len(corners):
        return _calm_loop(points, size, strength)
    if closed:
        points, corners = np.vstack([points[corners[0] : -1], points[: corners[0] + 1]]), corners - corners[0]
    stops = np.unique([0, *corners, len(points) - 1])
    return np.vstack([points[:1], *(_calm_run(points[a : b + 1], size, strength)[1:] for a, b in pairwise(stops))])


def _looped(points: Array) -> Array:
    """Closed where the two ends pass nearest to each other, which drops an overshoot."""
    drawn = travel(points)
    head, tail = np.flatnonzero(drawn <= OVERSHOOT * drawn[-1]), np.flatnonzero(drawn >= (1 - OVERSHOOT) * drawn[-1])
    gaps = np.linalg.norm(points[head, None] - points[tail], axis=2)
    # The two sides of a slim outline are near each other too. Only an overshoot runs the same way as the start.
    heading = np.gradient(ndimage.gaussian_filter1d(points, 1 + len(points) / 200, axis=0, mode="nearest"), axis=0)
    gaps[unit(heading[head]) @ unit(heading[tail]).T < -0.5] = np.inf
    gaps[0, -1] = 0.5 * np.linalg.norm(points[0] - points[-1])
    first, last = np.unravel_index(np.argmin(gaps), gaps.shape)
    points = points[head[first] : tail[last] + 1]
    if np.linalg.norm(points[0] - points[-1]) > min(CORNER_REACH * size_of(points), _width(points) / 2):
        return np.vstack([points, points[:1]])
    # Ends that nearly meet were meant to, and a step between them would be taken for two corners.
    joint = (points[0] + points[-1]) / 2
    return np.vstack([joint, points[1:-1], joint])


def _width(loop: Array) -> float:
    spokes = loop - loop.mean(axis=0)
    return float(np.linalg.norm(np.cross(spokes[:-1], spokes[1:]), axis=1).sum() / travel(loop)[-1])


def _turns(before: Array, points: Array, after: Array) -> Array:
    return np.asarray(np.arccos((unit(points - before) * unit(after - points)).sum(axis=1).clip(-1, 1)))


def _corners(points: Array, closed: bool, size: float) -> Array:
    """The indices of the points where the stroke turns sharply."""
    drawn, reach = travel(points), CORNER_REACH * size
    length, drawn, inner = drawn[-1], drawn[:-1], points[:-1]
    before, after = (along(points, at % length if closed else at) for at in (drawn - reach, drawn + reach))
    turns = _turns(before, inner, after) * (closed | ((drawn > reach) & (drawn < length - reach)))
    steps = np.diff(drawn, append=length)
    is_polygon = np.minimum(steps, np.roll(steps, 1)) > 2 * reach
    corners: list[int] = []
    sharp = np.flatnonzero(turns > np.where(is_polygon, POLYGON_ANGLE, CORNER_ANGLE))
    for index in sharp[np.argsort(-turns[sharp], kind="stable")]:
        gaps = np.abs(drawn[corners] - drawn[index])
        if (np.minimum(gaps, length - gaps) > reach).all():
            corners.append(index)
    return np.sort(np.array(corners, dtype=int))


def _calm_run(points: Array, size: float, strength: float) -> Array:
    chord = points[-1] - points[0]
    strays = np.linalg.norm(np.cross(points - points[0], unit(chord)), axis=1)
    if strays.max() < min(strength * STRAIGHT * np.linalg.norm(chord), STRAIGHT * size):
        return points[[0, -1]]
    even = evenly(points, TREMOR * size / 2)
    # Turned about each end, the run goes on straight, so that blurring leaves its ends where they are.
    padded = np.pad(even, [(8, 8), (0, 0)], "reflect", reflect_type="odd")
    return _sparse(ndimage.gaussian_filter1d(padded, 2, axis=0)[8:-8])


def _calm_loop(loop: Array, size: float, strength: float) -> Array:
    even = evenly(loop, TREMOR * size / 2)[:-1]
    calm = ndimage.gaussian_filter1d(even, 2, axis=0, mode="wrap")
    centre = calm.mean(axis=0)
    radii, axes = np.linalg.norm(calm - centre, axis=1), np.linalg.svd(calm - centre, full_matrices=False)[2]
    if len(axes) == 3 and radii.std() + np.std((calm - centre) @ axes[2]) < strength * ROUND * radii.mean():
        angles = np.arange(SIDES + 1) % SIDES * TURN
        return np.asarray(centre + radii.mean() * np.c_[np.cos(angles), np.sin(angles)] @ axes[:2])
    return _sparse(np.vstack([calm, calm[:1]]))


def _sparse(even: Array) -> Array:
    """Without the points where the curve hardly turns."""
    turned = np.cumsum(np.append(0, _turns(even[:-2], even[1:-1], even[2:]) / TURN + 1 / 8))
    return even[np.append(np.diff(np.floor(turned), prepend=-1) > 0, True)]
