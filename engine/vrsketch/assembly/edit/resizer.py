"""Giving one part a new size, so that the rest follows.

A program holds each part by one or two points, and cannot name a copy. So its other sizes are solved for, too: what
touched still touches, what stood on the floor or a mirror plane stays there, nothing tilts, and thin parts stay thin.
"""

from functools import lru_cache

import numpy as np

from ...geometry.arrays import Array
from ..boxes import Boxes
from ..contacts import TOUCH, find_contacts
from ..jacobian import boxes_of, damped_step, limits_of, slopes
from ..language.interpreter import run, run_block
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
        # A slope changes one number, so all blocks but one give what they gave before.
        self.runner = lru_cache(2 * len(program.blocks))(run_block)
        self.unit = float(np.linalg.norm(program.size)) / DIAGONAL
        self.limits, self.free = limits_of(program), np.flatnonzero(_adjustable(program))
        self.scales = np.where(np.isinf(self.limits[1]), self.unit, 1)
        self.limits[0] = np.minimum(self.limits[0] * self.scales, program.parameters())
        self.limits /= self.scales
        self.start = self.numbers = self.solved_at = np.array(program.parameters()) / self.scales
        self.jacobian: Array | None = None
        self.change, self.usual_error = 0.0, 0.0
        self.boxes = self._standing(self.start)
        self.is_solved = len(self.boxes) <= MOST_SOLVED_BOXES and len(self.free) <= MOST_SOLVED_NUMBERS
        if self.is_solved:
            self.held, self.held_at = _contact_points(self.boxes)
            self.soles = self.boxes.corners[..., 1] < self.boxes.bounds[0, 1] + TOUCH
            self.soles &= self.boxes.corners[..., 1] == self.boxes.corners[..., 1].min(axis=1, keepdims=True)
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
        for _ in range(ROUNDS):
            is_fresh = self.jacobian is None or np.abs(numbers - self.solved_at).max() > STALE_AFTER
            if is_fresh or self.jacobian is None:
                self.jacobian, self.solved_at = slopes(self._measures, numbers, self.free, self.limits[1]), numbers
            found = self._step(numbers, errors, wanted, self.jacobian)
            is_slow = found is None or np.linalg.norm(found[1]) > 0.9 * np.linalg.norm(errors)
            numbers, errors = found or (numbers, errors)
            # With stale slopes, slow progress ends the search only if the error is no more than usual.
            is_settled = is_slow and (is_fresh or np.linalg.norm(errors) < self.usual_error + 0.03)
            if (is_fresh and not found) or (is_settled and abs(errors[3 * self.part + self.axis]) < ASKED * 1e-3):
                break
            if is_slow:
                self.jacobian = None
        self.usual_error = 1.3 * float(np.linalg.norm(errors))
        return numbers

    def _step(self, numbers: Array, errors: Array, wanted: Array, jacobian: Array) -> tuple[Array, Array] | None:
        """Better numbers and their errors. Where the interpreter changes its case, only a damped step finds any."""
        gradient, (least, most) = jacobian.T @ errors, self.limits[:, self.free]
        at_limit = np.where(gradient > 0, numbers[self.free] <= least, numbers[self.free] >= most)
        curvature = jacobian.T @ jacobian + np.diag(1e6 * at_limit)
        for damping in DAMPINGS:
            tried = damped_step(numbers, self.free, self.limits, curvature, -gradient, damping)
            if np.linalg.norm(found := self._measures(tried) - wanted) < np.linalg.norm(errors):
                return tried, found
        return None

    def _standing(self, numbers: Array) -> Boxes:
        """At a diagonal of about 2, with the floor of the bounding volume at zero."""
        boxes = boxes_of(self.program, numbers * self.scales, self.runner)
        return boxes.transformed(np.eye(3) / self.unit, np.array([0, numbers[1] / 2, 0]))

    def _measures(self, numbers: Array) -> Array:
        """All that should stay as it was, weighted. The sizes come first."""
        boxes = self._standing(numbers)
        ends = boxes[self.held.ravel()].points(self.held_at.reshape(-1, 1, 3)).reshape(-1, 2, 3)
        firm = (
            ends[:, 0] - ends[:, 1],
            boxes.corners[..., 1][self.soles],
            boxes.centres[:, ::2][self.centred],
            boxes.frames * 0.3,
            (np.ptp(boxes.bounds, axis=0) - numbers[:3]) * 0.3,
            boxes.bounds.mean(axis=0)[::2] * 0.1,
        )
        loose = PREFERRED * numbers[self.free]
        return np.concatenate(
            [(boxes.sizes * self.size_weights).ravel(), *(HELD * part.ravel() for part in firm), loose]
        )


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
