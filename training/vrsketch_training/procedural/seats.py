"""Seats of thin sheets: bent, wrapped, scooped out or slung in a frame."""

import numpy as np

from .dice import Dice
from .furniture import armrests, four_legs, supports
from .kit import BALL, Parts, bent_tube, box, cut, hollowed, lathe, loft, mirrored, oval, plate, ribbon, smooth, tube


def shell_chair(dice: Dice) -> Parts:
    """A seat and back of one bent sheet, or a seat with a back that wraps around it."""
    x, y, height, half = dice(0.4, 0.6), dice(0.4, 0.75), dice(0.35, 0.95), dice.log(0.014, 0.07)
    rise, lean = dice(0.5, 1.15), dice(0.05, 0.6)
    if dice.chance(0.5):
        seat = [(-y, -dice(0, 0.08)), (-y / 2, 0.01), (y * 0.3, -0.03), (y * 0.9, 0.05)]
        back = [(y + lean * 0.4, rise / 2), (y + lean, rise)]
        parts: Parts = [plate((0, 0, height), 0, ribbon(seat + back, half), x, dice(0, 0.02))]
        parts += armrests(dice, x, y + lean * 0.2, height) * dice.chance(0.5)
    else:
        reach = dice(0.3, 1) * y
        wrap = [
            (-x, y - 2 * reach),
            (-x * 0.9, y - reach * 0.6),
            (0, y),
            (x * 0.9, y - reach * 0.6),
            (x, y - 2 * reach),
        ]
        parts = [plate((0, 0, height + rise * 0.35), 2, ribbon(wrap, half), rise * 0.38, dice(0, 0.03))]
        parts.append(box((-x, x), (-y, y), (height - dice(0.02, 0.2), height + 0.03), dice(0.6, 1), 0.03))
    return parts + supports(dice, x * 0.85, y * 0.75, height)


def tub_chair(dice: Dice) -> Parts:
    """A bowl with its rim cut down towards the front."""
    radius, height, depth = dice(0.5, 0.7), dice(0.3, 0.85), dice(0.6, 1.2)
    form = radius * dice.pick(BALL[3:23], smooth([dice(0.6, 1), dice(0.9, 1), 1], 9))
    bowl = loft((0, 0, height), (0, 0, height + depth), form, form * dice(0.85, 1.1), roundness=2)
    front, back = height + depth * dice(0.12, 0.35), height + depth * dice(0.9, 1.1)
    rim = smooth([(-0.85, front), (-radius * 0.4, front + 0.03), (radius * 0.3, back - dice(0, 0.3)), (0.85, back)], 9)
    above = cut(plate((0, 0, 0), 0, [*rim, (0.85, 2.3), (-0.85, 2.3)], 0.8))
    # The cut draws no curve on the rim, so a thin bead does.
    around = np.linspace(0, 2 * np.pi, 29)
    level, wall = np.full(len(around), front), dice.log(0.03, 0.14)
    for _ in range(8):
        a, b = (np.interp(level, height + np.linspace(0, depth, len(form)), side) for side in bowl.profile.T[:2])
        level = np.interp((b - wall / 2) * np.sin(around), *rim.T).clip(max=height + depth)
    bead = tube(np.c_[(a - wall / 2) * np.cos(around), (b - wall / 2) * np.sin(around), level], wall * 0.55)
    base = supports(dice, form[0] * 0.7, form[0] * 0.7, height + 0.02)
    return [*hollowed(bowl, wall, wall * dice(1, 2)), above, bead, *base]


def sling_chair(dice: Dice) -> Parts:
    """Deck chairs and loungers, whose cloth runs between two rails."""
    x, y, height, size = dice(0.3, 0.55), dice.log(0.4, 1), dice(0.3, 0.8), dice.log(0.018, 0.045)
    rise, lean, sag = dice(0.5, 1.1), dice(0.1, 0.7), dice.maybe(0.5, 0.02, 0.12) / x**2
    drop = dice.maybe(0.5, 0, 0.15)
    seat, back = [(-y, height + drop), (y, height)], [(y, height), (y + lean, height + rise)]
    low = dice.pick(0, 0, dice(0.1, 0.3))
    square = np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)])
    middle = (1 + low) / 2
    parts: Parts = [
        plate((0, 0, height + drop / 2 - sag * x * x), 2, square * (x, y), 0.012, 0.012, (0, -drop / 2 / y, sag, 0)),
        plate(
            (0, y + lean * middle + sag * x * x, height + rise * middle),
            1,
            square * (x, rise * (1 - low) / 2),
            0.012,
            0.012,
            (0, lean / rise, -sag, 0),
        ),
        *mirrored([bent_tube([(x, *point) for point in (*seat, back[1])], size, 0.05)]),
    ]
    parts += armrests(dice, x + size, y + lean * 0.3, height) * dice.chance(0.5)
    return parts + supports(dice, x + size, y * 0.85, height)


def medallion_chair(dice: Dice) -> Parts:
    """A padded seat, and a rounded back in a frame on short posts."""
    x, height, pad, size = dice(0.38, 0.55), dice(0.6, 0.95), dice(0.05, 0.13), dice.log(0.02, 0.05)
    tall, lean, gap = dice(0.3, 0.55), dice(0.05, 0.3), dice(0.03, 0.25)
    outline = oval(x * dice(0.7, 0.95), tall, dice.log(2, 5), dice.maybe(0.5, 0, 0.2), 24)
    centre = np.array([0, x + lean * tall, height + pad + gap + tall])
    rim = centre + np.c_[outline[:, 0], lean * outline[:, 1], outline[:, 1]]
    parts: Parts = [
        tube(rim[[*range(24), 0]], size),
        lathe((height - pad, height + pad), x, (0, 0), dice(0.2, 1), pad / 2),
    ]
    parts += mirrored([tube([(x * 0.6, x * 0.75, height), rim[20]], size)])
    half = dice.log(0.012, 0.06)
    parts += [plate(centre, 1, outline, half, half, (0, lean, 0, 0))] * dice.chance(0.8)
    return parts + four_legs(dice, x * 0.85, x * 0.85, height)


def stick_furniture(dice: Dice) -> Parts:
    """A board on four rods, with a plain back or none: the chair and the table of a person's first minute."""
    is_chair, half, radius = dice.chance(0.6), dice(0.015, 0.03), dice(0.018, 0.035)
    x, y = (dice(0.42, 0.6), dice(0.42, 0.55)) if is_chair else (dice(0.6, 1), dice(0.4, 0.8))
    height, inset, splay = dice(0.65, 1.1), dice.pick(1, dice(0.82, 0.97)), dice.maybe(0.3, 0.02, 0.15)
    top = np.array([x * inset - radius, y * inset - radius, height])
    parts = mirrored(mirrored([tube([top, top * (1, 1, 0) + (splay, splay, 0)], radius)]), 1)
    parts.append(box((-x, x), (-y, y), (height - half, height + half), dice.pick(0, 0, 0, 0.3)))
    if is_chair:
        rise, lean = dice(0.35, 0.6), dice.maybe(0.5, 0.03, 0.2)
        outline = [(-x, -rise), (x, -rise), (x, rise), (-x, rise)]
        parts.append(plate((0, y - half + lean * rise, height + rise), 1, outline, half, half, (0, lean, 0, 0)))
    return parts
