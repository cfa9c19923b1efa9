"""Keeping a finished sketch's shape out of the space that its strokes leave empty on purpose."""

from dataclasses import replace
from itertools import pairwise

import numpy as np

from ...geometry.field import FINE_BAND, FineField
from ...geometry.sketch import Sketch

# In the model's units: strokes of less depth than this are flat.
FLAT = 0.5
# In the model's units: a narrower gap between strokes may be the hand's error.
GAP = 0.2
# In the model's units: how far a shape may reach past its strokes, which is half a rod's thickness.
MARGIN = 0.025


def confine(field: FineField, sketch: Sketch) -> FineField:
    """Cut off what bulges out of the sketch's box or spans a gap between two bodies.

    Flat strokes confine nothing: an outline has to swell, and a stack of rings has to be joined.
    """
    values = field.values
    for axis, nodes in enumerate(np.ogrid[tuple(map(slice, values.shape))]):
        at = field.origin[axis] + nodes * field.cell
        groups = _groups(sketch, axis)
        low, high = groups[0][0], groups[-1][1]
        if high - low > FLAT:
            beyond = np.maximum(low - at, at - high)
            for before, after in pairwise(groups):
                if min(before[1] - before[0], after[1] - after[0]) > FLAT:
                    beyond = np.maximum(beyond, np.minimum(at - before[1], after[0] - at))
            values = np.maximum(values, ((beyond - MARGIN) / FINE_BAND).astype(np.float32))
    return replace(field, values=values)


def _groups(sketch: Sketch, axis: int) -> list[tuple[float, float]]:
    """The stretches of an axis that strokes cover, between gaps."""
    lows, highs = (extreme.reduceat(sketch.points[:, axis], sketch.starts) for extreme in (np.minimum, np.maximum))
    lows, highs = np.sort(lows), np.sort(highs)
    gaps = np.flatnonzero(lows[1:] - highs[:-1] > GAP)
    return list(zip(lows[np.append(0, gaps + 1)], highs[np.append(gaps, -1)], strict=True))
