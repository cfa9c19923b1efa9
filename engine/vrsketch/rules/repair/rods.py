"""Single lines of a sketch, put into its field as round rods."""

from dataclasses import replace

import numpy as np
from scipy.spatial import KDTree

from ...geometry.arrays import Array, ranks, unit
from ...geometry.field import THINNEST, FineField, balls
from ...geometry.sketch import Sketch

# In the model's units: a line with only air this far around it is no edge of a body.
CLEARANCE = 0.09
# The same for a line that the model has made a slender rod of.
ROD_CLEARANCE = 0.065
# In the model's units: a mirrored line that is shorter than this is no leg.
SHORTEST_IMAGE = 0.4
# A run of fewer points than this is too short to be a rod.
LEAST_ROD_POINTS = 6
# In the field's units: a rod whose core is this deep needs no mending.
WHOLE_ROD = -0.25
# The share of a mirrored line that must be an undrawn rod for that rod to go.
IMAGE_SHARE = 0.7


def mend_rods(field: FineField, dense: Sketch, finished: bool = True) -> FineField:
    """Where most of a lone line has become a rod, fill that rod's necks and gaps, and take it to the line's end."""
    # Three probes rule out most strokes, which lie on a body.
    ink, dense = dense.points, dense.keep(stands_alone(field, dense, probes=3))
    if not len(dense):
        return field
    dense = dense.take(np.flatnonzero(dense.counts > LEAST_ROD_POINTS))
    if finished:
        field = _without_images(field, dense, ink)
    alone = stands_alone(field, dense)
    core = _core(field, dense)
    run = np.cumsum(~alone | (np.diff(dense.owners, prepend=-1) > 0))
    is_rod = np.bincount(run, alone & (core < 0)) >= np.maximum(LEAST_ROD_POINTS, 0.4 * np.bincount(run))
    thin = alone & is_rod[run] & (core > WHOLE_ROD)
    if not thin.any():
        return field
    # The new rod fades in as the model's own fades out, so that it makes no lump.
    radii = THINNEST * field.cell * (1 - core[thin] / WHOLE_ROD).clip(max=1)
    return replace(field, values=np.minimum(field.values, balls(field, dense.points[thin], radii)))


def _without_images(field: FineField, lines: Sketch, ink: Array) -> FineField:
    """Take away whole rods that only mirror a line, such as a fourth leg where three are drawn."""
    images = Sketch.join([lines.image(axis) for axis in (0, 1)])
    images = images.take(np.flatnonzero(images.lengths > SHORTEST_IMAGE))
    is_filled = field(images.points) < 0.9
    images = images.take(np.flatnonzero(np.bincount(images.owners, is_filled) > IMAGE_SHARE * images.counts))
    if not len(images):
        return field
    gaps = KDTree(ink, balanced_tree=False).query(images.points, distance_upper_bound=CLEARANCE)[0]
    # An invented rod is vaguer than a drawn one, so it is given more room.
    alone = stands_alone(field, images, radius=CLEARANCE)
    undrawn = alone & np.isinf(gaps) & (field(images.points) < 0.9)
    is_image = np.bincount(images.owners, undrawn) > IMAGE_SHARE * images.counts
    # The ends and what is near ink are spared, so that nothing drawn gets a dent.
    place = ranks(images.counts)
    inner = (place > 1) & (place < images.counts[images.owners] - 2)
    core = alone & inner & is_image[images.owners] & (gaps > ROD_CLEARANCE)
    if not core.any():
        return field
    return replace(field, values=np.maximum(field.values, -balls(field, images.points[core], 0.8 * ROD_CLEARANCE)))


def stands_alone(
    field: FineField, dense: Sketch, probes: int = 12, radius: float = ROD_CLEARANCE, level: float = 0.1
) -> Array:
    """Which points have nothing thicker than a rod around them. Most fail an early probe, and get no more."""
    left, (u, v) = np.arange(len(dense.points)), _across(dense)
    for angle in np.linspace(0, 2 * np.pi, probes, endpoint=False):
        ring = np.cos(angle) * u.take(left, axis=0) + np.sin(angle) * v.take(left, axis=0)
        left = left[field(dense.points.take(left, axis=0) + radius * ring) > level]
    return np.bincount(left, minlength=len(dense.points)) > 0


def _core(field: FineField, dense: Sketch) -> Array:
    """The field's lowest value at each point and a cell to its sides."""
    angles, (u, v) = np.linspace(0, 2 * np.pi, 6, endpoint=False)[:, None, None], _across(dense)
    ring = field(dense.points + field.cell * (np.cos(angles) * u + np.sin(angles) * v))
    return np.minimum(field(dense.points), ring.min(axis=0))


def _across(dense: Sketch) -> tuple[Array, Array]:
    """Two directions at each point, square to its stroke and to each other."""
    along = unit(dense.steps[np.maximum(np.arange(len(dense.points)), dense.starts[dense.owners] + 1)])
    u = unit(np.cross(along, (0.31, 0.52, 0.8)))
    return u, np.cross(along, u)
