"""Parts that were drawn as a single line, put into the fine field as round rods."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np
from scipy import ndimage
from scipy.cluster.hierarchy import DisjointSet

from .arrays import Array, unit
from .meshing import Pieces, extract_surface
from .model.grids import FINE_BAND, FINE_CELL
from .sketch import Sketch

# In the model's units. A thinner rod would fall between the grid's nodes.
THINNEST, THICKEST = FINE_CELL, 0.3
CLEARANCE = 0.09


@dataclass(frozen=True)
class FineField:
    """Distances in units of FINE_BAND, at nodes FINE_CELL apart, the first of which is at `origin`."""

    values: Array
    origin: Array

    def __call__(self, points: Array) -> Array:
        at = np.moveaxis((points - self.origin) / FINE_CELL, -1, 0)
        return np.asarray(ndimage.map_coordinates(self.values, at, order=1, cval=1))

    def pieces(self, stride: int) -> Pieces:
        return Pieces.of(extract_surface(self.values[::stride, ::stride, ::stride], self.origin, FINE_CELL * stride))

    def padded(self, cells: int) -> FineField:
        return FineField(np.pad(self.values, cells, constant_values=1), self.origin - cells * FINE_CELL)

    def rod_distance(self, points: Array, radii: Array) -> Array:
        """The field of balls at these points."""
        values = np.full_like(self.values, np.inf)
        for at, radius in zip((points - self.origin) / FINE_CELL, radii, strict=True):
            reach = (radius + FINE_BAND) / FINE_CELL
            box = tuple(
                slice(max(int(c - reach), 0), min(int(c + reach) + 2, n)) for c, n in zip(at, values.shape, strict=True)
            )
            x, y, z = (axis - centre for axis, centre in zip(np.ogrid[box], at, strict=True))
            np.minimum(values[box], (np.sqrt(x * x + y * y + z * z) * FINE_CELL - radius) / FINE_BAND, out=values[box])
        return values


def bridge_gaps(field: FineField, pieces: Pieces, dense: Sketch, radius: float) -> FineField | None:
    """Where a stroke runs from one piece to another, join them along it, by the shortest such runs."""
    if np.count_nonzero(pieces.volume > 0) < 2:
        return None
    near, vertex = pieces.touching(dense.points)
    piece = pieces.of_vertex[vertex]
    crossings = np.flatnonzero((np.diff(piece) != 0) & (np.diff(dense.owners[near]) == 0))
    joined, paths = DisjointSet(range(len(pieces.volume))), []
    for at in crossings[np.argsort(np.diff(dense.travel[near])[crossings], kind="stable")]:
        if joined.merge(piece[at], piece[at + 1]):
            first, last = pieces.mesh.vertices[vertex[at : at + 2]]
            paths.append([first, *dense.points[near[at] + 1 : near[at + 1]], last])
    if not paths:
        return None
    points = Sketch.from_strokes(paths).resample(FINE_CELL / 2).points
    return replace(field, values=np.minimum(field.values, field.rod_distance(points, np.full(len(points), radius))))


def apply_radii(field: FineField, dense: Sketch) -> FineField:
    """Give each stroke that stands alone for most of its length the thickness that it was drawn with."""
    if dense.radii is None:
        return field
    alone = _stands_alone(field, dense)
    is_line = (np.bincount(dense.owners, alone) > dense.counts / 2)[dense.owners] & (dense.radii > 0)
    if not is_line.any():
        return field
    radii = dense.radii.clip(THINNEST, THICKEST)
    field = field.padded(int(radii[is_line].max() / FINE_CELL) + 1)
    # What the model made of these lines goes first, except where they join the rest.
    core = is_line & alone & np.roll(alone, 2) & np.roll(alone, -2)
    cleared = np.maximum(field.values, -field.rod_distance(dense.points[core], np.full(core.sum(), CLEARANCE * 0.7)))
    return FineField(np.minimum(cleared, field.rod_distance(dense.points[is_line], radii[is_line])), field.origin)


def _stands_alone(field: FineField, dense: Sketch) -> Array:
    """Which points have nothing but empty space in a ring around the stroke."""
    along = unit(dense.steps[np.maximum(np.arange(len(dense.points)), dense.starts[dense.owners] + 1)])
    u = unit(np.cross(along, (0.31, 0.52, 0.8)))
    angles = np.linspace(0, 2 * np.pi, 24, endpoint=False)[:, None, None]
    ring = dense.points + CLEARANCE * (np.cos(angles) * u + np.sin(angles) * np.cross(along, u))
    return np.asarray((field(ring) > 0.3).all(axis=0))
