"""Strokes on the front and side planes."""

import numpy as np


def front(*points):
    return [(x, 0, z) for x, z in points]


def side(*points):
    return [(0, y, z) for y, z in points]


def arc(x, z, width, height, start=0, end=360):
    return [(x + width * np.cos(a), z + height * np.sin(a)) for a in np.radians(np.linspace(start, end, 25))]


def closed(*points):
    return *points, points[0]
