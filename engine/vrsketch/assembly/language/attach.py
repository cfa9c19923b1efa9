"""What `attach` does, with the tolerances and accidents of the authors' interpreter, on which their programs rely."""

from typing import Any

import numpy as np

from .cuboid import UNIT_AXES, Cuboid
from .vectors import Vector, add, clamp, cross, detach, direction, dot, length, rotate, scale, subtract

# The authors' guard against dividing by zero, which shows in their results.
EPSILON = 1e-8
# Ten points an axis, with x changing fastest.
_LATTICE = tuple(np.indices((10, 10, 10)).reshape(3, -1)[::-1] / 9)


def attach(mover: Cuboid, target: Cuboid, local: Vector, target_local: Vector) -> None:
    goal = target.point(target_local)
    if not mover.pins:
        mover.anchor(local, goal)
    elif mover.aligned:
        _grow_until_touching(mover, target)
    elif len(mover.pins) == 1:
        _resize_and_turn(mover, local, goal)
    else:
        _swing(mover, local, goal)
        _stretch(mover, local, goal)
    target.pins.append((target_local, goal))
    mover.pins.append((local, goal))
    mover.moves.append((local, target))


def _resize_and_turn(mover: Cuboid, local: Vector, goal: Vector) -> None:
    pin, pivot = mover.pins[0]
    arm, wanted, span = subtract(mover.point(local), pivot), subtract(goal, pivot), subtract(local, pin)
    if length(subtract(arm, wanted)) < 1e-4 or length(wanted) < 1e-6:
        return

    def growth(along: Vector) -> Any:
        """How much to grow along a direction for the arm to be as long as wanted, if any amount will do."""
        discriminant = dot(arm, along) ** 2 - dot(along, along) * (dot(arm, arm) - dot(wanted, wanted))
        return (discriminant**0.5 - dot(arm, along)) / (dot(along, along) + EPSILON / 2) if discriminant > 0 else None

    best: tuple[int, Any] | None = None
    for axis in (1, 2, 0):
        off_centre = abs(local[axis] - 0.5) + abs(pin[axis] - 0.5) >= 1e-4
        amount = growth(scale(mover.frame[axis], span[axis])) if off_centre else None
        if amount is not None and (best is None or abs(amount) < abs(best[1]) - 1e-9):
            best = axis, amount
    if best:
        mover.grow(*best)
    elif (amount := growth(mover.orient(span))) is not None:
        mover.size = add(mover.size, (amount, amount, amount))

    mover.anchor(pin, pivot)
    arm = subtract(mover.point(local), pivot)
    if length(arm) == 0 or length(subtract(arm, wanted)) < 1e-4:
        return
    arm, wanted = direction(arm), direction(wanted)
    normal = cross(arm, wanted)
    if length(normal) > 0:
        mover.turn(direction(normal), dot(arm, wanted), length(normal))
    elif dot(arm, wanted) < 0:
        # For an arm along an axis this is the arm itself, so it does not come round.
        mover.turn(rotate(arm, next(UNIT_AXES[axis] for axis in range(3) if arm[axis] != 0), 0.0, 1.0), -1.0, 0.0)
    mover.anchor(pin, pivot)


def _swing(mover: Cuboid, local: Vector, goal: Vector) -> None:
    """Turn about the line through the pins, if they are on one."""
    pin, pivot = mover.pins[0]
    line = subtract(pivot, mover.pins[1][1])
    if any(length(cross(subtract(at, pivot), line)) > 0.01 for _, at in mover.pins[2:]):
        return
    hinge = scale(line, 1 / (length(line) + EPSILON))
    arm, wanted = (subtract(point, pivot) for point in (mover.point(local), goal))
    arm, wanted = (subtract(offset, scale(hinge, dot(offset, hinge))) for offset in (arm, wanted))
    arm = scale(arm, (2 * length(arm) * length(wanted) + EPSILON) / (2 * dot(arm, arm) + EPSILON))
    if length(arm) == 0 or length(wanted) == 0 or length(subtract(arm, wanted)) < 0.01:
        return
    arm, wanted = direction(arm), direction(wanted)
    cos, sin = dot(arm, wanted), length(cross(arm, wanted))
    mover.turn(hinge, cos, sin if length(subtract(rotate(arm, hinge, cos, sin), wanted)) <= 0.01 else -sin)
    mover.anchor(pin, pivot)


def _stretch(mover: Cuboid, local: Vector, goal: Vector) -> None:
    """Grow along an axis on which all pins agree, if the goal lies about that way."""
    pin, pivot = mover.pins[0]
    rest = subtract(goal, mover.point(local))
    if length(rest) < 0.01:
        return
    for axis, column in enumerate(mover.frame):
        along = dot(rest, direction(column))
        outward = along if local[axis] > 0.5 else -along if local[axis] < 0.5 else 0
        if outward > 0.9 * length(rest) and all(abs(other[axis] - pin[axis]) <= 0.01 for other, _ in mover.pins):
            mover.grow(axis, outward / (abs(local[axis] - pin[axis]) * length(column) + EPSILON))
            mover.anchor(pin, pivot)
            return


def _grow_until_touching(mover: Cuboid, target: Cuboid) -> None:
    a, b = (Cuboid("", detach(c.size), True, detach(c.centre), tuple(map(detach, c.frame))) for c in (mover, target))
    for one, other in ((a, b), (b, a)):
        if any(all(0 <= value <= 1 for value in other.local(corner)) for corner in one.corners()):
            return
    # The closest pair of lattice points. Rounding finds, for each of the mover's, the nearest of the target's.
    ours: Any = a.point(_LATTICE)
    x, y, z = np.ceil(np.clip(b.local(ours), 0, 1) * 9 - 0.5 - 1e-9) / 9
    gaps = np.subtract(b.point((x, y, z)), ours)
    distances = np.linalg.norm(gaps, axis=0)
    closest = int(np.argmax(distances <= distances.min() + 1e-12))
    if distances[closest] < 0.05 * max(*a.size, *b.size):
        return
    near = clamp(mover.local(detach(tuple(axis[closest] for axis in ours))))
    far = subtract((1.0, 1.0, 1.0), near)
    fixed = mover.point(far)
    for axis in range(3):
        mover.grow(axis, max(0.0, float(gaps[axis, closest]) / (2 * near[axis] - 1)))
    mover.anchor(far, fixed)
