"""Three-vectors as tuples, using only arithmetic, so that floats and differentiable scalars both work."""

from typing import Any

Vector = tuple[Any, Any, Any]


def add(a: Vector, b: Vector) -> Vector:
    return a[0] + b[0], a[1] + b[1], a[2] + b[2]


def subtract(a: Vector, b: Vector) -> Vector:
    return a[0] - b[0], a[1] - b[1], a[2] - b[2]


def scale(a: Vector, factor: Any) -> Vector:
    return a[0] * factor, a[1] * factor, a[2] * factor


def multiply(a: Vector, b: Vector) -> Vector:
    return a[0] * b[0], a[1] * b[1], a[2] * b[2]


def dot(a: Vector, b: Vector) -> Any:
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]


def cross(a: Vector, b: Vector) -> Vector:
    return a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]


def length(a: Vector) -> Any:
    """At zero the square root has no gradient, so it is left out."""
    squared = dot(a, a)
    return squared**0.5 if squared > 0 else squared


def direction(a: Vector) -> Vector:
    return scale(a, 1 / length(a))


def with_component(a: Vector, axis: int, value: Any) -> Vector:
    return (value if axis == 0 else a[0]), (value if axis == 1 else a[1]), (value if axis == 2 else a[2])


def clamp(a: Vector) -> Vector:
    return min(max(a[0], 0.0), 1.0), min(max(a[1], 0.0), 1.0), min(max(a[2], 0.0), 1.0)


def rotate(a: Vector, axis: Vector, cos: Any, sin: Any) -> Vector:
    (x, y, z), along = cross(axis, a), (1 - cos) * dot(axis, a)
    return (
        a[0] * cos + x * sin + axis[0] * along,
        a[1] * cos + y * sin + axis[1] * along,
        a[2] * cos + z * sin + axis[2] * along,
    )


def detach(a: Vector) -> Vector:
    x, y, z = (value.item() if hasattr(value, "item") else value for value in a)
    return x, y, z
