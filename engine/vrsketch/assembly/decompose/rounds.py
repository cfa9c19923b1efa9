"""One box around a round part. The best box lies inside it, and would leave slivers for further boxes."""

import numpy as np
from scipy import ndimage

from ...geometry.arrays import Array
from .box_search import boxes_from, turns_towards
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
# An ellipse whose sides agree within this share is a circle.
CIRCULAR = 0.12


def around_round_part(part: Array, voxels: Voxels) -> Array:
    """The box's nine numbers, widened if the shape there is a disc or a cylinder about one of its axes."""
    frame = boxes_from(part[None]).frames[0]
    for axis in (1, 2, 0):
        across = np.arange(3) != axis
        if (
            found := _round_section(part, frame[across], frame[axis] * part[3 + axis], part[3:6][across], voxels)
        ) is None:
            continue
        centre, sizes = part[:3] + found[0] @ frame[across], part[3:6].copy()
        sizes[across] = found[1]
        if np.ptp(found[1]) > CIRCULAR * found[1].max():
            return np.r_[centre, sizes, part[6:]]
        # A circle fits at any angle, and the box is easier to edit if it is not turned.
        sizes = np.where(np.arange(3) == np.abs(frame[axis]).argmax(), sizes[axis], found[1].mean())
        return np.r_[centre, sizes, turns_towards(frame[axis, None])[0]]
    return part


def _round_section(part: Array, plane: Array, length: Array, own: Array, voxels: Voxels) -> tuple[Array, Array] | None:
    """The middle and the sides of the shape's section in this plane, in which the box's `own` sides lie."""
    reach = int(REACH * own.max() / CELL) + 1
    steps = np.moveaxis(np.mgrid[-reach : reach + 1, -reach : reach + 1], 0, -1) * CELL
    areas = ndimage.label(voxels.holds(part[:3] + steps @ plane))[0]
    if not areas[reach, reach]:
        return None
    section = areas == areas[reach, reach]
    low, high = steps[section].min(axis=0), steps[section].max(axis=0)
    middle, sides = (low + high) / 2, high - low + CELL
    if sides.min() < LEAST_WIDTH * CELL or own.prod() < COVERED * section.sum() * CELL**2:
        return None
    ellipse = (((steps - middle) / (sides / 2)) ** 2).sum(axis=-1) < 1
    # A ball narrows towards the box's ends. A box around it would swallow what sticks out of it, such as a spout.
    ends = part[:3] + steps[section] @ plane + END * length * [[[-1]], [[1]]]
    is_round = min((section & ellipse).sum() / (section | ellipse).sum(), voxels.holds(ends).mean()) > ROUNDNESS
    return (middle, sides) if is_round else None
