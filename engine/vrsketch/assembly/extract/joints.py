"""The statements that could put one box in its place."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from ...geometry.arrays import Array
from ..boxes import FACE_CENTRES, UNIT_CORNERS, Boxes
from ..contacts import TOUCH
from ..language.program import BOUNDS, Statement

# In a shape of diagonal 2, more would only make the program harder to read.
DECIMALS = 3
# Each way to place a box has a cost, which is added to its error. A squeeze follows edits best, and is free.
SQUEEZE = 0.0
# Two attaches follow edits nearly as well.
BOTH_ENDS = 0.004
# A box that is held at one end moves with its neighbour, but does not stretch.
ONE_END = 0.01
# A box that is attached to a point in the air follows no neighbour.
IN_THE_OPEN = 0.03


@dataclass(frozen=True)
class Joint:
    """A local point of the box that moves, and the cuboid that it meets there. `face` is set at a face's centre."""

    local: Array
    target: str
    target_local: Array
    face: int | None = None

    def attach(self, mover: str) -> Statement:
        return Statement("attach", (mover, self.target), rounded(np.r_[self.local, self.target_local]))


def rounded(numbers: Array) -> tuple[float, ...]:
    return tuple((numbers.round(DECIMALS) + 0.0).tolist())


def joint_at(box: Boxes, local: Array, name: str, target: Boxes, face: int | None = None) -> Joint:
    return Joint(local, name, target.local(box.points(local[None])[0])[0, 0].clip(0, 1), face)


def joints_with(box: Boxes, name: str, target: Boxes, region: Array) -> list[Joint]:
    """The centre of a face that is in the region of contact, or else the middle of that region."""
    shared = box.local(region)[0]
    low, high = shared.min(axis=0), shared.max(axis=0)
    in_region = ((low <= FACE_CENTRES) & (high >= FACE_CENTRES)).all(axis=1)
    faces = np.flatnonzero(in_region & (target.distances(box.points(FACE_CENTRES)[0])[0] < TOUCH))
    if len(faces):
        return [joint_at(box, FACE_CENTRES[face], name, target, face) for face in faces[:2].tolist()]
    nearest = target.points(target.local(box.points(((low + high) / 2)[None])[0]).clip(0, 1))[0]
    return [joint_at(box, box.local(nearest)[0, 0].clip(0, 1), name, target)]


def joints_with_bounds(box: Boxes, bounds: Boxes) -> list[Joint]:
    """As in the authors' programs, only the floor and the ceiling hold anything."""
    joints = []
    for side in (0, 1):
        level = bounds.bounds[side, 1]
        if abs(box.bounds[side, 1] - level) < TOUCH:
            heights = np.abs(box.points(FACE_CENTRES)[0, :, 1] - level)
            face = int(heights.argmin())
            local = FACE_CENTRES[face]
            if heights[face] > 0.1 * bounds.sizes[0, 1]:
                local = UNIT_CORNERS[np.abs(box.corners[0, :, 1] - level) < TOUCH].mean(axis=0)
            joints.append(joint_at(box, local, BOUNDS, bounds, face if (local == FACE_CENTRES[face]).all() else None))
    return joints


def ways_to_place(
    name: str, box: Boxes, joints: list[Joint], bounds: Boxes, may_stretch: bool
) -> Iterator[tuple[float, list[Statement]]]:
    """Each way's cost, and its statements with the declaration first."""
    is_aligned = bool(box.is_aligned[0])

    def declare(aligned: bool) -> Statement:
        return Statement("Cuboid", (name,), rounded(box.sizes[0]), aligned)

    for joint in joints:
        yield (
            ONE_END + (joint.target == BOUNDS) * (1e-3 + TOUCH * joint.target_local[1]),
            [declare(True), joint.attach(name)],
        )
    for first, second in combinations(joints if may_stretch else [], 2):
        is_across = first.face is not None and second.face == first.face ^ 1
        if first.face is not None and is_across:
            place = np.delete((first.target_local + second.target_local) / 2, first.face // 2)
            yield (
                SQUEEZE,
                [declare(False), Statement("squeeze", (name, first.target, second.target), rounded(place), first.face)],
            )
        if is_across or not is_aligned:
            yield from _turned(declare(False), box, first, second, bounds, BOTH_ENDS)
    for first in [] if is_aligned else joints:
        # The shortest turn is the whole turn if the two points lie across its axis, and mostly the longest axis does.
        for axis in range(3):
            far = np.where(np.eye(3)[axis], first.local < 0.5, first.local)
            cost = IN_THE_OPEN - 1e-3 * box.sizes[0, axis]
            yield from _turned(declare(False), box, first, joint_at(box, far, BOUNDS, bounds), bounds, cost)


def _turned(
    declaration: Statement, box: Boxes, first: Joint, second: Joint, bounds: Boxes, cost: float
) -> Iterator[tuple[float, list[Statement]]]:
    """Two attaches, and the same with a third that rolls the box about the line through them."""
    name = declaration.names[0]
    statements = [declaration, first.attach(name), second.attach(name)]
    yield cost, statements
    if not box.is_aligned[0]:
        start, end = box.points(np.stack([first.local, second.local]))[0]
        corner = np.linalg.norm(np.cross(box.corners[0] - start, end - start), axis=1).argmax()
        yield cost + IN_THE_OPEN, [*statements, joint_at(box, UNIT_CORNERS[corner], BOUNDS, bounds).attach(name)]
