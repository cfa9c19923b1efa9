"""Telling flat views from 3D strokes. The add-on shows the result, so this needs NumPy alone."""

from collections.abc import Iterator
from itertools import combinations

import numpy as np

from ..geometry.arrays import Array, times, unit
from ..geometry.drawing import Drawing
from ..geometry.sketch import Sketch

# In place of an axis, for a stroke that is no part of a view.
IN_3D = -1
# As a share of the sketch's size: how far a stroke of a view may leave its plane.
FLATNESS = 0.012
# As a share of the sketch's size: a drawing that is narrower than this is a line.
NARROWEST = 0.03
# The share of the drawn length that other views must have, such as a single flat drawing.
LONE_VIEW = 0.97
# The share of the drawn length that a front and a side view must have. The rest are 3D strokes that add to them.
CROSSED_VIEWS = 0.75
# Two views of one object overlap at least this much along the axis that both show.
AGREEMENT = 0.6
# A plane that is nearer than this share of a drawing's width to its edge meets it, as a seat meets a back.
EDGE = 0.12
# Views that overlap at least this much are stretched to agree. Below that, one is probably not finished.
SLIGHT_DISAGREEMENT = 0.85


def view_axes(sketch: Sketch, read: str = "auto") -> Array:
    """For each stroke, the axis that it is seen along, or IN_3D."""
    return find_views(sketch, read)[0]


def find_views(sketch: Sketch, read: str, may_turn: bool = True) -> tuple[Array, Array]:
    """`view_axes`, and the turn that lays the views along the axes."""
    if read != "3d" and len(sketch):
        for turn in _turns(sketch) if may_turn else [np.eye(3)]:
            axes = _axes(sketch.moved(times(sketch.points, turn.T)), read == "views")
            if (axes != IN_3D).any():
                return axes, turn
    return np.full(len(sketch), IN_3D), np.eye(3)


def as_drawing(sketch: Sketch, axes: Array) -> Drawing:
    """Views that disagree a little about the object's extent are brought into line."""
    views = {axis: sketch.take(np.flatnonzero(axes == axis)) for axis in range(3) if (axes == axis).any()}
    for shown in range(3):
        pair = [axis for axis in views if axis != shown]
        spans = np.array([_span(views[axis].points[:, shown]) for axis in pair])
        if len(pair) == 2 and _overlap(*spans) > SLIGHT_DISAGREEMENT:
            for axis, span in zip(pair, spans, strict=True):
                points = views[axis].points.copy()
                points[:, shown] = np.interp(points[:, shown], span, spans.mean(axis=0))
                views[axis] = views[axis].moved(points)
    return Drawing(sketch.take(np.flatnonzero(axes == IN_3D)), views)


def _turns(sketch: Sketch) -> Iterator[Array]:
    """No turn, and then those that square up the plane of all strokes, or that of one of the longest."""
    yield np.eye(3)
    longest = np.argsort(-sketch.lengths)[:3]
    for points in (sketch.points, *(sketch.points[sketch.starts[i] : sketch.ends[i] + 1] for i in longest)):
        points = points[:: 1 + len(points) // 500]
        if len(points) > 2:
            _, spread, directions = np.linalg.svd(points - points.mean(axis=0), full_matrices=False)
            if spread[2] < FLATNESS * spread[0] < spread[1] / 2 and np.abs(directions[2]).max() < 1 - 1e-6:
                yield _onto_nearest_axis(directions[2])


def _onto_nearest_axis(normal: Array) -> Array:
    """A turn about Z and then a tilt, so that what was level in an upright drawing stays level."""
    axis = int(np.abs(normal).argmax())
    normal, first = normal * np.sign(normal[axis]), 1 if axis == 0 else 0
    level = np.eye(3)[first] - normal * normal[first] if axis == 2 else np.cross(normal, (0, 0, 1))
    rows = np.zeros((3, 3))
    rows[axis], rows[first] = normal, unit(level * np.sign(level[first]))
    last = 3 - axis - first
    rows[last] = np.cross(rows[(last + 1) % 3], rows[(last + 2) % 3])
    return rows


def _axes(sketch: Sketch, is_told: bool) -> Array:
    """If the user has said that these are views, they need not cross."""
    lows, highs = (extreme.reduceat(sketch.points, sketch.starts) for extreme in (np.minimum, np.maximum))
    size, lengths = (highs.max(axis=0) - lows.min(axis=0)).max(), sketch.lengths
    is_flat, middles = highs - lows <= FLATNESS * size, (lows + highs) / 2
    # A straight line lies in two planes, and says less about either.
    weights = is_flat * (lengths / np.maximum(is_flat.sum(axis=1), 1) ** 2)[:, None]
    planes = np.array([_fullest(middles[:, axis], weights[:, axis], FLATNESS * size) for axis in range(3)])
    is_in = is_flat & (np.abs(middles - planes) <= FLATNESS * size)

    boxes = {}
    for axis in np.flatnonzero((is_in & (is_in.sum(axis=1) == 1)[:, None]).any(axis=0)).tolist():
        box = np.stack([lows[is_in[:, axis]].min(axis=0), highs[is_in[:, axis]].max(axis=0)], axis=1)
        if np.delete(np.ptp(box, axis=1), axis).min() > NARROWEST * size:
            boxes[axis] = box
    lone = [axis for axis in boxes if lengths[is_in[:, axis]].sum() >= LONE_VIEW * lengths.sum()]
    chosen = list(boxes) if is_told else lone[:1] or _crossed(boxes, planes)
    axes = np.full(len(sketch), IN_3D)
    for axis in sorted(chosen, key=lambda axis: lengths[is_in[:, axis]].sum()):
        axes[is_in[:, axis]] = axis
    # Flat strokes beside a view's plane, such as a second ring, show that the first was meant where it is.
    doubts = lengths * (axes == IN_3D) * (1 + is_flat[:, chosen].any(axis=1))
    is_enough = is_told or doubts.sum() <= (1 - (CROSSED_VIEWS if chosen[:2] == [0, 1] else LONE_VIEW)) * lengths.sum()
    return axes if is_enough else np.full(len(sketch), IN_3D)


def _fullest(places: Array, weights: Array, reach: float) -> float:
    """The place that has the most weight within reach."""
    order = np.argsort(places)
    places, sums = places[order], np.append(0, np.cumsum(weights[order]))
    near = sums[places.searchsorted(places + reach / 2, "right")] - sums[places.searchsorted(places - reach / 2)]
    return float(places[(near + weights[order]).argmax()])


def _crossed(boxes: dict[int, Array], planes: Array) -> list[int]:
    """The planes whose drawings are views of one object. A top view may lie on the floor or on the roof."""

    def passes_through(axis: int, other: int) -> bool:
        low, high = boxes[other][axis]
        return bool(abs(planes[axis] - (low + high) / 2) < (0.5 - EDGE) * (high - low))

    chosen: set[int] = set()
    for first, second in combinations(boxes, 2):
        shared = 3 - first - second
        crosses = passes_through(first, second) or (second != 2 and passes_through(second, first))
        if crosses and _overlap(boxes[first][shared], boxes[second][shared]) > AGREEMENT:
            chosen |= {first, second}
    return sorted(chosen)


def _span(values: Array) -> Array:
    return np.array([values.min(), values.max()])


def _overlap(first: Array, second: Array) -> float:
    """The share of two spans' union that both cover."""
    common = min(first[1], second[1]) - max(first[0], second[0])
    return float(common / (max(first[1], second[1]) - min(first[0], second[0]) + 1e-300))
