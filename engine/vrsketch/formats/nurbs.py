"""Points along NURBS curves. SciPy could find them, but Blender reads these files without it."""

import numpy as np

from ..errors import VRSketchError
from ..geometry.arrays import Array

# A span turns by at most about a quarter circle, which this many segments follow within 0.3% of its radius.
SEGMENTS_PER_SPAN = 12
# The most that the OBJ format allows.
MAX_DEGREE = 21


def sample_nurbs(controls: Array, weights: Array, knots: Array, degree: int, start: float, end: float) -> Array:
    """The curve from parameter `start` to `end`, with a point at each knot so that corners stay sharp."""
    if not 1 <= degree <= min(MAX_DEGREE, len(controls) - 1):
        raise VRSketchError(f"a curve with {len(controls)} control points cannot have degree {degree}")
    if len(knots) != len(controls) + degree + 1 or not (np.diff(knots) >= 0).all():
        raise VRSketchError(f"this curve needs {len(controls) + degree + 1} rising knots after 'parm u'")
    # Blender before 4.5 gives 0 to 1 as the range, also for curves that are defined on less.
    low, high = np.clip(sorted((start, end)), knots[degree], knots[-degree - 1])
    if not low < high:
        raise VRSketchError("this curve's range lies outside its knots")
    breaks = np.unique(knots.clip(low, high))
    segments = 1 if degree == 1 else SEGMENTS_PER_SPAN
    at = np.interp(np.arange((len(breaks) - 1) * segments + 1) / segments, np.arange(len(breaks)), breaks)
    span = np.minimum(np.searchsorted(knots, at, "right"), np.searchsorted(knots, high)) - 1
    # De Boor's algorithm, for all points at once, in homogeneous coordinates.
    indices = span[:, None] + np.arange(-degree, 1)
    blend = np.c_[controls * weights[:, None], weights][indices]
    for level in range(1, degree + 1):
        left, right = knots[indices[:, level:]], knots[indices[:, level:] + degree + 1 - level]
        share = ((at[:, None] - left) / (right - left))[..., None]
        blend = (1 - share) * blend[:, :-1] + share * blend[:, 1:]
    points = blend[:, 0, :3] / blend[:, 0, 3:]
    return points if start <= end else points[::-1]


def bezier_knots(breaks: Array, degree: int) -> Array:
    """The knots that make a B-spline of Bézier segments between these parameters."""
    return np.concatenate([breaks[:1], np.repeat(breaks, degree), breaks[-1:]])
