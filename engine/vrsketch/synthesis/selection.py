"""Choosing which of a shape's curves to draw."""

import numpy as np

from ..geometry.arrays import unit
from ..geometry.sketch import Sketch


def split_at_corners(curves: Sketch, degrees: float = 35) -> Sketch:
    direction = unit(curves.steps)
    return curves.cut((direction * np.roll(direction, -1, axis=0)).sum(axis=1) < np.cos(np.radians(degrees)))


def select_curves(curves: Sketch, gap: float, budget: float, novelty: float = 0.5) -> Sketch:
    """Take curves in turn until `budget` length is drawn, skipping those that mostly run within `gap` of earlier ones.

    So a thin leg gets one line and a thin board one outline, as people draw them.
    """
    probes = curves.resample(gap)
    at = (probes.points - probes.points.min(axis=0)) / gap
    size = at.max(axis=0).astype(np.int64) + 2
    strides = np.array([size[1] * size[2], size[2], 1])
    nearest = at.round().astype(np.int64) @ strides
    around = (at.astype(np.int64) @ strides)[:, None] + np.indices((2, 2, 2)).reshape(3, -1).T @ strides
    drawn = np.zeros(size.prod(), dtype=bool)
    chosen = []
    for index, (start, count) in enumerate(zip(probes.starts.tolist(), probes.counts.tolist(), strict=True)):
        if np.count_nonzero(drawn[nearest[start : start + count]]) > (1 - novelty) * count:
            continue
        drawn[around[start : start + count]] = True
        chosen.append(index)
        budget -= curves.lengths[index]
        if budget <= 0:
            break
    return curves.take(np.array(chosen))
