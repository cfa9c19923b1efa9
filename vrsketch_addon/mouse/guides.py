"""Guide lines, which carry heights and widths from one view to the next, and how the strokes are read."""

import numpy as np
from bpy.types import Context, Object
from mathutils import Vector

from vrsketch import Sketch
from vrsketch.reading.views import FLATNESS, IN_3D, view_axes

from ..properties import scene_settings
from ..scene.buffers import transform
from ..scene.plane import frame_of
from ..scene.targets import read_layers
from .state import Outlook

# Only the largest strokes give guides, as more would hide the drawing.
GUIDING_STROKES = 6


def survey(context: Context, obj: Object) -> Outlook:
    sketch = Sketch.join([layer.sketch for layer in read_layers(context, [obj])])
    if not (len(sketch) and np.isfinite(sketch.points).all()):
        return Outlook(obj.session_uid)
    shape = sketch.take(np.flatnonzero(~sketch.is_exact))
    axes, views = view_axes(shape, scene_settings(context.scene).read.lower()), {}
    for axis in set(axes.tolist()) - {IN_3D}:
        points = shape.points[axes[shape.owners] == axis]
        # The far end of the drawing, where the views' labels do not meet.
        views[axis] = Vector(points[points[:, 1 if axis == 0 else 0].argmax()].tolist())
    local = sketch.moved(transform(sketch.points, frame_of(obj).inverted()))
    return Outlook(obj.session_uid, _guides(local), views, int((axes == IN_3D).sum()))


def _guides(sketch: Sketch) -> list[list[tuple[int, float]]]:
    """Each plane gets the extents of the strokes that were drawn on other planes."""
    lows, highs = (extreme.reduceat(sketch.points, sketch.starts) for extreme in (np.minimum, np.maximum))
    sizes = highs - lows
    reach = FLATNESS * (highs.max(axis=0) - lows.min(axis=0)).max()
    guides: list[list[tuple[int, float]]] = [[], [], []]
    for normal in range(3):
        others = [i for i in np.argsort(-sizes.max(axis=1))[: 3 * GUIDING_STROKES] if sizes[i, normal] > reach]
        for axis in {0, 1, 2} - {normal}:
            shown = [i for i in others if sizes[i, axis] > reach][:GUIDING_STROKES]
            levels = np.sort(np.concatenate([lows[shown, axis], highs[shown, axis]]))
            guides[normal] += [(axis, level) for level in levels[np.diff(levels, prepend=-np.inf) > reach].tolist()]
    return guides
