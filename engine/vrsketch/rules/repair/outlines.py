"""Flat outlines of a sketch, put into its field as whole sheets."""

from dataclasses import replace

import numpy as np
from scipy import ndimage
from scipy.spatial import KDTree
from skimage.measure import grid_points_in_poly

from ...geometry.arrays import Array, times, unit
from ...geometry.field import FINE_BAND, THINNEST, FineField
from ...geometry.sketch import Sketch

# In the model's units: how far a flat outline may waver from its plane.
WAVER = 0.012
# In the model's units: a hole's rim counts as drawn where ink is this near.
DRAWN = 0.045
# The solid is probed at these heights over the plane. A sheet reaches neither end.
LIFTS = np.linspace(-0.065, 0.065, 7)
# In the model's units squared: a smaller outline is a ring around a rod.
LEAST_AREA = 0.04
# Only the largest outlines are mended, which bounds the work.
MOST_OUTLINES = 12
# An outline is taken for a polygon of this many corners.
CORNERS = 96
# An outline of which less than this is a sheet already is meant to be a frame.
SHEET_SHARE = 0.35
# A hole is a stray one if this much of its rim is not drawn.
BARE_SHARE = 0.35
# In cells: a sheet thins out towards a hole, so its patch reaches this far past the rim.
OVERLAP = 5
MARGIN = OVERLAP + 2


def mend_sheets(field: FineField, dense: Sketch) -> FineField:
    """Where much of an outline has become a sheet, fill the holes in it that nobody drew. An outline may be open."""
    centres = np.add.reduceat(dense.points, dense.starts) / dense.counts[:, None]
    spokes = dense.points - centres[dense.owners]
    areas = np.add.reduceat(np.cross(spokes, dense.steps), dense.starts) / 2
    areas += np.cross(spokes[dense.ends], spokes[dense.starts]) / 2
    heights = np.einsum("ij,ij->i", spokes, unit(areas)[dense.owners])
    sizes = np.linalg.norm(areas, axis=1) * (np.add.reduceat(heights**2, dense.starts) < WAVER**2 * dense.counts)
    for stroke in np.argsort(-sizes)[: min(MOST_OUTLINES, np.count_nonzero(sizes > LEAST_AREA))]:
        corners = np.linspace(dense.starts[stroke], dense.ends[stroke], CORNERS).round().astype(int)
        field = _mended(field, centres[stroke], spokes[corners], dense.points)
    return field


def _mended(field: FineField, centre: Array, spokes: Array, ink: Array) -> FineField:
    # The last row is the plane's normal.
    frame = np.linalg.svd(spokes, full_matrices=False)[2]
    corners = times(spokes, frame[:2].T)
    origin = centre + (corners.min(axis=0) - MARGIN * field.cell) @ frame[:2]
    corners = (corners - corners.min(axis=0)) / field.cell + MARGIN

    def survey(step: int) -> tuple[Array, Array, Array, Array]:
        """On a grid in the plane: points, and which are in the outline, the solid at each lift, and a sheet."""
        inside = grid_points_in_poly(tuple(((corners.max(axis=0) + MARGIN) // step).astype(int) + 2), corners / step)
        points = origin + np.moveaxis(np.indices(inside.shape), 0, -1) @ (frame[:2] * step * field.cell)
        solid = field(points + LIFTS[:, None, None, None] * frame[2]) < 0
        return points, inside, solid, solid[2:-2].any(axis=0) & ~solid[0] & ~solid[-1]

    # A rough look rules out most outlines, which lie on a body.
    _, inside, _, sheet = survey(4)
    if (sheet & inside).sum() <= SHEET_SHARE * inside.sum():
        return field
    points, inside, solid, sheet = survey(1)
    holes, count = ndimage.label(inside & ~solid.any(axis=0))
    if not count:
        return field
    rims = ndimage.grey_dilation(holes, 3) * sheet
    gaps = KDTree(ink, balanced_tree=False).query(points[rims > 0], distance_upper_bound=DRAWN)[0]
    bare, whole = (np.bincount(rims[rims > 0], weights, count + 1) for weights in (np.isinf(gaps), None))
    stray = (bare > BARE_SHARE * whole)[holes]
    if not stray.any():
        return field
    # Closing spans the slit between an open outline's ends and the body that they nearly touch.
    covered = ndimage.binary_closing(stray | solid.any(axis=0), iterations=2)
    patch = ndimage.binary_dilation(stray, iterations=OVERLAP, mask=covered)
    level = np.average(LIFTS, weights=solid[:, patch & sheet].sum(axis=1) + 1e-6)
    return _with_sheet(field, origin + level * frame[2], frame, patch)


def _with_sheet(field: FineField, origin: Array, frame: Array, region: Array) -> FineField:
    """Add the thinnest sheet that holds, over a region of the plane's grid."""
    first, (x, y, z) = (field.origin - origin) / field.cell, np.ogrid[tuple(map(slice, field.values.shape))]
    heights = np.abs(first @ frame[2] + x * frame[2, 0] + y * frame[2, 1] + z * frame[2, 2])
    near = np.nonzero(heights < THINNEST + 2)
    at = times(np.stack(near, axis=1) + first, frame[:2].T)
    beyond = ndimage.distance_transform_edt(~ndimage.binary_erosion(region))
    cells = np.hypot(heights[near], ndimage.map_coordinates(beyond, at.T, order=1, cval=np.inf)) - THINNEST
    values = field.values.copy()
    values[near] = np.fmin(values[near], cells * field.cell / FINE_BAND)
    return replace(field, values=values)
