"""What the model learns to read: a 3D sketch, an unfinished one, flat views, and strokes on a known shape."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.spatial import KDTree

from vrsketch.geometry.arrays import Array, bounds, unit
from vrsketch.geometry.drawing import Drawing
from vrsketch.geometry.frame import Frame
from vrsketch.geometry.sketch import Sketch
from vrsketch.models.default.scouting import SCOUTING_REACH, grown_box

from ..procedural.draughtsman import with_far_strokes
from ..procedural.flat_drawing import flat_drawing, main_outline
from ..procedural.shapes import Shape
from . import augment
from .pair import Pair

# A sketch of no more strokes than this loses none.
FEW_STROKES = 8
NO_STROKES = Sketch.join([])


@dataclass(frozen=True)
class Task:
    """`frame` takes the warped shape to the model's frame, in which the drawing already is.

    `hidden` says which 3D strokes are masked, and `is_free` which points are not part of a known shape.
    """

    drawing: Drawing
    warp: augment.Warp
    frame: Frame
    finished: bool = True
    scouting: bool = False
    hidden: Array | None = None
    is_free: Callable[[Array], Array] | None = None


def random_task(pair: Pair, shakiness: float, rng: np.random.Generator, masking: bool) -> Task:
    shape = pair.drawable()
    is_drawn_flat = 0.6 if shape.face_axis is not None else 0.3 if shape.is_rounded else 0.23
    if rng.random() < is_drawn_flat:
        return _flat(pair, shakiness, rng)
    warp, kind = augment.Warp.random(rng), rng.random()
    sketch = pair.sketch.moved(warp.forward(pair.sketch.points))
    if kind < 0.09:
        return _edit(sketch, _edited_box(sketch, shape, warp, rng), warp, shakiness, rng)
    if not pair.by_hand:
        sketch = augment.redraw(sketch, shakiness, rng)
    if kind < 0.29 and len(sketch) > 2 and not shape.is_lame:
        return _unfinished(sketch, pair, warp, rng)
    return _finished(sketch, pair, warp, shakiness, rng, masking)


def _finished(
    whole: Sketch, pair: Pair, warp: augment.Warp, shakiness: float, rng: np.random.Generator, masking: bool
) -> Task:
    sketch, hidden, several = whole, np.zeros(len(whole), dtype=bool), len(whole) > FEW_STROKES
    if several and rng.random() < 0.35:
        is_late = sketch.travel[sketch.starts] > rng.uniform(0.4, 0.85) * sketch.travel[-1]
        gone = is_late if rng.random() < 0.4 else augment.dropped_strokes(sketch, rng, rng.uniform(0.05, 0.3))
        sketch = whole.take(np.flatnonzero(~gone))
        # Only a hasty hand forgets a whole part. Otherwise the model would learn to invent parts.
        if rng.random() > shakiness**2:
            sketch = with_far_strokes(sketch, whole.take(np.flatnonzero(gone)))
    if several and rng.random() < 0.17:
        sketch = augment.erase_patches(sketch, rng)
    if not pair.by_hand and rng.random() < 0.6:
        sketch = augment.reorder(sketch, rng)
    hidden = np.zeros(len(sketch), dtype=bool)
    if several and masking and rng.random() < 0.08:
        sketch, hidden = augment.swap_strokes(sketch, rng), augment.dropped_strokes(sketch, rng)
        hidden[sketch.lengths.argmax()] = False
    frame = Frame.around(sketch.points[~hidden[sketch.owners]])
    return Task(Drawing(sketch.moved(frame.to_model(sketch.points))), warp, frame, hidden=hidden)


def _unfinished(whole: Sketch, pair: Pair, warp: augment.Warp, rng: np.random.Generator) -> Task:
    kind = rng.random()
    if not pair.by_hand and rng.random() < 0.45:
        whole = augment.reorder(whole, rng)
    if kind < 0.62:
        sketch = augment.first_part(whole, rng.uniform(0.25, 0.9))
    else:
        sketch = (augment.without_one_side if kind < 0.82 else augment.without_legs)(whole, rng)
    if not len(sketch) or np.ptp(sketch.points, axis=0).max() < 0.8:
        sketch = whole
    frame = Frame.around(sketch.points, SCOUTING_REACH)
    if not (scouting := rng.random() < 0.28):
        # The box as a scouting pass would find it, which is only roughly.
        box = np.stack(bounds(warp.forward(pair.field.surface_points(3)))) + rng.normal(0, 0.05, (2, 3))
        frame = Frame.around(grown_box(np.stack(bounds(sketch.points)), box))
    return Task(Drawing(sketch.moved(frame.to_model(sketch.points))), warp, frame, finished=False, scouting=scouting)


def _flat(pair: Pair, shakiness: float, rng: np.random.Generator) -> Task:
    shape, warp, style = pair.drawable(), augment.Warp.stretching(rng), rng.random()
    box = np.stack(bounds(warp.forward(shape.field.surface_points())))
    views: dict[int, Sketch] = {}
    for axis in _view_axes(pair, box[1] - box[0], rng):
        lines = flat_drawing(shape, axis, style if rng.random() < 0.8 else rng.random(), rng)
        if views and rng.random() < 0.1:
            lines = main_outline(shape, axis, rng) or lines
        # Views never quite agree.
        points = warp.forward(lines.points) * rng.lognormal(0, 0.004 + 0.012 * shakiness, 3)
        lines = augment.redraw(lines.moved(points), 0.75 * shakiness, rng)
        views[axis] = lines.moved(np.where(np.arange(3) == axis, box[:, axis].mean(), lines.points))
    strokes = NO_STROKES
    if rng.random() < 0.13:
        chosen = pair.sketch.take(np.flatnonzero(rng.random(len(pair.sketch)) < rng.uniform(0.05, 0.3)))
        strokes = augment.redraw(chosen.moved(warp.forward(chosen.points)), shakiness, rng) if len(chosen) else strokes
    drawing = Drawing(strokes, views)
    frame = Frame.around(drawing.box())
    drawing = drawing.changed(lambda sketch: sketch.moved(frame.to_model(sketch.points)))
    # With `read="3d"`, and in an edit, a flat drawing comes as strokes.
    if len(views) == 1 and rng.random() < 0.12:
        drawing = Drawing(drawing.joined())
    return Task(drawing, warp, frame)


def _view_axes(pair: Pair, sides: Array, rng: np.random.Generator) -> list[int]:
    """One view is enough mostly for what is flat or round. It must show the longest side, which sets the scale."""
    shape = pair.drawable()
    if shape.face_axis is not None and rng.random() < 0.85:
        return [shape.face_axis]
    is_telling = shape.is_rounded or sides.min() < 0.2 * sides.max() or len(shape.parts) == 1
    if rng.random() < (0.5 if is_telling else 0.08):
        chances = np.array([1, 1, 0.3]) * (sides < 1.05 * np.sort(sides)[1]) / (sides + 0.1) ** 3
        return [int(rng.choice(3, p=chances / chances.sum()))]
    return [[0, 1], [0, 1, 2], [0, 2], [1, 2]][rng.choice(4, p=(0.66, 0.18, 0.08, 0.08))]


def _edited_box(sketch: Sketch, shape: Shape, warp: augment.Warp, rng: np.random.Generator) -> Array:
    """The corners of the box of one part, or of one stroke and its surroundings."""
    if shape.frame and len(shape.parts) > 1 and rng.random() < 0.65:
        hull = shape.parts[int(rng.integers(1, len(shape.parts)))].hull()
        return np.stack(bounds(warp.forward(shape.frame.to_model(hull)))) + [[-0.04], [0.04]]
    stroke = sketch.strokes[rng.integers(len(sketch))]
    return np.stack(bounds(stroke)).mean(axis=0) + np.outer((-1, 1), rng.uniform(0.25, 0.6) * rng.lognormal(0, 0.25, 3))


def _edit(sketch: Sketch, box: Array, warp: augment.Warp, shakiness: float, rng: np.random.Generator) -> Task:
    """A close look at one place, with the strokes that lie there. The shape is known away from them."""
    zoom = np.clip(rng.uniform(0.9, 1.8) / np.ptp(box, axis=0).max(), 1, 3)
    frame = Frame(box.mean(axis=0) + rng.normal(0, 0.02, 3), 1 / zoom)
    sketch, (first, last) = sketch.moved(frame.to_model(sketch.points)), frame.to_model(box).clip(-1, 1)
    is_within = ((sketch.points > first) & (sketch.points < last)).all(axis=1)
    is_chosen = np.bincount(sketch.owners, is_within) > 0.5 * sketch.counts
    is_kept = is_within & is_chosen[sketch.owners] if is_chosen.any() and rng.random() < 0.7 else is_within
    if is_kept.sum() < 4:
        is_kept = np.linalg.norm(sketch.points, axis=1) <= np.sort(np.linalg.norm(sketch.points, axis=1))[:12].max()
    chosen = augment.redraw(sketch.keep(is_kept).resample(0.03), shakiness, rng)
    (low, high), margin, kind = bounds(chosen.points), rng.uniform(0.06, 0.3), rng.random()

    def is_free(points: Array) -> Array:
        if kind < 0.2:
            return np.asarray(((points > low - margin) & (points < high + margin)).all(axis=1))
        if kind < 0.75:
            # The hull of the strokes, as seen from many sides.
            sides = unit(rng.normal(size=(60, 3))).astype(np.float32).T
            return np.asarray((points @ sides < (chosen.points @ sides).max(axis=0) + margin).all(axis=1))
        return np.isfinite(KDTree(chosen.points[::3]).query(points, distance_upper_bound=margin + 0.08)[0])

    return Task(Drawing(chosen), warp, frame, is_free=is_free)
