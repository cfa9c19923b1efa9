"""The frame for an unfinished drawing. A first pass sees it small, and finds how far the shape reaches."""

import numpy as np

from ...geometry.arrays import Array, bounds

# Half the drawing's longest side in that pass, which leaves room for a shape two and a half times as long.
SCOUTING_REACH = 0.45
# For a drawing whose longest side is 2: the pass cannot tell less growth than this from none.
LEAST_GROWTH = 0.2


def grown_box(drawn: Array, shape: Array) -> Array:
    """The two corners of the drawn box, moved out wherever points of the shape lie clearly beyond them."""
    whole = np.stack(bounds(np.concatenate([drawn, shape])))
    return np.where(np.abs(whole - drawn) > LEAST_GROWTH * np.ptp(drawn, axis=0).max() / 2, whole, drawn)
