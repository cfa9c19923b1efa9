"""A long, slender thing would get only a few cells across. So it is widened for the model, and narrowed afterwards."""

import numpy as np

from ...geometry.arrays import Array
from ...geometry.drawing import Drawing

# The box's second side as a share of its longest, and the stretch. A lone line is thick enough as it is.
SHARES = (0.03, 0.06, 0.23, 0.3)
STRETCHES = (1, 2.5, 2.5, 1)
# The third side as a share of the second: of a blade, and of something round.
BLADE_TO_ROUND = (0.4, 0.7)


def stretch_for(drawing: Drawing) -> Array:
    """A factor for each axis. A blade is only thickened, since a wider outline might be taken for a frame of rods."""
    sides, stretch = np.ptp(drawing.box(), axis=0), np.ones(3)
    # A lone view says nothing of its depth.
    if len(drawing.views) != 1:
        third, second, longest = np.argsort(sides)
        stretch[third] = np.interp(sides[second], np.multiply(SHARES, sides[longest]), STRETCHES)
        stretch[second] = np.interp(sides[third], np.multiply(BLADE_TO_ROUND, sides[second]), (1, stretch[third]))
    return stretch
