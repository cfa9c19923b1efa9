"""Wires, bored blocks, columns, mugs, blades and wheels: shapes with rods and holes that must stay open."""

import numpy as np

from .dice import Dice
from .kit import (
    Parts,
    around,
    ball,
    bent_tube,
    box,
    cut,
    hollowed,
    hoop,
    lathe,
    loft,
    mirrored,
    oval,
    plate,
    smooth,
    tube,
)


def wires(dice: Dice) -> Parts:
    """Spirals, sticks along the axes, and free branches."""
    radius, kind = dice.log(0.014, 0.032), dice.random()
    if kind < 0.2:
        t = np.linspace(0, 1, 60)
        angle, reach = 2 * np.pi * dice(1.2, 4) * t, 1 - dice.maybe(0.7, 0.3, 0.9) * t
        path = np.c_[reach * np.cos(angle), reach * np.sin(angle), dice.maybe(0.6, 0.8, 3) * t]
        return [tube(np.roll(path, dice.randrange(3), 1), radius)]
    paths, spanned = [np.zeros((1, 3))], np.roll([1, 1, dice.chance(0.65)], dice.randrange(3))
    for _ in range(dice.randint(1, 6)):
        start = dice.choice(list(dice.choice(paths))) + dice.maybe(0.15, 0.2, 0.6) * dice.several(3, -1, 1) * spanned
        steps = [dice.several(3, -0.7, 0.7) for _ in range(dice.pick(1, 1, 2, 3, 5))]
        if kind < 0.55:
            steps = [np.eye(3)[dice.choice(np.flatnonzero(spanned).tolist())] * dice.pick(-1, 1) * dice(0.7, 1.4)]
        paths.append(start + np.cumsum([np.zeros(3), *steps], axis=0) * spanned)
    size = np.ptp(np.concatenate(paths), axis=0).max() / 2
    return [tube(path, radius * size, 6 * len(path) * (len(path) > 2)) for path in paths[1:]]


def bored_block(dice: Dice) -> Parts:
    axis, half = dice.randrange(3), dice.several(3, 0.45, 1)
    half[axis] = dice.pick(0.018, dice.log(0.04, 0.9), dice(0.2, 0.7))
    x, y, z = zip(-half, half, strict=True)
    parts: Parts = [box(x, y, z, dice.pick(0, 0, 0, 0.3, 2), axis=axis)]
    reach, narrowest = np.eye(3)[axis] * (half[axis] + 0.004), np.delete(half, axis).min()
    for _ in range(count := dice.pick(1, 1, 1, 2, 4)):
        radius = narrowest * dice(0.2, 0.7) / count**0.5
        centre = dice.several(3, -0.8, 0.8) * (half - radius) * (reach == 0) * (count > 1 or dice.chance(0.5))
        parts.append(cut(loft(centre - reach, centre + reach, radius, roundness=dice.pick(0, 2, 2, 2))))
    return parts


def column(dice: Dice) -> Parts:
    """A solid shaft between two slabs: pillars, spools and dumb-bells."""
    x, thickness, height, roundness = dice(0.4, 1), dice.log(0.04, 0.3), dice(1, 2), dice.pick(0, 0, 2)
    y = x * dice.pick(1, 1, dice(0.6, 1))
    slabs = [box((-x, x), (-y, y), (level, level + thickness), roundness) for level in (0, height)]
    radius = y * dice(0.25, 0.8)
    at = (dice.maybe(0.4, 0, x - radius), 0)
    return [*slabs, lathe((thickness, height), radius, at, dice.pick(0, 2, 2, 2))]


def mug(dice: Dice) -> Parts:
    radius, height, wire = dice(0.5, 0.85), dice(1.2, 2), dice.log(0.025, 0.09)
    radii = radius * dice.pick(
        np.ones(2), np.ones(2), np.array([dice(0.7, 1), 1]), smooth([dice(0.5, 0.8), 0.95, 1], 9)
    )
    body, out = loft((0, 0, 0), (0, 0, height), radii, roundness=2), radius + dice(0.4, 0.75)
    low, high = height * dice(0.15, 0.35), height * dice(0.7, 0.9)
    ends = [np.interp(level / height, np.linspace(0, 1, len(radii)), radii) - 0.02 for level in (low, high)]
    handle = bent_tube([(ends[0], 0, low), (out, 0, low), (out, 0, high), (ends[1], 0, high)], wire, dice(0.15, 0.5))
    if dice.chance(0.5):
        across, up = oval(1, 1, count=20)[np.arange(-5, 6)].T
        start = np.interp(up, (-1, 1), ends)
        handle = tube(np.c_[start + (out - radius) * across, 0 * up, np.interp(up, (-1, 1), (low, high))], wire)
    return [handle, *(hollowed(body, dice(0.05, 0.1), dice(0.06, 0.15)) if dice.chance(0.7) else [body])]


def blade(dice: Dice) -> Parts:
    """Swords, knives, axes, hammers and spades: a round grip, and a head."""
    grip, radius, kind = dice(0.25, 0.5), dice(0.03, 0.06), dice.random()
    if kind < 0.7:
        width, tip = dice.log(0.05, 0.16), dice(0.06, 0.25)
        edge = np.minimum(1, (1 - np.linspace(0, 1, 33)) / tip + 0.03) * np.linspace(1, dice(0.7, 1.1), 33)
        parts: Parts = [
            lathe((0, grip), radius),
            loft((0, 0, grip), (0, 0, 2), width * edge, dice(0.015, 0.025), 0, 0, 2),
        ]
        reach, bar = width + dice(0.05, 0.25), dice(0.025, 0.05)
        parts += [loft((-reach, 0, grip), (reach, 0, grip), bar, roundness=dice.pick(0, 2))] * dice.chance(0.85)
        parts += [ball((0, 0, 0), radius * dice(1.2, 1.9))] * dice.chance(0.7)
    else:
        reach, size = dice(0.25, 0.6), dice(0.1, 0.25)
        bit = plate((0, 0, 1.7), 1, [(-0.1, -0.1), (reach, -size - 0.1), (reach, size + 0.1), (-0.1, 0.1)], 0.025)
        hammer = loft((-reach * 0.7, 0, 1.8), (reach * 0.7, 0, 1.8), size * 0.7, roundness=dice.pick(0, 2))
        spade = plate((0, 0, 1.7), 1, oval(size + 0.08, 0.35, dice(1.6, 5)), 0.018)
        heads: list[Parts] = [[bit], mirrored([bit]), [hammer], [spade]]
        parts = [lathe((0, 1.85), radius), *dice.choice(heads)]
    lying = np.eye(3)[dice.pick([0, 1, 2], [0, 1, 2], [2, 1, 0], [0, 2, 1])]
    return [part.turned(lying) for part in parts]


def spoked_wheel(dice: Dice) -> Parts:
    tyre, upright = dice.log(0.05, 0.2), np.eye(3)[[2, 0, 1]]
    spokes = around([tube([(0, 0, 0), (1, 0, 0)], tyre * 0.35)], dice.randint(4, 8))
    return [
        part.turned(upright) for part in (hoop((0, 0, 0), 1, 1, tyre), lathe((-tyre, tyre), dice(0.15, 0.3)), *spokes)
    ]
