"""Giving one part a new size, so that the rest follows.

A program holds each part by one or two points, and cannot name a copy. So its other sizes are solved for, too: what
touched still touches, what stood on the floor or a mirror plane stays there, nothing tilts, and thin parts stay thin.
"""

import numpy as np

from ...geometry.arrays import Array
from ..boxes import UNIT_CORNERS, Boxes
from ..contacts import TOUCH, find_contacts
from ..jacobian import boxes_of, damped_step, limits_of, nudged_poses, nudges_of
from ..language.interpreter import run
from ..language.program import BOUNDS, Program
from ..parts import DIAGONAL

# With more boxes, solving is too slow for a slider, and only the part's own declaration changes.
MOST_SOLVED_BOXES = 100
# The same for the numbers that may change.
MOST_SOLVED_NUMBERS = 200
# The weight of the size that the user asks for, in the least-squares problem. It outweighs all else.
ASKED = 30.0
# The weight of contacts, feet and angles staying as they are.
HELD = 3.0
# The weight of other sizes staying, which is low as they must give way.
KEPT = 0.02
# The weight of each number staying, which only settles what nothing else does.
PREFERRED = 0.01
# The weight of thicknesses, and of sizes across the dragged one. Else a wider chair gets a lower back.
KEPT_FIRMLY = 0.3
# In a shape of diagonal 2, a size under this is a thickness.
THICKNESS = 0.08
# A size runs across the dragged one if the cosine between them is under this.
SQUARE = 0.35
# In a shape of diagonal 2, a contact of this length is held at both of its ends.
LONG_CONTACT = 0.25
# The most Gauss-Newton steps for one size. A drag usually needs one or two.
ROUNDS = 10
# The Jacobian is the slow part, so it is kept until some number has changed by this much.
STALE_AFTER = 0.08
# Each step tries these in turn, from the boldest to the most careful.
DAMPINGS = (0, 0.3, 10, 300)
# A typed size is reached in steps of this length, as a dragged one is, because one leap can tip parts over.
STRIDE = 0.15
# This bounds the time that a huge typed size takes.
MOST_STRIDES = 8


