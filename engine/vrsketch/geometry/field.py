"""The distance field that a model gives, before it is meshed."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from scipy import ndimage

from .arrays import Array
from .frame import EXTENT
from .isosurface import Pieces, extract_surface

# Cells along a side of the fine grid.
FINE = 128
FINE_CELL = 2 * EXTENT / FINE
# Distances are cut off here, as the fine field only has to place the surface.
FINE_BAND = 0.04
# In cells: the least radius of a rod that does not fall between the nodes.
THINNEST = 1.05


@dataclass(frozen=True)
class FineField:
    """Distances in units of FINE_BAND, negative inside, at nodes `cell` apart. The first node is at `origin`."""

    values: Array
    origin: Array
    cell: float

    def __call__(self, points: Array) -> Array:
        at = np.moveaxis((points - self.origin) / self.cell, -1, 0)
        return np.asarray(ndimage.map_coordinates(self.values, at, order=1, cval=1))

    def pieces(self) -> Pieces:
        return Pieces.of(extract_surface(self.values, self.origin, self.cell))

    def halved(self) -> FineField:
        """Every other node. The shape grows a little, so that thin walls do not fall between them."""
        return FineField(self.values[::2, ::2, ::2] - 0.17, self.origin, 2 * self.cell)

    def doubled(self) -> FineField:
        """With a node between any two, on a cubic curve through their neighbours."""
        values = self.values
        for axis in range(3):
            between = ndimage.correlate1d(values, np.array([-1, 9, 9, -1]) / 16, axis, mode="nearest", origin=-1)
            both = np.stack([values, between], axis + 1).reshape(*values.shape[:axis], -1, *values.shape[axis + 1 :])
            values = np.delete(both, -1, axis)
        return FineField(values, self.origin, self.cell / 2)

    def padded(self, cells: int) -> FineField:
        return FineField(np.pad(self.values, cells, constant_values=1), self.origin - cells * self.cell, self.cell)

    def cropped(self) -> FineField:
        """The box of the solid, and two cells around it."""
        padded = self.padded(2)
        for box in ndimage.find_objects((padded.values < 0).view(np.uint8)):
            values = padded.values[tuple(slice(span.start - 2, span.stop + 2) for span in box)]
            return FineField(values, self.origin + [(span.start - 4) * self.cell for span in box], self.cell)
        return self

    def fitted_to(self, points: Array) -> FineField:
        """Moved and scaled so that the solid's box has the centre and the diagonal of the points' box."""
        boxes = [np.stack([at.min(axis=0), at.max(axis=0)]) for at in (self.pieces().mesh.vertices, points)]
        before, after = (float(np.linalg.norm(box[1] - box[0])) for box in boxes)
        origin = (self.origin - boxes[0].mean(axis=0)) * (after / before) + boxes[1].mean(axis=0)
        return FineField(self.values, origin, self.cell * after / before)


def balls(field: FineField, points: Array, radii: Array | float) -> Array:
    """The distance to balls at these points, on the field's nodes."""
    values = np.full_like(field.values, np.inf)
    radii = np.broadcast_to(radii, len(points))
    for at, radius in zip((points - field.origin) / field.cell, radii, strict=True):
        reach = (radius + FINE_BAND) / field.cell + 1
        box = tuple(map(slice, *(np.clip(at + side * reach, 0, values.shape).astype(int) for side in (-1, 1))))
        x, y, z = (axis - centre for axis, centre in zip(np.ogrid[box], at, strict=True))
        np.minimum(values[box], (np.sqrt(x * x + y * y + z * z) * field.cell - radius) / FINE_BAND, out=values[box])
    return values
