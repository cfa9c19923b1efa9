"""Shapes of no category, which keep the model from seeing furniture in everything."""

from dataclasses import replace

import numpy as np

from vrsketch.geometry.arrays import Array, unit

from .dice import Dice
from .household import vase_profile
from .kit import (
    BALL,
    Parts,
    ball,
    blended,
    blob,
    box,
    cut,
    hollowed,
    hoop,
    loft,
    mirrored,
    oval,
    panel,
    plate,
    ribbon,
    smooth,
    tube,
)
from .parts import Part


def free_loft(dice: Dice, centre: Array, size: float) -> Part:
    reach = np.eye(3)[dice.randrange(3)] * size
    ends = BALL ** dice.pick(0, 0.3, 0.6, 1)
    a, b = (size * dice(0.25, 0.9) * ends * smooth(dice.several(4, 0.5, 1), len(BALL)) for _ in range(2))
    sway = size * dice.maybe(0.5, 0, 0.35) * smooth(dice.several(3, -1, 1), len(BALL))
    # A flat underside, as on a computer mouse or an iron.
    v = b - b.max() / 2 if dice.chance(0.35) else sway
    return loft(centre - reach, centre + reach, a, b, 0, v, dice.pick(0, 0.3, 0.6, 1, 2, 2, 2), dice.maybe(0.4, 0, 0.1))


def primitive(dice: Dice, centre: Array, size: float) -> Part:
    kind, axis = dice.randrange(10), dice.randrange(3)
    half = size * np.array([dice.log(0.2, 1), dice.log(0.2, 1), 1])[np.argsort(dice.several(3, 0, 1))]
    reach = np.eye(3)[axis] * half[axis]
    if kind < 2:
        x, y, z = zip(centre - half, centre + half, strict=True)
        return box(x, y, z, dice.maybe(0.3, 0, 1), dice.maybe(0.3, 0, 0.15), axis)
    if kind == 2:
        return ball(centre, half.clip(size * dice(0.4, 1)), axis)
    if kind == 3:
        radii = size * dice(0.3, 0.9) * dice.pick(np.ones(2), np.array([1, dice.maybe(0.5, 0, 1)]), vase_profile(dice))
        return loft(centre - reach, centre + reach, radii, roundness=dice.pick(0, 2, 2, 2))
    if kind == 4:
        outline = blob(dice, size) if dice.chance(0.7) else oval(size, size, count=dice.randint(3, 8))
        return plate(centre, axis, outline, size * dice.log(0.04, 0.7), dice.maybe(0.3, 0, 0.08))
    if kind == 5:
        steps = np.cumsum([unit(dice.several(3, -1, 1)) + reach / half[axis] for _ in range(4)], axis=0) * size * 0.4
        return tube(centre + steps - steps[0], size * dice.log(0.04, 0.35) * smooth(dice.several(3, 0.4, 1), 9), 10)
    if kind == 6:
        return hoop(centre, size * 0.8, size * dice(0.5, 0.8), size * dice.log(0.04, 0.35), axis)
    if kind == 7:
        outline = blob(dice, size) if dice.chance(0.5) else panel(dice, size, size * dice(0.4, 1))
        bend = dice.several(4, -1, 1) * (0.2, 0.2, 0.6 / size, 0.6 / size)
        return plate(centre, axis, outline, dice.log(0.012, 0.06), 0.02, bend)
    return free_loft(dice, centre, size)


def single(dice: Dice) -> Parts:
    """What a person draws first."""
    if dice.chance(0.25):
        outline = blob(dice, 1)
        half = float(np.linalg.norm(outline, axis=1).min()) * dice(0.5, 0.7)
        return [plate((0, 0, 0), dice.pick(1, 1, 0, 2), outline, half, half)]
    if dice.chance(0.15):
        return [box((0, dice(0.5, 2)), (0, dice(0.5, 2)), (0, dice(0.5, 2)))]
    return [primitive(dice, np.zeros(3), 1)]


def slot(dice: Dice, centre: Array) -> Parts:
    """A hole right through, as under the handle of an iron or a jug."""
    flare = 1 + dice(0, 3) * np.linspace(-1, 1, 13) ** 2
    long, high, reach = dice(0.2, 0.55), dice(0.06, 0.2), np.array([1.2, 0, 0])
    sizes = long + high * (flare - 1), high * flare
    return [cut(loft(centre - reach, centre + reach, *sizes, roundness=dice.pick(0.7, 1, 2)))]


def organic(dice: Dice) -> Parts:
    parts = [free_loft(dice, np.zeros(3), 1)]
    for _ in range(dice.randint(0, 3)):
        spot = dice.choice(list(parts[0].hull())) * dice(0.5, 0.8)
        parts.append(
            free_loft(dice, spot, dice(0.3, 0.7)) if dice.chance(0.6) else primitive(dice, spot, dice(0.3, 0.7))
        )
    return blended(parts, dice(0.03, 0.2)) + (slot(dice, np.zeros(3)) if dice.chance(0.2) else [])


