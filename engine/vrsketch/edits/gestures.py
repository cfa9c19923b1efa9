"""Sorting an edit's strokes into the separate things that they draw."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

import numpy as np
from scipy.spatial import KDTree

from ..errors import VRSketchError
from ..geometry.arrays import Array, unit
from ..geometry.graphs import components
from ..geometry.sketch import Sketch
from ..roles.outline import along, is_closed, size_of, travel

# Each gesture takes a grid of its own, and may take a run of the model.
MAX_GESTURES = 100
MAX_STROKES = 5000
# Each stroke is compared with the others at this many points.
SAMPLES = 32
# In sizes of the larger: strokes that come this near to each other touch.
TOUCH = 0.12
# Rings that face each other are sections of one form, up to this many diameters apart.
RING_SPACING = 2.5
# The cosine of the most that two such rings, and the way from one to the other, may be turned.
RING_TURN = 0.75
# A line runs beside others, and so draws an edge and not a branch, if more than this share of it touches them.
BESIDE = 0.45
# Up to this many strokes may together be one line or loop, or a tree of lines.
MOST_JOINED = 16
# A closed stroke that is thicker than this share of its width is a scribble round a volume.
WARPED = 0.6

Kind = Literal["lines", "loop", "rings", "figure", "exact"]


@dataclass(frozen=True, eq=False)
class Gesture:
    """The `numbers` of some strokes, and their `sketch`, in which those that continue each other are joined.

    They are open `lines` that may branch, one closed `loop`, `rings` in a row, the `figure` of a volume, or have
    `exact` roles.
    """

    kind: Kind
    sketch: Sketch
    numbers: Array

    @cached_property
    def size(self) -> float:
        return size_of(self.sketch.points)

    def image(self, axis: int, plane: float) -> Gesture:
        return replace(self, sketch=self.sketch.image(axis, plane))

    def is_like(self, other: Gesture) -> bool:
        gaps = KDTree(_samples(self.sketch).reshape(-1, 3)).query(_samples(other.sketch))[0]
        return bool(np.quantile(gaps, 0.9) < TOUCH * self.size / 2)


def read_gestures(sketch: Sketch) -> list[Gesture]:
    """In the order of drawing. Dots draw nothing, and are in none."""
    if len(sketch) > MAX_STROKES:
        raise VRSketchError(f"an edit has {len(sketch):,} strokes, and the limit is {MAX_STROKES:,}")
    exact, free = np.flatnonzero(sketch.is_exact), np.flatnonzero(~sketch.is_exact & (sketch.lengths > 0))
    gestures = [Gesture("exact", sketch.take(exact), exact)] if len(exact) else []
    if len(free):
        samples = _samples(sketch.take(free))
        touches = _touches(samples)
        start, end = np.hstack([touches // SAMPLES, _facing_rings(samples)])
        groups = components(start, end, len(free))
        if groups.max() >= MAX_GESTURES:
            raise VRSketchError(f"the strokes draw more than {MAX_GESTURES} separate things: edit in several steps")
        gestures += [_gesture(sketch, free[groups == group]) for group in range(groups.max() + 1)]
    return sorted(gestures, key=lambda gesture: gesture.numbers[0])


def _gesture(whole: Sketch, numbers: Array) -> Gesture:
    sketch = whole.take(numbers)
    joined = _joined(sketch) if len(sketch) <= MOST_JOINED else sketch
    if len(joined) == 1 and is_closed(joined.points):
        thickness, width, _ = np.linalg.eigvalsh(np.cov(_samples(joined)[0].T)).clip(0) ** 0.5
        if thickness < WARPED * width:
            return Gesture("loop", joined, numbers)
    elif len(joined) == 1 or (len(sketch) <= MOST_JOINED and _is_tree(joined)):
        return Gesture("lines", joined, numbers)
    elif len(sketch) <= MOST_JOINED * 2 and _is_row_of_rings(sketch):
        return Gesture("rings", sketch, numbers)
    return Gesture("figure", sketch, numbers)


def _samples(sketch: Sketch) -> Array:
    """(strokes, SAMPLES, 3)"""
    return np.array([along(points, np.linspace(0, travel(points)[-1], SAMPLES)) for points in sketch.strokes])


def _touches(samples: Array) -> Array:
    """(2, k) pairs of samples of different strokes."""
    points, reach = samples.reshape(-1, 3), TOUCH * np.ptp(samples, axis=1).max(axis=1).repeat(SAMPLES)
    gaps, others = KDTree(points).query(points, SAMPLES + 1)
    own, place = np.nonzero(gaps < reach[:, None])
    pairs = np.array([own, others[own, place]])
    return pairs[:, pairs[0] // SAMPLES != pairs[1] // SAMPLES]


def _facing_rings(samples: Array) -> Array:
    """(2, k) pairs of strokes."""
    rings = np.flatnonzero([is_closed(points) for points in samples])
    if len(rings) < 2:
        return np.zeros((2, 0), int)
    centres = samples[rings].mean(axis=1)
    spokes = samples[rings] - centres[:, None]
    normals = unit(np.cross(spokes, np.roll(spokes, 1, axis=1)).sum(axis=1))
    gaps, others = KDTree(centres).query(centres, min(len(rings), 5))
    ways = unit(centres[others] - centres[:, None])
    turns = np.minimum(*(np.abs((ways * side).sum(axis=2)) for side in (normals[:, None], normals[others])))
    own, place = np.nonzero((turns > RING_TURN) & (gaps < RING_SPACING * np.ptp(spokes, axis=1).max(axis=1)[:, None]))
    return np.array([rings[own], rings[others[own, place]]])


def _is_row_of_rings(sketch: Sketch) -> bool:
    """Each faces its nearest, so none crosses another."""
    if not all(map(is_closed, sketch.strokes)):
        return False
    samples = _samples(sketch)
    centres = samples.mean(axis=1)
    facing = {*map(tuple, _facing_rings(samples).T.tolist())}
    return facing.issuperset(enumerate(KDTree(centres).query(centres, 2)[1][:, 1].tolist()))


def _joined(sketch: Sketch) -> Sketch:
    """Two strokes become one where their ends meet, and no third end is there."""
    ends = sketch.points[np.c_[sketch.starts, sketch.ends].ravel()]
    sizes, stroke = np.repeat([size_of(points) for points in sketch.strokes], 2), np.arange(len(ends)) // 2
    gaps = np.linalg.norm(ends[:, None] - ends, axis=2)
    meets = (gaps < TOUCH * np.add.outer(sizes, sizes) / 2) & ~np.eye(len(ends), dtype=bool)
    is_alone = meets.sum(axis=1) == 1
    pairs = np.argwhere(meets & is_alone & is_alone[:, None] & (stroke[:, None] != stroke))
    if not len(pairs):
        return sketch
    first, second = pairs[0]
    both = sketch.take(stroke[[first, second]], reverse=np.array([first % 2 == 0, second % 2 == 1]))
    one = replace(both.take(np.arange(1)), points=both.points, counts=both.counts.sum(keepdims=True), radii=both.radii)
    return _joined(Sketch.join([one, sketch.take(np.delete(np.arange(len(sketch)), stroke[[first, second]]))]))


def _is_tree(sketch: Sketch) -> bool:
    if any(map(is_closed, sketch.strokes)):
        return False
    touches = _touches(samples := _samples(sketch))
    # How many samples of each stroke touch each other stroke.
    sample, other = np.unique([np.append(*touches), np.append(*touches[::-1]) // SAMPLES], axis=1)
    if np.bincount(sample // SAMPLES * len(sketch) + other).max(initial=0) > BESIDE * SAMPLES:
        return False
    # Each place where strokes meet is a node, as is each stroke. A tree has one link fewer than nodes.
    touching = np.unique(touches)
    runs = touching[np.isin(touching + 1, touching) & (touching % SAMPLES < SAMPLES - 1)]
    places = components(np.append(touches[0], runs), np.append(touches[1], runs + 1), samples.size // 3)
    return len(touching) - len(runs) < len(sketch) + len(np.unique(places[touching]))
