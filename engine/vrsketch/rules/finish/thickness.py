"""Lines as thick as they were drawn."""

from dataclasses import replace

import numpy as np

from ...geometry.field import THINNEST, FineField, balls
from ...geometry.sketch import Sketch
from ..repair.rods import CLEARANCE, stands_alone

# In the model's units: the largest radius that a line is given.
THICKEST = 0.3


def apply_radii(field: FineField, dense: Sketch) -> FineField:
    """Give each stroke that stands alone for most of its length the thickness that it was drawn with."""
    if dense.radii is None:
        return field
    alone = stands_alone(field, dense, 24, CLEARANCE, 0.3)
    is_line = (np.bincount(dense.owners, alone) > dense.counts / 2)[dense.owners] & (dense.radii > 0)
    if not is_line.any():
        return field
    radii = dense.radii.clip(THINNEST * field.cell, THICKEST)
    field = field.padded(int(radii[is_line].max() / field.cell) + 1)
    # What the model made of these lines goes first, except where they join the rest.
    core = is_line & alone & np.roll(alone, 2) & np.roll(alone, -2)
    cleared = np.maximum(field.values, -balls(field, dense.points[core], CLEARANCE * 0.7))
    return replace(field, values=np.minimum(cleared, balls(field, dense.points[is_line], radii[is_line])))
