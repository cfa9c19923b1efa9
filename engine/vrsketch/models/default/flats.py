"""Flat views as images: their ink, and two guesses at what that ink encloses."""

from collections.abc import Mapping

import numpy as np
from scipy import ndimage

from ...geometry.arrays import Array
from ...geometry.field import FINE, FINE_CELL
from ...geometry.frame import EXTENT
from ...geometry.sketch import Sketch, densify

# The ink, the distance to the whole outline, and the distance to the outline with its holes.
FLAT_CHANNELS = 3
# Images are stored as bytes, in which this stands for 1.
FLAT_UNIT = 127
# In pixels: an outline counts as closed across gaps of twice this.
GAP = 3.2
# In pixels: thick enough that no region leaks through a line.
LINE = 1.0
# In pixels: lines this close together are one line, drawn twice.
DOUBLED = 4.5


def flat_images(views: Mapping[int, Sketch]) -> dict[int, Array]:
    """(FINE, FINE, FLAT_CHANNELS) for each view. An image's axes are the two that the view shows, in their order."""
    return {axis: _image(densify(view), axis) for axis, view in views.items()}


def _image(dense: Sketch, axis: int) -> Array:
    at = (np.delete(dense.points - dense.steps / 2, axis, 1) + EXTENT) / FINE_CELL - 0.5
    at, length = at.clip(0, FINE - 1.001), np.linalg.norm(np.delete(dense.steps, axis, 1), axis=1) / FINE_CELL
    ink = np.zeros(FINE * FINE)
    for corner in np.ndindex(2, 2):
        pixel = at.astype(np.int64) + corner
        ink += np.bincount(pixel @ (FINE, 1), length * (1 - np.abs(at - pixel)).prod(axis=1), len(ink))
    blank = np.ones((FINE, FINE), dtype=bool)
    blank[tuple(at.round().astype(np.int64).T)] = False
    to_ink = ndimage.distance_transform_edt(blank)

    to_outside = ndimage.distance_transform_edt(~_outside(to_ink > GAP))
    filled = to_outside > GAP
    whole = np.where(filled, GAP + 0.5 - to_outside, to_ink)
    # The regions that touch the outline are solid, and those within them are probably holes.
    regions = ndimage.label(to_ink > LINE)[0]
    solid = np.isin(regions, regions[to_outside < GAP + DOUBLED]) & ~_outside(to_ink > LINE)
    holed = np.where(solid & (regions > 0), -to_ink, to_ink)

    # The root keeps small distances fine and large ones within a byte.
    distances = [np.sign(distance) * np.sqrt(np.abs(distance) * FINE_CELL) for distance in (whole, holed)]
    image = np.stack([np.log1p(3 * ink.reshape(FINE, FINE)) / 2, *distances], axis=-1)
    return (image.clip(-1, 1) * FLAT_UNIT).round().astype(np.int8)


def _outside(free: Array) -> Array:
    """The free pixels that can be reached from beyond the image."""
    return np.asarray(ndimage.label(np.pad(free, 1, constant_values=True))[0][1:-1, 1:-1] == 1)
