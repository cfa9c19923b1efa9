"""Turning traced curves into pen strokes, after "Order Matters", section 3.2."""

import numpy as np
from scipy.spatial import KDTree

from ..geometry.arrays import unit
from ..geometry.chains import chain_edges
from ..geometry.sketch import Sketch
from .selection import split_at_corners

# Between the points of a traced curve: 1% of the shape's size.
SPACING = 0.02
# The paper keeps a point once the stroke's direction has changed by this much, about 16°.
COSINE_DISTANCE = 0.04
# A straight stroke still gets a point this often.
LONGEST_SEGMENT = 0.15


def merge_ends(curves: Sketch, reach: float, degrees: float) -> Sketch:
    """Join curves whose ends lie within `reach` and turn by less than `degrees`, the straightest pairs first."""
    if len(curves) < 2:
        return curves
    tips = np.concatenate([curves.starts, curves.ends])
    outward = unit(np.concatenate([-curves.steps[curves.starts + 1], curves.steps[curves.ends]]))
    neighbours = KDTree(curves.points[tips]).query(curves.points[tips], 6, distance_upper_bound=reach)[1]
    first, column = np.nonzero(neighbours < np.arange(len(tips))[:, None])
    second = neighbours[first, column]
    straightness = -(outward[first] * outward[second]).sum(axis=1)
    free, links = np.ones(len(tips), dtype=bool), []
    for pair in np.argsort(-straightness)[: np.count_nonzero(straightness > np.cos(np.radians(degrees)))]:
        if free[first[pair]] and free[second[pair]]:
            free[first[pair]] = free[second[pair]] = False
            links.append((tips[first[pair]], tips[second[pair]]))
    inner = np.delete(np.arange(len(curves.points)), curves.ends)
    merged = chain_edges(
        curves.points, np.concatenate([np.c_[inner, inner + 1], np.reshape(links, (-1, 2))]).astype(int)
    )
    return merged.thin(np.diff(merged.travel, prepend=0) > 0)


def fit_splines(curves: Sketch) -> Sketch:
    """Cut curves at their corners, and replace each piece by a B-spline that stays within a fraction of SPACING."""
    curves = split_at_corners(curves.resample(SPACING) if _is_dense(curves) else curves, 50).resample(SPACING)
    points = curves.points.copy()
    inner = np.delete(np.arange(len(points)), np.concatenate([curves.starts, curves.ends]))
    points[inner] = (points[inner - 1] + 6 * points[inner] + points[inner + 1]) / 8
    return curves.moved(points)


def _is_dense(curves: Sketch) -> bool:
    """On a fine mesh, curves zigzag from edge to edge, and those turns are no corners."""
    return bool(len(curves) and curves.travel[-1] < SPACING * len(curves.points))


def cull_straight_points(sketch: Sketch) -> Sketch:
    """Keep a point only where the stroke has turned enough, or run far enough, since the last one."""
    direction = unit(sketch.steps)
    turn = np.arccos((direction * np.roll(direction, -1, axis=0)).sum(axis=1).clip(-1, 1))
    progress = np.cumsum(turn) / np.arccos(1 - COSINE_DISTANCE) + sketch.travel / LONGEST_SEGMENT
    return sketch.thin(np.diff(np.floor(progress), prepend=-1) > 0)
