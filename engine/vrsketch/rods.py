"""Single lines of a sketch, put into its field as round rods."""

from dataclasses import replace

import numpy as np
from scipy.cluster.hierarchy import DisjointSet
from scipy.spatial import KDTree

from .arrays import Array, ranks, unit
from .field import FineField
from .meshing import Pieces
from .model.grids import FINE_BAND
from .sketch import Sketch

# In the model's units.
THICKEST, CLEARANCE, ROD_CLEARANCE, SHORTEST_IMAGE = 0.3, 0.09, 0.065, 0.4
LEAST_ROD_POINTS, WHOLE_ROD = 6, -0.25
# In cells: the least radius that does not fall between the nodes.
THINNEST = 1.05


def bridge_gaps(field: FineField, pieces: Pieces, dense: Sketch) -> FineField | None:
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
    points = Sketch.from_strokes(paths).resample(field.cell / 2).points
    return replace(field, values=np.minimum(field.values, _balls(field, points, THINNEST * field.cell)))


def mend_rods(field: FineField, dense: Sketch, finished: bool = True) -> FineField:
    """Where most of a lone line has become a rod, fill that rod's necks and gaps, and take it to the line's end."""
    # Three probes rule out most strokes, which lie on a body.
    ink, dense = dense.points, dense.keep(_stands_alone(field, dense, probes=3))
    if not len(dense):
        return field
    dense = dense.take(np.flatnonzero(dense.counts > LEAST_ROD_POINTS))
    if finished:
        field = _without_images(field, dense, ink)
    alone = _stands_alone(field, dense)
    core = np.minimum(field(dense.points), _around(field, dense, field.cell, 6).min(axis=0))
    run = np.cumsum(~alone | (np.diff(dense.owners, prepend=-1) > 0))
    is_rod = np.bincount(run, alone & (core < 0)) >= np.maximum(LEAST_ROD_POINTS, 0.4 * np.bincount(run))
    thin = alone & is_rod[run] & (core > WHOLE_ROD)
    if not thin.any():
        return field
    # The new rod fades in as the model's own fades out, so that it makes no lump.
    radii = THINNEST * field.cell * (1 - core[thin] / WHOLE_ROD).clip(max=1)
    return replace(field, values=np.minimum(field.values, _balls(field, dense.points[thin], radii)))


def _without_images(field: FineField, lines: Sketch, ink: Array) -> FineField:
    """Take away whole rods that only mirror a line, such as a fourth leg where three are drawn."""
    images = Sketch.join([lines.moved(lines.points * flip) for flip in ((-1, 1, 1), (1, -1, 1))])
    images = images.take(np.flatnonzero(images.lengths > SHORTEST_IMAGE))
    if not len(images):
        return field
    gaps = KDTree(ink, balanced_tree=False).query(images.points, distance_upper_bound=CLEARANCE)[0]
    alone = _stands_alone(field, images)
    undrawn = alone & np.isinf(gaps) & (field(images.points) < 0.9)
    is_image = np.bincount(images.owners, undrawn) > 0.7 * images.counts
    # The ends and what is near ink are spared, so that nothing drawn gets a dent.
    place = ranks(images.counts)
    inner = (place > 1) & (place < images.counts[images.owners] - 2)
    core = alone & inner & is_image[images.owners] & (gaps > ROD_CLEARANCE)
    if not core.any():
        return field
    return replace(field, values=np.maximum(field.values, -_balls(field, images.points[core], 0.8 * ROD_CLEARANCE)))


def apply_radii(field: FineField, dense: Sketch) -> FineField:
    """Give each stroke that stands alone for most of its length the thickness that it was drawn with."""
    if dense.radii is None:
        return field
    alone = (_around(field, dense, CLEARANCE, 24) > 0.3).all(axis=0)
    is_line = (np.bincount(dense.owners, alone) > dense.counts / 2)[dense.owners] & (dense.radii > 0)
    if not is_line.any():
        return field
    radii = dense.radii.clip(THINNEST * field.cell, THICKEST)
    field = field.padded(int(radii[is_line].max() / field.cell) + 1)
    # What the model made of these lines goes first, except where they join the rest.
    core = is_line & alone & np.roll(alone, 2) & np.roll(alone, -2)
    cleared = np.maximum(field.values, -_balls(field, dense.points[core], CLEARANCE * 0.7))
    return replace(field, values=np.minimum(cleared, _balls(field, dense.points[is_line], radii[is_line])))


def _stands_alone(field: FineField, dense: Sketch, probes: int = 12) -> Array:
    """Which points have nothing thicker than a rod around them."""
    return np.asarray((_around(field, dense, ROD_CLEARANCE, probes) > 0.1).all(axis=0))


def _around(field: FineField, dense: Sketch, radius: float, count: int) -> Array:
    """(count, points): the field in a ring around the stroke."""
    along = unit(dense.steps[np.maximum(np.arange(len(dense.points)), dense.starts[dense.owners] + 1)])
    u = unit(np.cross(along, (0.31, 0.52, 0.8)))
    angles = np.linspace(0, 2 * np.pi, count, endpoint=False)[:, None, None]
    return field(dense.points + radius * (np.cos(angles) * u + np.sin(angles) * np.cross(along, u)))


def _balls(field: FineField, points: Array, radii: Array | float) -> Array:
    """The distance to balls at these points, on the field's nodes."""
    values = np.full_like(field.values, np.inf)
    radii = np.broadcast_to(radii, len(points))
    for at, radius in zip((points - field.origin) / field.cell, radii, strict=True):
        reach = (radius + FINE_BAND) / field.cell + 1
        box = tuple(map(slice, *(np.clip(at + side * reach, 0, values.shape).astype(int) for side in (-1, 1))))
        x, y, z = (axis - centre for axis, centre in zip(np.ogrid[box], at, strict=True))
        np.minimum(values[box], (np.sqrt(x * x + y * y + z * z) * field.cell - radius) / FINE_BAND, out=values[box])
    return values
