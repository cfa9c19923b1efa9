"""Other readings of the same strokes, for variations: stout or square.

They change the fine field, because the denoiser would undo them.
"""

from dataclasses import replace
from functools import reduce

import numpy as np
from scipy import ndimage

from ..geometry.arrays import Array
from ..geometry.field import FINE_BAND, FINE_CELL, FineField

# In the field's units: the range by which thin parts get thicker.
STOUTER = (0.35, 0.6)
# In the field's units: a stroke that a new reading leaves this far in the air has strayed.
STRAYED = 0.6
# A reading is dropped if more of the ink than this strays.
STRAYING_SHARE = 0.02
# In cells: the least half thickness of a slab.
THINNEST_SLAB = 1.6
# In cells: how far an outline may leave its plane.
FLAT = 3
# A plane with less of the ink than this holds no outline.
OUTLINE_SHARE = 0.2
PER_CELL = FINE_CELL / FINE_BAND


def restyled(field: FineField, seed: int, ink: Array) -> FineField:
    """Seeds 4, 8 and so on are square, where the strokes allow. Other even seeds are stout."""
    rng = np.random.default_rng(seed)
    other = _squared(field, ink, rng) if seed % 4 == 0 else None
    if other and (other(ink) - field(ink).clip(0) > STRAYED).mean() < STRAYING_SHARE:
        return other
    return field if seed % 2 else replace(field, values=_stout(field.values, rng))


def _stout(values: Array, rng: np.random.Generator) -> Array:
    """Single lines and outlines do not say how thick they are. Legs may also taper towards the floor."""
    deepest = ndimage.minimum_filter(values, 7)
    thinness = ndimage.uniform_filter(((deepest + 0.95) / 0.25).clip(0, 1), 5)
    taper = np.linspace(rng.choice([0, 1]), 1.3, values.shape[2], dtype=np.float32).clip(max=1)
    return np.asarray(values - np.float32(rng.uniform(*STOUTER)) * thinness * taper)


def _squared(field: FineField, ink: Array, rng: np.random.Generator) -> FineField | None:
    """If the sketch is only an outline or two, the shape that a saw cuts along them."""
    cells = ((ink - field.origin) / field.cell).round().astype(int).clip(0, np.array(field.values.shape) - 1)
    planes = np.array([np.bincount(column).argmax() for column in cells.T])
    in_plane = np.abs(cells - planes) <= FLAT
    # A flat sketch needs one plane only, however much of it a second one cuts.
    axes = np.flatnonzero(in_plane.mean(axis=0) > max(OUTLINE_SHARE, 0.4 * in_plane.mean(axis=0).max())).tolist()
    if in_plane[:, axes].any(axis=1).mean() < 1 - STRAYING_SHARE:
        return None
    sides = [field.values.take([planes[axis]], axis) for axis in axes]
    if len(axes) == 1:
        nodes: Array = np.indices(field.values.shape, sparse=True, dtype=np.float32)[axes[0]]
        half = max(THINNEST_SLAB, (field.values < 0).sum(axes[0]).max() * rng.uniform(0.15, 0.35))
        sides.append((np.abs(nodes - int(planes[axes[0]])) - float(half)) * PER_CELL)
    return replace(field, values=reduce(np.maximum, sides).clip(-1, 1))
