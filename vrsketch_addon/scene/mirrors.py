"""Strokes that a Mirror modifier lays on top of themselves."""

import numpy as np

from vrsketch import Sketch
from vrsketch.geometry.arrays import Array

# As a share of the sketch's size: a hand cannot keep a stroke closer than this to the mirror's plane.
SAME_PLACE = 0.02
# As a share of the stroke's own size, so that two small strokes side by side, such as eyes, stay two.
SAME_PLACE_IF_SMALL = 0.1
# Comparing two strokes takes the square of this many points.
MOST_SAMPLES = 400


def distinct_strokes(sketch: Sketch) -> Array:
    """The indices of the strokes, without the mirror images that lie on their originals.

    For each axis, Blender appends the images of all strokes so far. So an image is half the list after its original,
    or a quarter, or an eighth.
    """
    keep, half = np.ones(len(sketch), dtype=bool), len(sketch)
    if not half or not np.isfinite(sketch.points).all():
        return np.flatnonzero(keep)
    boxes = np.stack([extreme.reduceat(sketch.points, sketch.starts) for extreme in (np.minimum, np.maximum)], axis=1)
    sizes = (boxes[:, 1] - boxes[:, 0]).max(axis=1)
    reach = np.minimum(SAME_PLACE * np.ptp(sketch.points, axis=0).max(), SAME_PLACE_IF_SMALL * sizes)
    while half % 2 == 0:
        half //= 2
        alike = sketch.counts[half:] == sketch.counts[:-half]
        alike &= np.abs(boxes[half:] - boxes[:-half]).max(axis=(1, 2)) <= reach[half:]
        for image in np.flatnonzero(alike & keep[half:]) + half:
            if image // half % 2 and _coincide(sketch.take(np.array([image - half, image])), reach[image]):
                keep[image] = False
    return np.flatnonzero(keep)


def _coincide(pair: Sketch, reach: float) -> bool:
    first, second = pair.strokes
    if np.linalg.norm(first - second, axis=1).max() <= reach:
        return True
    # A symmetric stroke across the plane is its own image too, drawn the other way round.
    first, second = pair.resample(max(reach, pair.lengths.max() / MOST_SAMPLES)).strokes
    return bool(np.linalg.norm(first[:, None] - second, axis=2).min(axis=1).max() <= reach)
