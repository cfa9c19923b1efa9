"""Objects drawn with roles on the front and side planes, as with a mouse: densely, and with a hand that wavers."""

from dataclasses import replace

import numpy as np
from scipy import ndimage

from vrsketch import Sketch

PLANES = {"front": [[1, 0, 0], [0, 0, 1]], "side": [[0, 1, 0], [0, 0, 1]], "top": [[1, 0, 0], [0, 1, 0]]}


def arc(x, y, radius, start=0, end=360):
    angles = np.radians(np.linspace(start, end, 40))
    return np.c_[x + radius * np.cos(angles), y + radius * np.sin(angles)]


def loop(*corners):
    return [*corners, corners[0]]


def stroke(role, plane, corners, rounding=0.0, **sliders):
    """`rounding` is the share of the stroke's length over which its corners are rounded."""
    points = np.array(corners, float) @ PLANES[plane]
    line = Sketch.from_strokes([points])
    points = line.resample(line.lengths[0] / 150).points if rounding else points
    if rounding:
        points = ndimage.gaussian_filter1d(points, 150 * rounding, axis=0, mode="nearest")
    values = {name: np.array([value], float) for name, value in sliders.items()}
    return replace(Sketch.from_strokes([points]), roles=np.array([role]), **values)


def by_hand(sketch, seed=0, waver=0.003):
    """Each stroke strays within its plane by about this share of its size."""
    rng, drawn = np.random.default_rng(seed), []
    for index in range(len(sketch)):
        one = sketch.take(np.array([index]))
        one = one.resample(one.lengths[0] / 150)
        noise = ndimage.gaussian_filter1d(rng.normal(size=one.points.shape), 4, axis=0) * 3.7
        sides = np.ptp(one.points, axis=0)
        in_plane = np.arange(3) != np.argmin(np.abs(one.points).max(axis=0))
        drawn.append(one.moved(one.points + noise * waver * sides.max() * in_plane))
    return Sketch.join(drawn)


MUG = Sketch.join(
    [
        stroke("revolve", "front", [(0, 0), (0.38, 0), (0.42, 1)]),
        stroke("tube", "front", arc(0.42, 0.52, 0.3, -100, 100), thicknesses=0.1),
    ]
)
VASE = stroke("revolve", "front", [(0.15, 0), (0.4, 0.4), (0.1, 0.75), (0.1, 0.9), (0.25, 1.05)], 0.06)
CHAIR = Sketch.join(
    [
        stroke("extrude", "side", loop((-0.25, 0.42), (0.25, 0.42), (0.25, 0.48), (-0.25, 0.48)), thicknesses=0.5),
        stroke("extrude", "side", loop((0.21, 0.65), (0.27, 0.65), (0.32, 0.95), (0.26, 0.95)), thicknesses=0.5),
        stroke("tube", "side", [(-0.21, 0), (-0.19, 0.44)], thicknesses=0.05, spreads=0.38),
        stroke("tube", "side", [(0.26, 0), (0.2, 0.45), (0.28, 0.9)], 0.05, thicknesses=0.05, spreads=0.38),
    ]
)
HORSE_BODY = loop(
    *[(0, 0.72), (0.5, 0.75), (0.75, 0.85), (0.72, 1.25), (0.4, 1.25), (0, 1.17), (-0.35, 1.27), (-0.62, 1.7)],
    *[(-0.85, 1.75), (-1.2, 1.35), (-1.08, 1.22), (-0.8, 1.42), (-0.62, 1.1), (-0.55, 0.75)],
)
FORELEG = loop((-0.55, 1.05), (-0.48, 0.5), (-0.5, 0), (-0.37, 0), (-0.37, 0.5), (-0.25, 1.05))
HIND_LEG = loop((0.3, 1.1), (0.55, 0.5), (0.52, 0), (0.65, 0), (0.68, 0.5), (0.7, 1.15))
HORSE = Sketch.join(
    [
        stroke("inflate", "side", HORSE_BODY, 0.008),
        stroke("inflate", "side", FORELEG, 0.008, spreads=0.3, thicknesses=0.2),
        stroke("inflate", "side", HIND_LEG, 0.008, spreads=0.3, thicknesses=0.22),
        stroke("tube", "side", [(0.68, 1.15), (0.92, 1.15), (0.98, 0.6)], 0.1, thicknesses=0.08),
    ]
)
CAR_BODY = loop((-2, 0.3), (2, 0.3), (2, 0.9), (1.4, 0.95), (0.9, 1.45), (-0.4, 1.45), (-1, 0.95), (-2, 0.8))
CAR = Sketch.join(
    [
        stroke("extrude", "side", CAR_BODY, thicknesses=1.6, bevels=0.15),
        *(stroke("extrude", "side", arc(y, 0.36, 0.36), thicknesses=0.28, spreads=1.5) for y in (-1.25, 1.25)),
        stroke("cut", "side", loop((-0.7, 1), (1.1, 1), (0.8, 1.3), (-0.35, 1.3)), thicknesses=0.1, spreads=1.6),
    ]
)
BLADE = loop((-0.045, 0.17), (0.045, 0.17), (0.04, 0.9), (0, 1), (-0.04, 0.9))
SWORD = Sketch.join(
    [
        stroke("extrude", "front", BLADE, thicknesses=0.02, bevels=1),
        stroke("tube", "front", [(-0.12, 0.21), (0, 0.18), (0.12, 0.21)], 0.15, thicknesses=0.04),
        stroke("revolve", "front", [*arc(0, 0.03, 0.03, -90, 55), (0.02, 0.11), (0.016, 0.17)]),
    ]
)
