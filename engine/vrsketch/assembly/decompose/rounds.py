"""One box around a round part. The best box lies inside it, and would leave slivers for further boxes."""

import numpy as np
from scipy import ndimage

from ...geometry.arrays import Array
from .box_search import boxes_from
from .voxels import CELL, Voxels

# In voxels: a narrower section leaves no slivers, and cannot be told from a square.
LEAST_WIDTH = 7
# A section is round if it shares this much of its area with the ellipse in its bounds. A square shares 0.79.
ROUNDNESS = 0.88
# The box must already cover this share of the section, or it is some other part within it.
COVERED = 0.45
# In the box's longer side: how far from its centre the section is looked at.
REACH = 1.3
# In the box's length: the section must be nearly as wide this far from the middle.
END = 0.35


def around_round_part(part: Array, voxels: Voxels) -> Array:
    """The box's nine numbers, widened across each axis about which the shape there is a disc or a cylinder."""
    part, frame = part.copy(), boxes_from(part[None]).frames[0]
    for across in ([0, 2], [0, 1], [1, 2]):
        reach = int(REACH * part[3:6][across].max() / CELL) + 1
        steps = np.moveaxis(np.mgrid[-reach : reach + 1, -reach : reach + 1], 0, -1) * CELL
        areas = ndimage.label(voxels.holds(part[:3] + steps @ frame[across]))[0]
        section = areas == areas[reach, reach]
        if not areas[reach, reach]:
            continue
        low, high = steps[section].min(axis=0), steps[section].max(axis=0)
        middle, sides = (low + high) / 2, high - low + CELL
        ellipse = (((steps - middle) / (sides / 2)) ** 2).sum(axis=-1) < 1
        is_round = (section & ellipse).sum() > ROUNDNESS * (section | ellipse).sum()
        # A ball narrows towards the box's ends. A box around it would swallow what sticks out of it, such as a spout.
        axis = 3 - sum(across)
        ends = part[:3] + steps[section] @ frame[across] + END * part[3 + axis] * frame[axis] * [[[-1]], [[1]]]
        is_round &= voxels.holds(ends).mean() > ROUNDNESS
        if (
            is_round
            and sides.min() > LEAST_WIDTH * CELL
            and part[3:6][across].prod() > COVERED * section.sum() * CELL**2
        ):
            part[:3] += middle @ frame[across]
            part[3 + np.array(across)] = sides
    return part
