"""Pulling the surface onto the strokes, where the model has smoothed them over."""

from dataclasses import replace

import numpy as np
import torch
import torch.nn.functional as F
from scipy import ndimage

from ...geometry.arrays import Array
from ...geometry.field import FineField
from ...models.default.grids import splat

# In the model's units: a stroke is on a body, not in a rod or a sheet, if the shape is deep this near to it.
BODY = 0.055
# In double cells: how far a stroke's pull spreads.
SPREAD = 1.3
# The pull is at half strength where the blurred ink is this thin.
HALF_INK = 0.02


def followed(field: FineField, ink: Array, strength: float) -> FineField:
    """`ink` is even samples of the strokes. At a `strength` of 1, the surface goes nearly all the way to them."""
    misses = field(ink)
    on_body = field(ink + BODY * np.concatenate([np.eye(3), -np.eye(3)])[:, None]).min(axis=0) < -0.9
    counts = (np.abs(misses) < 0.97) & (on_body | (misses > 0))
    at = torch.from_numpy(((ink[counts] - field.origin) / field.cell - 0.5) / 2).float()
    values = torch.from_numpy(np.c_[misses[counts], np.ones(len(at))]).float()
    size = tuple((side + 1) // 2 for side in field.values.shape)
    sums = splat(at[None], values[None], size)[0].numpy()
    total, weight = (ndimage.gaussian_filter(sums[..., part], SPREAD, truncate=2.5) for part in (0, 1))
    pull = F.interpolate(torch.from_numpy(total / (weight + HALF_INK))[None, None], scale_factor=2, mode="trilinear")
    return replace(field, values=field.values - strength * pull[0, 0].numpy()[tuple(map(slice, field.values.shape))])
