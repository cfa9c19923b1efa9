"""Legs that end at nearly one height are made to stand on one floor."""

from dataclasses import replace

import numpy as np

from ....geometry.arrays import Array
from .scan import Scan
from .surfaces import FREE, Surfaces, planes
from .web import Web

# In the model's units: a leg that ends further above the lowest one was meant to be off the floor.
UNEVEN = 0.1
# In the model's units: a leg is stretched over the greatest of these heights at which it is still this narrow.
HEIGHTS = (0.35, 0.18, 0.08)
WIDEST = 0.36
# A sole faces down by this cosine.
DOWN = 0.75
MOST_FEET = 16


def on_one_floor(scan: Scan, leeway: float) -> tuple[Scan, Surfaces]:
    """The scan with its legs stretched to the floor, and the floor with their soles."""
    height, floor = scan.points[2], Surfaces.none(scan.web.count)
    soles = scan.web.regions(np.where((scan.normals[2] < -DOWN) & (height < height.min() + leeway * UNEVEN), 0, -1))
    low = np.flatnonzero(soles >= 0)
    low = low[np.argsort(height[low])]
    tips = low[np.sort(np.unique(soles[low], return_index=True)[1])][:MOST_FEET]
    legs = [(tip, *leg) for tip in tips if (leg := _leg(scan.web, scan.points, tip))]
    if len(legs) < 2 or legs[0][0] != tips[0]:
        return scan, floor
    levels = [np.average(height[soles == soles[tip]], weights=scan.areas[soles == soles[tip]]) for tip, _, _ in legs]
    level, points, of_vertex = (min(levels) + height.min()) / 2, scan.points.copy(), np.full(scan.web.count, FREE)
    for (tip, vertices, rise), own in zip(legs, levels, strict=True):
        if abs(level - own) < rise / 2:
            points[2, vertices] += (level - own) * (1 - (height[vertices] - height[tip]) / rise)
            of_vertex[(soles == soles[tip]) & (height < own + 0.01)] = 0
    plane = planes(np.array([[0], [0], [-1]]), np.array([-level]))
    return replace(scan, points=points), Surfaces(plane, np.zeros(1), of_vertex)


def _leg(web: Web, points: Array, tip: int) -> tuple[Array, float] | None:
    """The vertices of the slender limb that ends at this tip, and its height."""
    x, y, z = points - points[:, tip, None]
    near = (np.abs(x) < WIDEST) & (np.abs(y) < WIDEST) & (z < HEIGHTS[0])
    web, vertices = web.within(near), np.flatnonzero(near)
    for rise in HEIGHTS:
        regions = web.regions(np.where(z[vertices] < rise, 0, -1))
        leg = vertices[regions == regions[np.searchsorted(vertices, tip)]]
        if max(np.ptp(x[leg]), np.ptp(y[leg])) < 0.9 * WIDEST and z[leg].min() >= 0:
            return leg, rise
    return None
