"""Strokes that a shape does not show. Lines are added to it as rods, and the user is told of dots."""

from dataclasses import replace

import numpy as np
from scipy import ndimage

from ..geometry.arrays import Array
from ..geometry.drawing import Drawing
from ..geometry.field import FineField, balls
from ..geometry.isosurface import DOT_LENGTH, STROKE_REACH
from ..geometry.mesh import Mesh
from ..geometry.nearby import nearest_within
from ..geometry.sketch import Sketch, densify

# A stroke is left over if this share of it, or this length in the model's units, is away from the solid.
MISSED_SHARE = 0.5
MISSED_LENGTH = 0.3
# In cells: a view's stroke counts as shown where it is this near to the shape's silhouette.
NEAR_SILHOUETTE = 4
# A view's stroke is left over if less of it than this is shown.
SHOWN_IN_VIEW = 0.3
# In cells. Thinner rods break up in a preview, which has every other node.
ROD_RADIUS = 1.3
# A rod goes on for this many points beyond what was missed, which takes it into the solid that it leaves.
OVERLAP_POINTS = 8
# A message names no more strokes than this.
MOST_NAMED = 5


def strokes_to_show(field: FineField, drawing: Drawing) -> tuple[FineField, Sketch]:
    """The dense strokes that must lie on the shape, and the field with room for them.

    Those of crossed views need only lie on its silhouette. One that does not, such as an aerial, counts as it is drawn.
    """
    strokes = [densify(drawing.placed())]
    for axis, view in drawing.views.items() if len(drawing.views) > 1 else ():
        dense, silhouette = densify(view), np.pad(field.values.min(axis) < 0, NEAR_SILHOUETTE)
        pixels = np.delete((dense.points - field.origin) / field.cell, axis, 1) + NEAR_SILHOUETTE
        near = ndimage.map_coordinates(ndimage.maximum_filter(silhouette, 2 * NEAR_SILHOUETTE + 1), pixels.T, order=0)
        is_missed = np.bincount(dense.owners, near) < SHOWN_IN_VIEW * dense.counts
        strokes.append(dense.take(np.flatnonzero(is_missed)))
    if not sum(map(len, strokes[1:])):
        return field, strokes[0]
    at = (Sketch.join(strokes[1:]).points - field.origin) / field.cell
    beyond = max(-at.min(), (at - field.values.shape).max(), 0)
    return field.padded(int(beyond) + NEAR_SILHOUETTE), Sketch.join(strokes)


def with_missed_lines(field: FineField, dense: Sketch) -> FineField:
    """The field, with a rod along each line that no solid comes near."""
    missed = ~_is_near_solid(field, dense.points)
    length = np.bincount(dense.owners, missed) / dense.counts * dense.lengths
    is_left = (length > np.minimum(MISSED_SHARE * dense.lengths, MISSED_LENGTH)) & (dense.lengths > DOT_LENGTH)
    if not is_left.any():
        return field
    # Strokes are spaced out on this line, so that an overlap stays within its own stroke.
    place = np.arange(len(missed)) + dense.owners * OVERLAP_POINTS
    line = np.bincount(place, missed & is_left[dense.owners]) > 0
    rods = dense.points[ndimage.binary_dilation(line, iterations=OVERLAP_POINTS)[place]]
    return replace(field, values=np.minimum(field.values, balls(field, rods, ROD_RADIUS * field.cell)))


def _is_near_solid(field: FineField, points: Array) -> Array:
    """Within two to four cells. Blocks of two cells make that eight times less work."""
    solid = np.pad(field.values < 0, [(0, side % 2) for side in field.values.shape])
    solid = solid[::2] | solid[1::2]
    solid = solid[:, ::2] | solid[:, 1::2]
    near = ndimage.maximum_filter(solid[..., ::2] | solid[..., 1::2], 3)
    blocks = ((points - field.origin) / field.cell + 0.5) // 2
    return np.asarray(near[tuple(blocks.astype(int).clip(0, np.array(near.shape) - 1).T)])


def missed_dots(mesh: Mesh, field: FineField, dense: Sketch) -> Array:
    """The indices of the dots that lie neither in the shape nor on it."""
    dots = np.flatnonzero(dense.lengths <= DOT_LENGTH)
    if not len(dots):
        return dots
    points = dense.points[dense.starts[dots]]
    # A crumb that the model made of a dot is in the field but not in the mesh, and lies no deeper than this.
    is_shown = field(points) < -0.9
    is_shown[nearest_within(points, mesh.vertices, STROKE_REACH)[0]] = True
    return np.asarray(dots[~is_shown])


def dots_note(sketch: Sketch, dots: Array) -> str:
    """Tells the user which strokes, by their indices, were left out."""
    place = "({:.4g}, {:.4g}, {:.4g})".format(*sketch.points[sketch.starts[dots[0]]])
    if len(dots) == 1:
        return f"stroke {dots[0] + 1}, a stray dot at {place}, was left out"
    numbers = ", ".join(str(dot + 1) for dot in dots[:MOST_NAMED]) + ", ..." * (len(dots) > MOST_NAMED)
    return f"{len(dots):,} stray dots were left out: strokes {numbers}. The first is at {place}"
