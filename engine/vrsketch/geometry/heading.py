"""Which way a sketch or a mesh faces."""

import numpy as np
from scipy.spatial import KDTree

from .arrays import Array, mirrored, times, unit
from .frame import Frame
from .sketch import Sketch

# Less than this is left alone, as it may be the hand's error.
LEAST_TURN = np.radians(4)
# The points whose mirror images are looked for, to judge a turn.
PROBES = 200
# More are thinned to about this many, which is plenty to show a direction.
KEPT_POINTS = 3000
# In the shape's size, a mirror image counts as found within this distance.
MIRROR_REACH = 0.04


def squaring_turn(points: Array, directions: Array) -> Array:
    """The least turn about Z, as a matrix, that lays the mirror plane and the straight runs along the axes.

    The points are even samples of strokes or of a surface, and the directions their tangents or normals.
    """
    stride = 1 + len(points) // KEPT_POINTS
    points, directions = points[::stride], unit(directions[::stride])
    flat, spread = directions[:, 0] + 1j * directions[:, 1], times(points - points.mean(axis=0), np.array([1, 1j, 0]))
    # In the fourth power, directions at right angles agree.
    squareness = (flat**4).sum() / ((np.abs(flat) ** 4).sum() + 0.05 * len(flat))
    guesses = np.array([np.angle(squareness), np.angle(-squareness), 2 * np.angle((spread**2).sum())])
    angles = [angle for angle in np.angle(np.exp(1j * guesses)) / 4 if abs(angle) > LEAST_TURN]
    tree, size = KDTree(points, balanced_tree=False), 4 * np.mean(np.abs(spread) ** 2) ** 0.5

    def merit(angle: float) -> float:
        turn = _turn(angle)
        turned = times(points, turn.T)
        probes = turned[:: 1 + len(points) // PROBES]
        images = (mirrored(probes, axis, (turned[:, axis].min() + turned[:, axis].max()) / 2) for axis in (0, 1))
        gaps = (tree.query(image @ turn, distance_upper_bound=MIRROR_REACH * size + 1e-9)[0] for image in images)
        symmetry = max((1 - gap / (MIRROR_REACH * size + 1e-9)).clip(0).mean() for gap in gaps)
        return float(symmetry + 0.5 * (squareness * np.exp(-4j * angle)).real + 0.08 * (angle == 0))

    return _turn(max([0.0, *angles], key=merit))


def _turn(angle: float) -> Array:
    cos, sin = np.cos(angle), np.sin(angle)
    return np.array([[cos, sin, 0], [-sin, cos, 0], [0, 0, 1]])


def sketch_turn(sketch: Sketch) -> Array:
    """`squaring_turn` for a sketch in any units."""
    sketch = sketch.moved(Frame.around(sketch.points).to_model(sketch.points).round(6))
    even = sketch.resample(max(0.04, sketch.travel[-1] / KEPT_POINTS))
    return squaring_turn(even.points, even.steps)
