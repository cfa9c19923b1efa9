"""What fitting and editing share: a program's boxes as a function of its numbers, and that function's slopes."""

from collections.abc import Callable

import numpy as np

from ..geometry.arrays import Array
from .boxes import Boxes
from .language.interpreter import BlockRunner, run
from .language.program import Program

# Larger than the differences that the interpreter ignores.
NUDGE = 1e-3
# No size is fitted below this, as the interpreter divides by sizes.
LEAST_SIZE = 0.002


def boxes_of(program: Program, numbers: Array | None = None, runner: BlockRunner | None = None) -> Boxes:
    return Boxes.of_cuboids(run(program if numbers is None else program.with_parameters(numbers.tolist()), runner))


def limits_of(program: Program) -> Array:
    """(2, n): the least and the most of each number. A coordinate that is already outside 0 to 1 may stay there."""
    numbers = np.array(program.parameters())
    is_size = np.array([s.command == "Cuboid" for s in program.statements() for _ in s.numbers])
    return np.stack([np.minimum(is_size * LEAST_SIZE, numbers), np.where(is_size, np.inf, np.maximum(numbers, 1))])


def damped_step(numbers: Array, free: Array, limits: Array, curvature: Array, descent: Array, damping: float) -> Array:
    """The numbers after one Levenberg-Marquardt step of the free ones, held within their limits."""
    moved = numbers.copy()
    moved[free] += np.linalg.solve(curvature + damping * np.eye(len(free)), descent)
    return np.asarray(moved.clip(*limits))


def slopes(function: Callable[[Array], Array], numbers: Array, free: Array, most: Array) -> Array:
    """The Jacobian, with a last axis for the free numbers. On programs, this is many times quicker than autograd."""
    before, columns = function(numbers), []
    for index in free:
        nudged = numbers.copy()
        nudge = NUDGE if numbers[index] + NUDGE <= most[index] else -NUDGE
        nudged[index] += nudge
        columns.append((function(nudged) - before) / nudge)
    return np.stack(columns, axis=-1)
