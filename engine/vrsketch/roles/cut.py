"""The volume that a Cut stroke takes away."""

import numpy as np
from manifold3d import CrossSection, Manifold

from ..geometry.arrays import Array
from .extrude import prism, ribbon
from .outline import calmed, is_closed, size_of
from .plane import Plane
from .tube import tube

# A groove's width where none is given, in sizes of its stroke.
GROOVE = 0.06


def cutter(
    points: Array, reach: float, thickness: float = 0.0, normal: Array | None = None, calming: float = 1.0
) -> Manifold:
    """A closed stroke cuts along its normal, `thickness` deep in all or else `reach` each way.

    An open stroke cuts a round groove, `thickness` wide. The result is empty if the stroke is a dot.
    """
    if not (size := size_of(points)):
        return Manifold()
    if not is_closed(points):
        path = calmed(points, False, calming)
        return tube(path, np.full(len(path), (thickness or GROOVE * size) / 2))
    plane = Plane.of(points, np.zeros(3)) if normal is None else Plane.facing(points.mean(axis=0), normal)
    return plane.place(prism(CrossSection.non_zero(plane.flat(calmed(points, True, calming))), thickness or 2 * reach))


def slit(points: Array, plane: Plane, reach: float, thickness: float = 0.0, calming: float = 1.0) -> Manifold:
    """What a saw takes along an open stroke, `reach` to each side of its plane."""
    line = plane.flat(calmed(points, False, calming))
    return plane.place(prism(ribbon(line, thickness or GROOVE * size_of(points)), 2 * reach))
