"""Closing the holes in thin sheets.

A sheet is a valley in the field. Where the model is less sure of it, the valley is there but its floor is above zero.
"""

from dataclasses import replace

import numpy as np

from ...geometry.field import FineField

# In the field's units: a valley this deep meshes without holes.
DEPTH = -0.25
# A valley whose floor is below this is surely a sheet, and is taken down to DEPTH.
SURE = 0.12
# A valley whose floor is above this is a web that nobody drew, and is left alone.
FAINT = 0.4


def deepen_sheets(field: FineField) -> FineField:
    padded = np.pad(field.values, 1, constant_values=1)
    values = padded.ravel("K")
    at = np.flatnonzero((values > DEPTH) & (values < 0.8))
    strides = np.array(padded.strides)[:, None] // padded.itemsize
    here, before, after = values[at], values[at - strides].clip(max=1), values[at + strides].clip(max=1)
    # The lowest point of the parabola through each node. On a plain face there is no curve, so it is far below.
    curve = ((before + after).sum(axis=0) - 6 * here).clip(1e-3)
    floor = here - ((after - before) ** 2).sum(axis=0) / (8 * curve)
    drop = np.zeros_like(values)
    drop[at] = np.interp(floor, (DEPTH, SURE, FAINT), (0, SURE - DEPTH, 0))
    # Evening the drop out keeps the grid from showing in it.
    for stride in strides[:, 0]:
        drop[at] = drop[at] / 2 + (drop[at - stride] + drop[at + stride]) / 4
    values -= drop
    return replace(field, values=padded[1:-1, 1:-1, 1:-1])
