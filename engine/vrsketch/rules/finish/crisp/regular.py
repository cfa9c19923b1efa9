"""Making what is nearly parallel, square, equal or level exactly so."""

from dataclasses import replace
from functools import partial

import numpy as np

from ....geometry.arrays import Array
from ..columns import dot
from .planes import Planes
from .rounds import Round
from .surfaces import FREE, Surfaces, planes

# In radians: the most that a broad face or a rod is turned, and a small face.
MOST_TURN = 0.06
MOST_SMALL_TURN = 0.35
# In the model's units: the mean distance by which a surface may move, beyond its own scatter.
SHIFT = 0.005
# In the model's units: how far one end of a round part may move against the other.
END_SHIFT = 0.025
# Radii that differ by less than this share are equal, and so are those at a rod's two ends.
EQUAL = 0.15
EVEN = 0.3


def regular_planes(found: Planes, leeway: float) -> Surfaces:
    """Each plane follows an axis or a larger plane, if it is near to one."""
    normals, levels, ways = found.normals.copy(), np.zeros(len(found.areas)), np.eye(3)
    scatter, done = found.scatter.copy(), list[int]()
    for plane in np.argsort(-found.areas):
        normal, centre = normals[:, plane], found.centres[:, plane]
        allowed = leeway * SHIFT + found.scatter[plane]

        fits = partial(_may_turn, normal, found.spread[plane], allowed, leeway)
        cosines = ways @ normal
        parallel = (way * np.sign(cosine) for way, cosine in zip(ways, cosines, strict=True) if abs(cosine) > 0.9)
        chosen = next(filter(fits, parallel), None)
        if chosen is None:
            squared = normal * (np.abs(normal) > np.abs(normal).min())
            squared /= np.sqrt(squared @ squared)
            chosen = squared if fits(squared) else normal.copy()
            ways = np.vstack([ways, chosen])
        turn = chosen - normal
        scatter[plane] = np.sqrt(scatter[plane] ** 2 + abs(turn @ found.spread[plane] @ turn))
        normals[:, plane], levels[plane] = chosen, chosen @ centre
        gaps = np.where(chosen @ normals[:, done] > 1 - 1e-9, np.abs(levels[done] - levels[plane]), np.inf)
        if gaps.min(initial=np.inf) < allowed:
            levels[plane] = levels[done[gaps.argmin()]]
        done.append(plane)
    return Surfaces(planes(normals, levels), scatter, found.of_vertex)


def _may_turn(normal: Array, spread: Array, allowed: float, leeway: float, wanted: Array) -> bool:
    turn = wanted - normal
    shift, angle = np.sqrt(abs(turn @ spread @ turn)), np.sqrt(turn @ turn)
    return bool((angle < MOST_SMALL_TURN and shift < allowed) or (angle < leeway * MOST_TURN and shift < 3 * allowed))


def regular_rounds(found: list[Round], count: int, leeway: float) -> Surfaces:
    done: list[Round] = []
    of_vertex = np.full(count, FREE)
    for part in sorted(found, key=lambda part: -part.length * part.radius):
        most_turn = min(leeway * max(MOST_TURN / 2, END_SHIFT / part.length), MOST_SMALL_TURN)
        axis = np.where(np.abs(part.axis) < most_turn, 0, part.axis)
        is_even = abs(part.taper) * part.length < leeway * min(EVEN * part.radius, END_SHIFT)
        alike = (
            other.radius for other in done if abs(other.radius - part.radius) < leeway * min(EQUAL * part.radius, SHIFT)
        )
        moved = np.sqrt(dot(axis - part.axis, axis - part.axis)) * part.length / 4
        of_vertex[part.vertices] = len(done)
        done.append(
            replace(
                part,
                axis=axis / np.sqrt(axis @ axis),
                taper=0 if is_even else part.taper,
                radius=next(alike, part.radius),
                scatter=float(np.hypot(part.scatter, moved)),
            )
        )
    quadrics = np.array([part.quadric() for part in done]).reshape(-1, 10).T
    return Surfaces(quadrics, np.array([part.scatter for part in done]), of_vertex)