def assembly(dice: Dice) -> Parts:
    parts = [primitive(dice, np.zeros(3), dice(0.5, 1))]
    for _ in range(dice.randint(1, 5)):
        # On an earlier part's curves, so that parts touch.
        curve = dice.choice([points for _, points in dice.choice(parts).curves(dice)])
        part = primitive(dice, curve[dice.randrange(len(curve))], dice.log(0.2, 0.7))
        parts += mirrored([part]) if dice.chance(0.3) else [part]
    if dice.chance(0.25):
        reach = np.eye(3)[dice.randrange(3)] * 1.2
        parts.insert(1, cut(loft(-reach, reach, dice(0.1, 0.3), dice(0.1, 0.3), roundness=dice.pick(0, 2))))
    fillet = dice.maybe(0.3, 0.02, 0.12)
    return [part if part.cut else replace(part, blend=fillet) for part in parts]


def linkage(dice: Dice) -> Parts:
    """Bodies joined by slender arms at any angle, which teach the model to leave the space between them open."""
    joint = np.zeros(3)
    parts = [primitive(dice, joint, dice(0.2, 0.5))]
    for _ in range(dice.randint(1, 4)):
        end = joint + unit(dice.several(3, -1, 1) * (1, dice.pick(0, 1), 1) + (0, 0, 0.4)) * dice(0.6, 1.2)
        size, kind = dice.log(0.015, 0.09), dice.random()
        if kind < 0.4:
            parts.append(loft(joint, end, size, size * dice(0.6, 2), roundness=dice.pick(0, 0, 2)))
        elif kind < 0.8:
            parts.append(tube([joint, (joint + end) / 2 + dice.several(3, -0.25, 0.25), end], size, 9))
        else:
            offset = dice.several(3, -0.08, 0.08)
            parts += [tube([joint + side * offset, end + side * offset], 0.02) for side in (-1, 1)]
        parts.append(primitive(dice, end, dice(0.15, 0.45)) if dice.chance(0.5) else ball(end, max(size * 1.5, 0.1)))
        joint = end if dice.chance(0.75) else joint
    return parts


def sheet(dice: Dice) -> Parts:
    """Thin walls: hats, skirts, funnels and folded strips."""
    if dice.chance(0.4):
        knots = np.c_[np.linspace(-1, 1, 5), dice.several(5, -0.45, 0.45)]
        return [plate((0, 0, 0), dice.randrange(3), ribbon(knots, dice.log(0.014, 0.05)), dice(0.25, 0.9))]
    radii, height = smooth(np.sort(dice.several(4, 0.2, 1))).clip(0.15), dice(0.5, 2)
    crown = loft((0, 0, height), (0, 0, 0), radii, radii * dice(0.7, 1), roundness=2)
    if dice.chance(0.5):
        return hollowed(crown, 0.035, dice.pick(0.04, -0.03))
    brim = plate((0, 0, 0.03), 2, oval(*dice.several(2, 1.3, 2)), 0.02, 0.02, dice.several(4, -0.07, 0.07))
    return [brim, *(hollowed(crown, 0.06, 0.06) if dice.chance(0.5) else [crown])]


def group(dice: Dice) -> Parts:
    """Things that stand apart, and must stay so."""
    step = np.eye(3)[dice.pick(0, 0, 1, 2)] * dice(2.2, 3.6)
    centres = [index * step + dice.several(3, -0.5, 0.5) * dice.pick(0, 1) for index in range(dice.pick(2, 2, 3))]
    if dice.chance(0.3):
        size = dice.several(3, 0.4, 1)
        return [loft(centre - (0, 0, size[2]), centre + (0, 0, size[2]), size[0], size[1]) for centre in centres]
    return [primitive(dice, centre, dice(0.6, 1)) for centre in centres]


def dome(dice: Dice) -> Parts:
    """A rounded body on a flat or arched underside, such as a computer mouse, a slipper or a car's shell."""
    count = len(BALL)
    width, height = (
        size * BALL ** dice(0.3, 1) * smooth(dice.several(4, 0.55, 1), count)
        for size in (dice(0.4, 0.9), dice(0.35, 1))
    )
    arch = dice.maybe(0.5, 0, 0.15) * smooth(dice.several(4, -1, 1), count)
    parts: Parts = [loft((0, -1, 0), (0, 1, 0), width, height, 0, arch, dice.pick(0.6, 0.9, 2, 2))]
    for _ in range(dice.randint(0, 2)):
        bump = ball((dice.maybe(0.5, 0.2, 0.5), dice(-0.7, 0.7), dice(0, 0.3)), dice.several(3, 0.15, 0.45), 1)
        parts += blended(mirrored([bump]), dice(0.03, 0.15))
    if height.max() > 0.55 and dice.chance(0.35):
        parts += slot(dice, np.array([0, dice(-0.15, 0.15), height.max() * dice(0.4, 0.6)]))
    return [*parts, cut(loft((0, -1.2, -0.6), (0, 1.2, -0.6), 1.1, 0.6, 0, arch))]
