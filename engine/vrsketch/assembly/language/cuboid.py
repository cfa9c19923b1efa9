"""A cuboid while its program runs."""

from __future__ import annotations

from dataclasses import dataclass, field
from itertools import product
from typing import Any

from .vectors import Vector, add, dot, rotate, subtract, with_component

UNIT_AXES = ((1.0, 0.0, 0.0), (0.0, 1.0, 0.0), (0.0, 0.0, 1.0))
CORNERS: list[Any] = list(product((1.0, 0.0), repeat=3))


@dataclass(eq=False, slots=True)
class Cuboid:
    """Local points run from 0 to 1 on each axis.

    `name` is the declaration that it is or copies, in `block`, and `mirror` the axis of the reflect that made it.
    `pins` are the local points and positions of every attach that it took part in, and `moves` those that moved it.
    """

    name: str
    size: Vector
    aligned: bool
    centre: Vector = (0.0, 0.0, 0.0)
    frame: tuple[Vector, ...] = UNIT_AXES
    mirror: int | None = None
    block: str = ""
    pins: list[tuple[Vector, Vector]] = field(default_factory=list)
    moves: list[tuple[Vector, Cuboid]] = field(default_factory=list)

    def orient(self, vector: Vector) -> Vector:
        (x, y, z), (a, b, c) = vector, self.frame
        return x * a[0] + y * b[0] + z * c[0], x * a[1] + y * b[1] + z * c[1], x * a[2] + y * b[2] + z * c[2]

    def point(self, local: Vector) -> Vector:
        (x, y, z), size = local, self.size
        return add(self.centre, self.orient(((x - 0.5) * size[0], (y - 0.5) * size[1], (z - 0.5) * size[2])))

    def local(self, point: Vector) -> Vector:
        offset = subtract(point, self.centre)
        x, y, z = (dot(offset, e) / (dot(e, e) * size) + 0.5 for e, size in zip(self.frame, self.size, strict=True))
        return x, y, z

    def corners(self) -> list[Vector]:
        """In the order +++, ++-, +-+, and so on."""
        return [self.point(corner) for corner in CORNERS]

    def anchor(self, local: Vector, at: Vector) -> None:
        self.centre = add(self.centre, subtract(at, self.point(local)))

    def grow(self, axis: int, amount: Any) -> None:
        self.size = with_component(self.size, axis, self.size[axis] + amount)

    def turn(self, axis: Vector, cos: Any, sin: Any) -> None:
        self.frame = tuple(rotate(column, axis, cos, sin) for column in self.frame)
