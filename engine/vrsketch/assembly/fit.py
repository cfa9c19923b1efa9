"""Fitting boxes to points, by pairing nearest points and taking Gauss-Newton steps."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.spatial import KDTree

from ..errors import VRSketchError
from ..geometry.arrays import Array, unit
from .boxes import Boxes
from .jacobian import boxes_of, damped_step, limits_of, slopes
from .language.program import Program
from .parts import DIAGONAL, Parts, placement_around, to_program

# Points of each side that are paired in a step. Thin legs still get dozens.
SAMPLES = 3000
# In a shape of diagonal 2. Pairs much further apart than this pull less and less.
NEAR = 0.025
# A step runs the program once for each number, so more would take minutes.
MAX_NUMBERS = 1000


def fit_parts(program: Program, points: Array) -> Parts:
    """Fit a program of any size to points with Z up."""
    placement = placement_around(points)
    is_size = np.isinf(limits_of(program)[1])
    numbers = np.where(is_size, DIAGONAL / np.linalg.norm(program.size), 1) * program.parameters()
    return Parts.of(fit_program(program.with_parameters(numbers.tolist()), to_program(points, placement)), placement)


def fit_program(program: Program, points: Array, rounds: int = 20) -> Program:
    """The same statements, with the numbers that bring the cuboids nearest to the points."""
    numbers = np.array(program.parameters(), dtype=np.float64)
    if len(numbers) > MAX_NUMBERS:
        raise VRSketchError(f"the program has {len(numbers):,} numbers, and at most {MAX_NUMBERS:,} can be fitted")
    if not len(boxes_of(program)):
        raise VRSketchError("the program makes no cuboids")
    limits = np.where(_faces_that_meet(program), numbers, limits_of(program))
    # A wide reach first draws far parts in, and a narrow one then ignores what no part can match.
    for reach, count in ((4 * NEAR, rounds // 2), (NEAR, rounds - rounds // 2)):
        numbers = fit(lambda tried: boxes_of(program, tried), numbers, limits, points, count, reach)
    return program.with_parameters((numbers.round(4) + 0.0).tolist())


def _faces_that_meet(program: Program) -> list[bool]:
    """The coordinates that put a face on a face. Left free, they would let parts sink into each other unseen."""
    fixed = []
    for statement in program.statements():
        at_face = [number in (0, 1) and statement.command == "attach" for number in statement.numbers]
        fixed += [here and at_face[index - 3] for index, here in enumerate(at_face)]
    return fixed


def fit(
    make: Callable[[Array], Boxes], numbers: Array, limits: Array, points: Array, rounds: int, reach: float = NEAR
) -> Array:
    """The numbers within `limits` for which `make` gives the boxes nearest to the points, which are in random order."""
    tree, free = KDTree(points, balanced_tree=False), np.flatnonzero(limits[1] > limits[0])
    pairs, damping = _Pairs.of(make(numbers), tree, reach), 5e-4
    for _ in range(rounds):
        jacobian = slopes(lambda tried: make(tried).poses.ravel(), numbers, free, limits[1]).reshape(-1, 12, len(free))
        curvature, gradient = pairs.normal_equations(len(jacobian))
        curvature = jacobian.reshape(-1, len(free)).T @ (curvature @ jacobian).reshape(-1, len(free))
        gradient = np.einsum("bip,bi->p", jacobian, gradient)
        for _ in range(4):
            tried = damped_step(numbers, free, limits, curvature, gradient, damping)
            if (found := _Pairs.of(make(tried), tree, reach)).cost < pairs.cost:
                numbers, pairs, damping = tried, found, max(damping / 3, 3e-5)
                break
            damping *= 5
        else:
            break
    return numbers


@dataclass(frozen=True)
class _Pairs:
    """Points of boxes, and the gap from each to its partner among the target's points."""

    box: Array
    local: Array
    direction: Array
    gap: Array
    weight: Array
    cost: float

    @classmethod
    def of(cls, boxes: Boxes, tree: KDTree, reach: float) -> "_Pairs":
        sides = _from_target(boxes, tree.data[:SAMPLES]), _from_boxes(boxes, tree)
        box, local, axis, goal = map(np.concatenate, zip(*sides, strict=True))
        offset = goal - boxes[box].points(local[:, None])[:, 0]
        apart = np.linalg.norm(offset, axis=1)
        # Near the target, a face may slide: its samples and the target's never coincide.
        direction = np.where(apart[:, None] > NEAR, unit(offset), boxes.frames[box, axis])
        share = np.concatenate([np.full(len(side[0]), 1 / max(len(side[0]), 1)) for side in sides])
        spread = 1 + (apart / reach) ** 2
        return cls(box, local, direction, (offset * direction).sum(1), share / spread, share @ np.log(spread))

    def normal_equations(self, count: int) -> tuple[Array, Array]:
        """For each box's twelve numbers: (n, 12, 12) and (n, 12)."""
        rows = (np.c_[np.ones(len(self.box)), self.local - 0.5][:, :, None] * self.direction[:, None]).reshape(-1, 12)
        weighted, masks = rows * self.weight[:, None], [self.box == box for box in range(count)]
        return (
            np.array([weighted[mask].T @ rows[mask] for mask in masks]),
            np.array([weighted[mask].T @ self.gap[mask] for mask in masks]),
        )


def _from_target(boxes: Boxes, points: Array) -> tuple[Array, Array, Array, Array]:
    box = np.abs(boxes.distances(points)).argmin(axis=0)
    nearest, row = boxes[box], np.arange(len(box))
    local = nearest.local(points[:, None])[:, 0]
    axis = ((np.abs(local - 0.5) - 0.5) * nearest.sizes).argmax(axis=1)
    local[row, axis] = local[row, axis] > 0.5
    return box, local.clip(0, 1), axis, points


def _from_boxes(boxes: Boxes, tree: KDTree) -> tuple[Array, Array, Array, Array]:
    """Faces that lie against another box cannot be seen, so nothing in the target need be near them."""
    box, local, axis = boxes.sample_faces(SAMPLES, np.random.default_rng(0))
    points = boxes[box].points(local[:, None])[:, 0]
    outward = boxes.frames[box, axis] * (2 * local[np.arange(SAMPLES), axis, None] - 1)
    seen = boxes.distances(points + 0.004 * outward).min(axis=0) > 0
    return box[seen], local[seen], axis[seen], tree.data[tree.query(points[seen], eps=0.2)[1]]
