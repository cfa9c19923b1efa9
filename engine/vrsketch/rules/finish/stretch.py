"""A long, slender thing would get only a few cells across. So it is widened for the model, and narrowed afterwards."""

import numpy as np

from ...geometry.arrays import Array, times
from ...geometry.drawing import Drawing
from ...geometry.sketch import Sketch

# The box's second side as a share of its longest, and the stretch. A lone line is thick enough as it is.
SHARES = (0.03, 0.06, 0.23, 0.3)
STRETCHES = (1, 2.5, 2.5, 1)
# The third side as a share of the second: of a blade, and of something round.
BLADE_TO_ROUND = (0.4, 0.7)
# A guard is this many times as wide as three quarters of what is drawn, going by this many samples.
GUARD = 2
SAMPLES = 500


def is_blade(sketch: Sketch) -> bool:
    """Whether it is slender and flat, with a guard or a head, like a sword or a key. A bottle's outline has neither."""
    points = sketch.resample(sketch.travel[-1] / SAMPLES or 1).points
    offsets = points - np.median(points, axis=0)
    deep, wide, long = times(offsets, np.linalg.eigh(np.cov(offsets.T))[1]).T
    is_flat = np.ptp(deep) < BLADE_TO_ROUND[0] * np.ptp(wide) and np.ptp(wide) < SHARES[-1] * np.ptp(long)
    return bool(is_flat and np.ptp(wide) > GUARD * 2 * np.quantile(np.abs(wide), 0.75))


def stretch_for(drawing: Drawing) -> Array:
    """A factor for each axis. A blade is only thickened, since a wider outline might be taken for a frame of rods."""
    sides, stretch = np.ptp(drawing.box(), axis=0), np.ones(3)
    # A lone view says nothing of its depth.
    if len(drawing.views) != 1:
        third, second, longest = np.argsort(sides)
        stretch[third] = np.interp(sides[second], np.multiply(SHARES, sides[longest]), STRETCHES)
        stretch[second] = np.interp(sides[third], np.multiply(BLADE_TO_ROUND, sides[second]), (1, stretch[third]))
    return stretch