class Resizer:
    """Keep one for the length of a drag: each size is then reached from the same start, and from the last answer."""

    def __init__(self, program: Program, part: int, axis: int) -> None:
        self.program, self.part, self.axis = program, part, axis
        self.unit = float(np.linalg.norm(program.size)) / DIAGONAL
        self.limits, self.free = limits_of(program), np.flatnonzero(_adjustable(program))
        self.scales = np.where(np.isinf(self.limits[1]), self.unit, 1)
        self.limits[0] = np.minimum(self.limits[0] * self.scales, program.parameters())
        self.limits /= self.scales
        self.start = self.numbers = self.solved_at = np.array(program.parameters()) / self.scales
        self.jacobian: Array | None = None
        self.change, self.usual_error = 0.0, 0.0
        self.boxes = Boxes(self._poses(self.start)[0])
        self.is_solved = len(self.boxes) <= MOST_SOLVED_BOXES and len(self.free) <= MOST_SOLVED_NUMBERS
        if self.is_solved:
            (held, at), heights, count = _contact_points(self.boxes), self.boxes.corners[..., 1], len(self.boxes)
            self.gaps = _point_weights(count, held[:, 0], at[:, 0]) - _point_weights(count, held[:, 1], at[:, 1])
            box, corner = np.nonzero((heights < heights.min() + TOUCH) & (heights == heights.min(axis=1)[:, None]))
            self.soles = _point_weights(count, box, UNIT_CORNERS[corner])
            self.centred = np.abs(self.boxes.centres[:, ::2]) < TOUCH / 2
            is_across = np.abs(self.boxes.frames @ self.boxes.frames[part, axis]) < SQUARE
            is_firm = is_across | (self.boxes.sizes < THICKNESS)
            self.size_weights = np.where(is_firm, KEPT_FIRMLY, KEPT) / (self.boxes.sizes + 0.01)
            self.size_weights[part] = np.where(np.eye(3)[axis], ASKED, HELD)
            self.before = self._measures(self.start)

    def resized(self, size: float) -> Program:
        change = size / self.unit - self.boxes.sizes[self.part, self.axis]
        numbers = self._reach(change) if self.is_solved else self._declare(change)
        decimals = 4 - int(np.log10(self.unit).round().clip(max=0))
        values = numbers * self.scales
        return self.program.with_parameters(
            np.where(abs(numbers - self.start) < 2e-4, self.program.parameters(), values.round(decimals)).tolist()
        )

    def _declare(self, change: float) -> Array:
        cuboid = run(self.program)[self.part]
        owners = [
            (name, s.command, s.names[0])
            for name, block in self.program.blocks.items()
            for s in block
            for _ in s.numbers
        ]
        numbers = self.start.copy()
        numbers[owners.index((cuboid.block, "Cuboid", cuboid.name)) + self.axis] += change
        return np.asarray(numbers.clip(*self.limits))

    def _reach(self, change: float) -> Array:
        strides = 1 + int(min(abs(change - self.change) / STRIDE, MOST_STRIDES - 1))
        for stop in np.linspace(self.change, change, strides + 1)[1:]:
            self.numbers = self._solve(stop)
        self.change = change
        return self.numbers

    def _solve(self, change: float) -> Array:
        wanted = self.before.copy()
        wanted[3 * self.part + self.axis] += ASKED * change
        numbers, errors = self.numbers, self._measures(self.numbers) - wanted
        was_fresh = False
        for _ in range(ROUNDS):
            is_fresh = self.jacobian is None or np.abs(numbers - self.solved_at).max() > STALE_AFTER
            # The Jacobian takes most of the time. A second one is worth it only while the answer is worse than usual.
            if is_fresh and was_fresh and self._has_size(errors) and self._is_usual(errors):
                break
            was_fresh |= is_fresh
            if is_fresh or self.jacobian is None:
                self.jacobian, self.solved_at = self._slopes(numbers), numbers
                self.curvature = self.jacobian.T @ self.jacobian
            found = self._step(numbers, errors, wanted, self.jacobian)
            is_slow = found is None or np.linalg.norm(found[1]) > 0.9 * np.linalg.norm(errors)
            numbers, errors = found or (numbers, errors)
            # With stale slopes, slow progress ends the search only if the error is no more than usual.
            is_settled = is_slow and (is_fresh or self._is_usual(errors))
            if (is_fresh and not found) or (is_settled and self._has_size(errors)):
                break
            if is_slow:
                self.jacobian = None
        self.usual_error = 1.3 * float(np.linalg.norm(errors))
        return numbers

    def _has_size(self, errors: Array) -> bool:
        return bool(abs(errors[3 * self.part + self.axis]) < ASKED * 1e-3)

    def _is_usual(self, errors: Array) -> bool:
        return bool(np.linalg.norm(errors) < self.usual_error + 0.03)

    def _step(self, numbers: Array, errors: Array, wanted: Array, jacobian: Array) -> tuple[Array, Array] | None:
        """Better numbers and their errors. Where the interpreter changes its case, only a damped step finds any."""
        gradient, (least, most) = jacobian.T @ errors, self.limits[:, self.free]
        at_limit = np.where(gradient > 0, numbers[self.free] <= least, numbers[self.free] >= most)
        curvature = self.curvature + np.diag(1e6 * at_limit)
        for damping in DAMPINGS:
            tried = damped_step(numbers, self.free, self.limits, curvature, -gradient, damping)
            if np.linalg.norm(found := self._measures(tried) - wanted) < np.linalg.norm(errors):
                return tried, found
        return None

    def _standing(self, poses: Array, numbers: Array) -> Array:
        """At a diagonal of about 2, with the floor of the bounding volume at zero. Both have a row for each variant."""
        poses = poses / self.unit
        poses[:, :, 0, 1] += numbers[:, 1:2] / 2
        return poses

    def _poses(self, numbers: Array) -> Array:
        return self._standing(boxes_of(self.program, numbers * self.scales).poses[None], numbers[None])

    def _measures(self, numbers: Array) -> Array:
        return self._measures_of(self._poses(numbers), numbers[None])[0]

    def _slopes(self, numbers: Array) -> Array:
        nudges = nudges_of(numbers, self.free, self.limits[1])
        variants = np.tile(numbers, (1 + len(nudges), 1))
        variants[1 + np.arange(len(nudges)), self.free] += nudges
        program = self.program.with_parameters((numbers * self.scales).tolist())
        poses = nudged_poses(program, self.free, nudges * self.scales[self.free])
        measures = self._measures_of(self._standing(poses, variants), variants)
        return np.asarray((measures[1:] - measures[0]).T / nudges)

    def _measures_of(self, poses: Array, numbers: Array) -> Array:
        """All that should stay as it was, weighted, with a row for each variant. The sizes come first."""
        centres, edges = poses[:, :, 0], poses[:, :, 1:]
        sizes, reaches = np.sqrt(np.einsum("vbij,vbij->vbi", edges, edges)), np.abs(edges).sum(axis=2) / 2
        low, high = (centres - reaches).min(axis=1), (centres + reaches).max(axis=1)
        firm = (
            self.gaps @ poses.reshape(len(poses), -1, 3),
            poses[..., 1].reshape(len(poses), -1) @ self.soles.T,
            centres[..., ::2][:, self.centred],
            edges / sizes[..., None].clip(1e-30) * 0.3,
            (high - low - numbers[:, :3]) * 0.3,
            (low + high)[:, ::2] / 2 * 0.1,
        )
        parts = (sizes * self.size_weights, *(HELD * part for part in firm), PREFERRED * numbers[:, self.free])
        return np.hstack([part.reshape(len(poses), -1) for part in parts])


