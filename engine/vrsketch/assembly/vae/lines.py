"""Statements as the paper's vectors of 63 numbers."""

import numpy as np

from ...geometry.arrays import Array
from ..language.program import Statement

COMMANDS = ("start", "Cuboid", "attach", "reflect", "translate", "squeeze", "end")
START, CUBOID, ATTACH, REFLECT, TRANSLATE, SQUEEZE, END = range(7)
# A block's cuboids are numbered from its bounding volume.
SLOTS, WIDTH, LEVELS = 11, 63, 3
COMMAND, INDICES, SIZE, POINTS = slice(0, 7), slice(7, 40), slice(40, 43), slice(43, 49)
AXIS, ROW, FACE, PLACE, ALIGNED = slice(49, 52), slice(52, 54), slice(54, 60), slice(60, 62), 62


def marker(command: int) -> Array:
    return np.eye(WIDTH, dtype=np.float32)[command]


def vector_of(statement: Statement, names: list[str]) -> Array:
    """`names` are the block's cuboids in the order of their declaration."""
    command = COMMANDS.index(statement.command)
    line = marker(command)
    if command == CUBOID:
        line[SIZE], line[ALIGNED] = statement.numbers, statement.choice
        return line
    for position, name in enumerate(statement.names):
        line[INDICES.start + SLOTS * position + names.index(name)] = 1
    if command == ATTACH:
        line[POINTS] = statement.numbers
    elif command == SQUEEZE:
        line[FACE.start + statement.choice], line[PLACE] = 1, statement.numbers
    else:
        line[AXIS.start + statement.choice] = 1
        line[ROW] = (statement.copies, *statement.numbers) if command == TRANSLATE else 0
    return line
