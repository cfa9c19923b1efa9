"""Bars, boards and blocks on a random grid. They are no known furniture, so only the strokes can say what is there."""

import numpy as np

from .dice import Dice
from .kit import Parts, box, mirrored

# How many of the three axes a member spans, and how often.
BAR, BOARD, BLOCK = 1, 2, 3
MIXES = ((6, 1, 0), (3, 2, 0.3), (1, 4, 0.4), (0, 4, 1))


def joinery(dice: Dice) -> Parts:
    sizes = dice(0.5, 1), dice(0.2, 0.7), dice(0.35, 1)
    lines = [_lines(dice, size, count) for size, count in zip(sizes, (5, dice.pick(2, 3), 5), strict=True)]
    halves, mix = {BAR: dice.log(0.015, 0.06), BOARD: dice.log(0.012, 0.04)}, dice.pick(*MIXES)
    symmetric, roundness = dice.chance(0.65), dice.pick(0, 0, 0, 2)
    # Each member passes through a crossing of the grid that an earlier one holds, so that all hang together.
    members = [np.array([[0, 4], [0, len(lines[1]) - 1], [dice.randint(2, 4)] * 2])]
    for _ in range(dice.randint(4, 11)):
        through = [dice.pick(*span, dice.randint(*span)) for span in dice.choice(members)]
        spanned = dice.sample(range(3), dice.choices((BAR, BOARD, BLOCK), mix)[0])
        # A board across the front would seal a space, and a block that reached far would swallow the rest.
        if sorted(spanned) != [0, 2] or through[1] == len(lines[1]) - 1:
            reach = [(axis in spanned) * (1 if len(spanned) == BLOCK else dice.pick(2, 4, 4)) for axis in range(3)]
            members.append(np.clip(np.c_[through] + np.outer(reach, (-1, 1)), 0, [[len(line) - 1] for line in lines]))
    parts: Parts = []
    for member in members:
        spanned = np.flatnonzero(member[:, 1] > member[:, 0]).tolist()
        half = halves.get(len(spanned), halves[BOARD])
        x, y, z = ((line[low] - half, line[high] + half) for line, (low, high) in zip(lines, member, strict=True))
        parts.append(box(x, y, z, roundness * (len(spanned) == BAR), axis=spanned[0]))
    return mirrored(parts) if symmetric else parts


def _lines(dice: Dice, size: float, count: int) -> list[float]:
    return [size * (place + dice(-0.17, 0.17) * (abs(place) < 1)) for place in np.linspace(-1, 1, count)]
