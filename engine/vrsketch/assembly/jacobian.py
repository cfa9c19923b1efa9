"""What fitting and editing share: a program's boxes as a function of its numbers, and that function's slopes."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from ..geometry.arrays import Array
from .boxes import Boxes, cuboid_table
from .language.interpreter import run, run_block
from .language.program import Program

# Larger than the differences that the interpreter ignores.
NUDGE = 1e-3
# No size is fitted below this, as the interpreter divides by sizes.
LEAST_SIZE = 0.002


def boxes_of(program: Program, numbers: Array | None = None) -> Boxes:
    return Boxes.of_cuboids(run(program if numbers is None else program.with_parameters(numbers.tolist())))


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


def nudges_of(numbers: Array, free: Array, most: Array) -> Array:
    """How far to move each free number to find its slope: down where up would pass its limit."""
    return np.where(numbers[free] + NUDGE <= most[free], NUDGE, -NUDGE)


def slopes(function: Callable[[Array], Array], numbers: Array, free: Array, most: Array) -> Array:
    """The Jacobian, with a last axis for the free numbers. On programs, this is many times quicker than autograd."""
    before, columns = function(numbers), []
    for index, nudge in zip(free, nudges_of(numbers, free, most), strict=True):
        nudged = numbers.copy()
        nudged[index] += nudge
        columns.append((function(nudged) - before) / nudge)
    return np.stack(columns, axis=-1)


def nudged_poses(program: Program, free: Array, nudges: Array) -> Array:
    """(1 + k, n, 4, 3): the poses of the program's boxes, and then those with each free number nudged in turn.

    Only the block that has the number is run again. Blocks are then placed for all variants at once, as the
    interpreter's arithmetic works on arrays too.
    """
    blocks = list(program.blocks.values())
    made = [run_block(block) for block in blocks]
    tables = [np.tile(cuboid_table(cuboids), (1 + len(free), 1, 1, 1)) for cuboids in made]
    places = [
        (number, line, at)
        for number, block in enumerate(blocks)
        for line, s in enumerate(block)
        for at in range(len(s.numbers))
    ]
    for variant, (index, nudge) in enumerate(zip(free.tolist(), nudges.tolist(), strict=True), 1):
        number, line, at = places[index]
        block, numbers = list(blocks[number]), list(blocks[number][line].numbers)
        numbers[at] += nudge
        block[line] = replace(block[line], numbers=tuple(numbers))
        tables[number][variant] = cuboid_table(run_block(tuple(block)))
    results = {
        id(block): [
            replace(cuboid, centre=tuple(rows[0]), size=tuple(rows[1]), frame=tuple(map(tuple, rows[2:])))
            for cuboid, rows in zip(cuboids, np.ascontiguousarray(np.moveaxis(table, 0, -1)), strict=True)
        ]
        for block, cuboids, table in zip(blocks, made, tables, strict=True)
    }
    table = np.moveaxis(cuboid_table(run(program, lambda block: results[id(block)])), -1, 0)
    return np.concatenate([table[:, :, :1], table[:, :, 2:] * table[:, :, 1, :, None]], axis=2)