def _point_weights(count: int, boxes: Array, local: Array) -> Array:
    """The matrix that gives a local point of each of these boxes from the rows of all `count` poses."""
    weights = np.zeros((len(boxes), count, 4))
    weights[np.arange(len(boxes)), boxes] = np.c_[np.ones(len(boxes)), local - 0.5]
    return weights.reshape(len(boxes), 4 * count)


def _adjustable(program: Program) -> list[bool]:
    """Sizes, and places within a bounding volume. Where two cuboids meet, and what is at a floor or ceiling, stays."""
    free = []
    for statement in program.statements():
        if statement.command == "attach":
            in_open = statement.names[1] == BOUNDS
            free += [False] * 3 + [in_open, in_open and statement.numbers[4] not in (0, 1), in_open]
        else:
            free += [True] * len(statement.numbers)
    return free


def _contact_points(boxes: Boxes) -> tuple[Array, Array]:
    """Pairs of boxes, (k, 2), and a point of contact in each one's own coordinates, (k, 2, 3)."""
    pairs, points = [], []
    for (first, second), region in find_contacts(boxes).items():
        if first < second:
            offsets = boxes[first].offsets(region)[0]
            low, high = offsets.min(axis=0), offsets.max(axis=0)
            reaches = np.diag(high - low - TOUCH)[high - low > LONG_CONTACT] / 2
            places = (low + high) / 2 + np.concatenate([np.zeros((1, 3)), reaches, -reaches])
            points += list(boxes.centres[first] + places @ boxes.frames[first])
            pairs += [(first, second)] * len(places)
    held = np.array(pairs, dtype=int).reshape(-1, 2)
    local = boxes[held.ravel()].local(np.reshape(points, (-1, 1, 3)).repeat(2, axis=0))
    return held, local.reshape(-1, 2, 3).clip(0, 1)
