"""The solid whose sections are a row of rings."""

import numpy as np
from manifold3d import Manifold, triangulate
from scipy.interpolate import CubicSpline

from ..geometry.arrays import Array, unit
from ..geometry.booleans import to_solid
from ..geometry.mesh import Mesh
from ..geometry.sketch import Sketch
from ..roles.outline import SIDES, along, calmed, travel
from ..roles.plane import Plane

# Rings of vertices from each drawn ring to the next.
STEPS = 6


def loft(sketch: Sketch, calming: float) -> Manifold:
    """The rings may be drawn in any order and direction. The ends are flat."""
    loops = [calmed(points, True, calming) for points in sketch.strokes]
    rings = np.array([along(loop, np.linspace(0, travel(loop)[-1], SIDES, endpoint=False)) for loop in loops])
    rings = rings[_in_a_row(rings.mean(axis=1))]
    centres = rings.mean(axis=1)
    for index, way in enumerate(np.gradient(centres, axis=0)):
        if _normal(rings[index]) @ way < 0:
            rings[index] = rings[index, ::-1].copy()
        if index:
            turns = np.array([np.roll(rings[index], shift, axis=0) for shift in range(SIDES)])
            rings[index] = turns[
                ((turns - centres[index]) * (rings[index - 1] - centres[index - 1])).sum((1, 2)).argmax()
            ]
    places = travel(centres) + np.arange(len(rings)) * travel(centres)[-1] * 1e-6
    between = np.interp(np.arange((len(rings) - 1) * STEPS + 1) / STEPS, np.arange(len(rings)), places)
    rings = CubicSpline(places, rings, bc_type="natural")(between)

    here = np.arange((len(rings) - 1) * SIDES).reshape(-1, SIDES)
    a, b = here.ravel(), np.roll(here, -1, axis=1).ravel()
    sides = [np.c_[a, b, b + SIDES], np.c_[a, b + SIDES, a + SIDES]]
    faces = np.vstack([*sides, _cap(rings[0])[:, ::-1], _cap(rings[-1]) + here.size])
    return to_solid(Mesh(rings.reshape(-1, 3), faces))


def _normal(ring: Array) -> Array:
    spokes = ring - ring.mean(axis=0)
    return unit(np.cross(spokes, np.roll(spokes, -1, axis=0)).sum(axis=0))


def _cap(ring: Array) -> Array:
    return np.array(triangulate([Plane.facing(ring[0], _normal(ring)).flat(ring)], allow_convex=False), np.int64)


def _in_a_row(centres: Array) -> list[int]:
    """The shortest of the ways that start at some ring and go on to the nearest each time."""
    gaps, ways = np.linalg.norm(centres[:, None] - centres, axis=2), []
    for first in range(len(centres)):
        way = [first]
        while len(way) < len(centres):
            way.append(min(set(range(len(centres))) - set(way), key=gaps[way[-1]].__getitem__))
        ways.append(way)
    return min(ways, key=lambda way: travel(centres[way])[-1])
