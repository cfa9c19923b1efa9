"""A shape as a grid of signed distances, negative inside."""

from dataclasses import dataclass

import numpy as np
import torch
import torch.nn.functional as F

from vrsketch.geometry.arrays import Array, unit
from vrsketch.geometry.isosurface import extract_surface
from vrsketch.geometry.mesh import Mesh

# Shapes are stored with a longest side of 2, in cells of this size, with distances cut off at BAND.
CELL = 2 / 128
BAND = 0.11
# Half the thickness below which a part gets holes and ripples on the model's fine grid.
THINNEST = 0.017


def grid_axes(low: Array, high: Array) -> list[Array]:
    """The node positions, along each axis, of a grid that holds this box and the band around it."""
    spans = zip(low - BAND, high + BAND, strict=True)
    return [np.arange(start, stop + CELL, CELL).astype(np.float32) for start, stop in spans]


@dataclass(frozen=True)
class Field:
    """`values[i, j, k]` is the distance at `origin + CELL * (i, j, k)`."""

    values: Array
    origin: Array

    def __call__(self, points: Array) -> Array:
        """Interpolate at points of shape (..., 3)."""
        scale = (2 / (CELL * (np.array(self.values.shape) - 1))).astype(np.float32)
        at = (torch.from_numpy(points.reshape(-1, 3)).float() - torch.tensor(self.origin).float()) * torch.tensor(scale)
        values = torch.from_numpy(self.values).permute(2, 1, 0)[None, None]
        found = F.grid_sample(values, (at - 1)[None, None, None], padding_mode="border", align_corners=True)
        return found.numpy().reshape(points.shape[:-1])

    def with_normals(self, points: Array) -> tuple[Array, Array]:
        """The distance as a column, and the outward normal."""
        values = self(points[:, None] + np.concatenate([np.zeros((1, 3)), np.eye(3) * CELL / 2]))
        return values[:, :1], unit(values[:, 1:] - values[:, :1])

    def surface_points(self, stride: int = 2) -> Array:
        """Nodes next to the surface, about one for each `stride` cells squared of it."""
        near = np.abs(self.values[::stride, ::stride, ::stride]) < stride * CELL / 2
        return np.stack(np.unravel_index(np.flatnonzero(near), near.shape), axis=1) * (stride * CELL) + self.origin

    def mesh(self) -> Mesh:
        return extract_surface(self.values / BAND, self.origin, CELL)


def erase_inner_walls(values: Array) -> None:
    """Where parts meet, their union's field nears zero although no surface is there. Erosion bounds the true depth."""
    inside = values < 0
    layers = np.zeros(values.shape, dtype=np.uint8)
    flat = inside.ravel()
    for _ in range(int(BAND / CELL)):
        # The grid's empty border keeps the flat shifts from wrapping around.
        for stride in inside.strides:
            flat[stride:-stride] &= flat[: -2 * stride] & flat[2 * stride :]
        if not flat.any():
            break
        layers += inside
    np.minimum(values, layers * np.float32(-CELL), out=values, where=layers > 0)
