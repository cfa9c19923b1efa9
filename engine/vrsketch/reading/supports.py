"""Things that rest on a level surface of something larger, such as a mug on a table."""

from collections.abc import Iterator

import numpy as np
from scipy import ndimage
from scipy.spatial import ConvexHull, KDTree, QhullError

from ..geometry.arrays import Array, bounds
from ..geometry.sketch import Sketch
from .clump import Clump
from .groups import find_groups, stroke_boxes

# As shares of the whole's size: the spacing of samples, and the hand's error in the height of a level stroke.
SPACING = 0.02
WAVER = 0.02
# A surface has at least this length of level stroke, which is a share of the whole's size too.
SURFACE_INK = 1.2
# Only the surfaces with the most ink are tried, and on no more samples than this.
MOST_SURFACES = 8
MOST_SAMPLES = 20_000
# A stroke is level where it climbs less than this.
SLOPE = 0.2
# At least this much of its rim is drawn.
DRAWN_RIM = 0.7
# What rests on a surface is less than this share of its length. A chair's back is about as long as the seat.
LARGEST = 0.6
# It also covers less than this share of the surface's width, as a car's cabin or a headboard does not.
WIDEST = 0.75
# As shares of the thing's own size: its least height, how far it may hover, and the free space around it.
LOWEST = 0.12
HOVER = 0.5
CLEARANCE = 0.15
# A flat drawing must close on itself, which takes this much ink, or it is a handle or a fin.
OUTLINE_INK = 2.8


def resting_things(sketch: Sketch) -> list[Array]:
    """The strokes of each thing on one of the sketch's surfaces. The highest surface that has any is taken."""
    low, high = stroke_boxes(sketch)
    size = float((high.max(axis=0) - low.min(axis=0)).max())
    if len(sketch) < 2 or not size:
        return []
    samples = sketch.resample(max(SPACING * size, sketch.travel[-1] / MOST_SAMPLES))
    for height in _surface_heights(samples, size):
        if things := list(_things_at(height, WAVER * size, sketch, samples, low, high)):
            return things
    return []


def _is_level(samples: Sketch) -> Array:
    return np.asarray(np.abs(samples.steps[:, 2]) < SLOPE * np.linalg.norm(samples.steps, axis=1))


def _surface_heights(samples: Sketch, size: float) -> list[float]:
    lengths = np.linalg.norm(samples.steps, axis=1)
    level = np.flatnonzero(_is_level(samples))
    level = level[np.argsort(samples.points[level, 2])]
    z, lengths = samples.points[level, 2], lengths[level]
    heights: list[float] = []
    first, last = (np.searchsorted(z, z + side * WAVER * size / 2) for side in (-1, 1))
    while len(z) and len(heights) < MOST_SURFACES:
        drawn = np.r_[0, np.cumsum(lengths)]
        ink = drawn[last] - drawn[first]
        best = ink.argmax()
        if ink[best] < SURFACE_INK * size:
            break
        heights.append(float(np.median(z[first[best] : last[best]])))
        lengths[first[best] : last[best]] = 0
    return sorted(heights, reverse=True)


def _things_at(
    height: float, waver: float, sketch: Sketch, samples: Sketch, low: Array, high: Array
) -> Iterator[Array]:
    sizes, rise = (high - low).max(axis=1), samples.points[:, 2] - height
    is_over = low[:, 2] > height - waver
    is_lying = is_over & (high[:, 2] < height + np.minimum(waver, SLOPE * sizes))
    on_level = (np.abs(rise) < waver) & _is_level(samples)
    largest = LARGEST * np.ptp(samples.points[on_level], axis=0).max()
    may_rest = is_over & ~is_lying & (sizes < largest)
    # Grouping is slow, and these two checks rule out most heights.
    if not (
        _has_island(samples, rise >= waver, may_rest, largest, waver) and _has_rim(samples.points[on_level], waver)
    ):
        return
    rising = np.flatnonzero(may_rest)
    for group in find_groups(sketch.take(rising)):
        clump = group.clump
        margin = CLEARANCE * clump.size
        # Its base lies in the surface, among the surface's own strokes.
        is_own = is_lying & ((low[:, :2] > clump.low[:2] - margin) & (high[:, :2] < clump.high[:2] + margin)).all(1)
        has_base = is_own.any()
        is_own[rising[group.strokes]] = True
        own = is_own[samples.owners]
        hover = 0 if has_base and clump.low[2] - height < 2 * clump.size else clump.low[2] - height
        if (
            clump.size < largest
            and hover < HOVER * clump.size
            and clump.high[2] - height > LOWEST * clump.size
            and clump.is_figure
            and sketch.lengths[is_own].sum() > OUTLINE_INK * clump.size
            and _fits_on(samples.points[own], samples.points[on_level & ~own])
            and _has_rim(samples.points[on_level & ~own], waver)
            and _is_free(clump, samples.points[(rise >= waver) & ~own])
        ):
            yield np.flatnonzero(is_own)


def _has_island(samples: Sketch, is_above: Array, may_rest: Array, largest: float, cell: float) -> bool:
    """Whether, on a coarse grid, some ink over a surface is small, and joined to nothing that goes under."""
    if not may_rest[samples.owners[is_above]].any():
        return False
    points = samples.points[is_above]
    cells = ((points - bounds(points)[0]) / cell).astype(int).T
    inked = np.zeros(cells.max(axis=1) + 1, dtype=bool)
    inked[tuple(cells)] = True
    labels, count = ndimage.label(inked, np.ones((3, 3, 3)))
    is_held = np.bincount(labels[tuple(cells)], ~may_rest[samples.owners[is_above]], count + 1)[1:] > 0
    return any(
        not held and max(span.stop - span.start - 2 for span in box) * cell < largest
        for held, box in zip(is_held, ndimage.find_objects(labels), strict=True)
    )


def _fits_on(thing: Array, surface: Array) -> bool:
    """Whether the thing is over the surface, clear of its rim, and leaves room across it in every direction."""
    sides = _sides(surface)
    if not len(sides):
        return False
    beyond, rim = (np.einsum("ni,si->ns", points[:, :2], sides[:, :2]) + sides[:, 2] for points in (thing, surface))
    widths = np.ptp(beyond, axis=0)
    return bool((beyond.max(axis=0) < CLEARANCE * widths).all() and (widths < WIDEST * np.ptp(rim, axis=0)).all())


def _has_rim(surface: Array, waver: float) -> bool:
    """Whether the surface's outline is drawn. The hull of a pair of wings and a tail is mostly air."""
    if not len(_sides(surface)):
        return False
    corners = surface[ConvexHull(surface[:, :2]).vertices]
    outline = Sketch.from_strokes([[*corners, corners[0]]]).resample(waver).points
    return bool(np.mean(KDTree(surface).query(outline)[0] < 2 * waver) > DRAWN_RIM)


def _is_free(clump: Clump, above: Array) -> bool:
    """Whether no other stroke over the surface meets the clump, and it carries nothing, as a column would."""
    margin = CLEARANCE * clump.size
    if ((above > clump.low - margin / 3) & (above < clump.high + margin / 3)).all(axis=1).any():
        return False
    sides = _sides(above[np.abs(above[:, 2] - clump.high[2] - margin / 2) < margin])
    return not len(sides) or bool((sides @ [*clump.mean[:2], 1]).max() > 0)


def _sides(points: Array) -> Array:
    """The outward normal and the offset of each side of the points' hull from above. None if it has no area."""
    try:
        return np.asarray(ConvexHull(points[:, :2]).equations)
    except (QhullError, ValueError):
        return np.zeros((0, 3))
