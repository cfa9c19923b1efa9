"""Drawing the strokes that symmetry implies, for a sketch that the user calls unfinished."""

import numpy as np
from scipy.spatial import KDTree

from ..geometry.arrays import Array, mirrored
from ..geometry.frame import Frame
from ..geometry.sketch import Sketch

# Half the sketch's longest side, in the units of the lengths below.
REACH = 0.75
# Strokes are compared at points this far apart.
SPACING = 0.03
# Ink this near counts as the same line.
SAME = 0.06
# A missing leg is at least this far from any other.
LEG_APART = 0.22
# Shorter strokes are not worth mirroring.
SHORTEST = 0.15
# The points that a long sketch is thinned to, which bounds the work.
MOST_POINTS = 4000
# The points whose mirror images judge a plane.
PROBES = 300
# The places at which a mirror plane is tried. What is still to be drawn moves it off the middle.
PLANES = np.linspace(-0.2, 0.2, 21)
# The share of the ink that must agree with its image for the sketch to count as symmetric.
SYMMETRIC_SHARE = 0.6
# A seat or a top is the lowest level that is this broad both ways, as a share of the whole sketch.
BROAD = 0.6
# The height of such a level.
LEVEL_HEIGHT = 0.12
# What is shorter than this under a seat is its frame, not a leg.
SHORTEST_LEG = 0.2


def completed(sketch: Sketch) -> Sketch:
    """Add what one side lacks of the other, and then the legs that a seat or a top lacks."""
    frame = Frame.around(sketch.points, REACH)
    whole = _completed(sketch.moved(frame.to_model(sketch.points).round(6)))
    return whole.moved(frame.to_user(whole.points))


def _completed(sketch: Sketch) -> Sketch:
    even = _even(sketch)
    tree, probes = KDTree(even.points), even.points[:: 1 + len(even.points) // PROBES]

    def agreement(axis: int, plane: float) -> float:
        gaps = tree.query(mirrored(probes, axis, plane), distance_upper_bound=SAME)[0]
        return float((1 - (gaps / SAME) ** 2).clip(0).mean())

    share, axis, plane = max((agreement(axis, plane), axis, plane) for axis in (0, 1) for plane in PLANES)
    if share > SYMMETRIC_SHARE:
        sketch = Sketch.join([sketch, _missing_images(even, axis, plane, 2 * SAME)])
    for axis in (0, 1):
        even = _even(sketch)
        if (top := _lowest_broad_level(even.points)) is not None:
            legs = even.keep(even.points[:, 2] < np.median(top[:, 2]) - SPACING / 2)
            middle = (top[:, axis].min() + top[:, axis].max()) / 2
            sketch = Sketch.join([sketch, _missing_images(legs, axis, middle, LEG_APART)])
    return sketch


def _even(sketch: Sketch) -> Sketch:
    return sketch.resample(max(SPACING, sketch.travel[-1] / MOST_POINTS))


def _missing_images(sketch: Sketch, axis: int, plane: float, apart: float) -> Sketch:
    """The mirror images of strokes that mostly fall where nothing is drawn."""
    images = sketch.image(axis, plane)
    is_new = KDTree(sketch.points).query(images.points)[0] > apart
    new_length = np.bincount(images.owners, is_new, len(images)) / images.counts * images.lengths
    return images.take(np.flatnonzero(new_length > np.maximum(SHORTEST, 0.3 * images.lengths)))


def _lowest_broad_level(points: Array) -> Array | None:
    """The points of the seat or the top, if it is high enough to stand on legs. Ink must run along it both ways."""
    floor, breadth = points[:, 2].min(), np.ptp(points[:, :2], axis=0)
    for height in np.arange(floor, points[:, 2].max() + SPACING, SPACING) if breadth.min() > LEG_APART else ():
        level = points[(points[:, 2] <= height) & (points[:, 2] > height - LEVEL_HEIGHT)]
        covered = np.array([len(np.unique(column // SAME)) * SAME for column in level[:, :2].T])
        if (covered > BROAD * breadth).all():
            return level if height - floor > SHORTEST_LEG + LEVEL_HEIGHT else None
    return None
