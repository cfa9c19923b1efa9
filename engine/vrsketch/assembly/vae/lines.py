"""Statements as the paper's vectors of 63 numbers."""

import numpy as np

from ...geometry.arrays import Array
from ..language.program import Statement

COMMANDS = ("start", "Cuboid", "attach", "reflect", "translate", "squeeze", "end")
START, CUBOID, ATTACH, REFLECT, TRANSLATE, SQUEEZE, END = range(7)
# The cuboids that a line can name: the bounding volume, which is number 0, and ten more.
SLOTS = 11
# The numbers of a line. What follows says which of them hold what.
WIDTH = 63
# The root, and two levels of blocks below it.
LEVELS = 3
# One of `COMMANDS`.
COMMAND = slice(0, 7)
# Up to three cuboids, each as one of `SLOTS`.
INDICES = slice(7, 40)
# Of a declaration.
SIZE = slice(40, 43)
# The two local points of an attach.
POINTS = slice(43, 49)
# Of a reflect or a translate.
AXIS = slice(49, 52)
# A translate's count and share.
ROW = slice(52, 54)
# Of a squeeze.
FACE = slice(54, 60)
# Where on that face.
PLACE = slice(60, 62)
# A declaration's flag.
ALIGNED = 62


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
