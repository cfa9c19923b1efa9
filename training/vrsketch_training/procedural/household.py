"""Vessels, lamps, appliances, shoes and buildings."""

import numpy as np

from vrsketch.geometry.arrays import Array

from .dice import Dice
from .furniture import fronts, pedestal, turned_profile
from .kit import (
    BALL,
    Parts,
    ball,
    bent_tube,
    blended,
    cushion,
    cut,
    hollowed,
    lathe,
    loft,
    mirrored,
    oval,
    plate,
    smooth,
    stretch,
    tube,
)


def vase_profile(dice: Dice) -> Array:
    kind = dice.random()
    if kind < 0.25:
        return np.array([dice(0.55, 1), 1])
    if kind < 0.45:
        shoulder, neck = dice(0.45, 0.7), dice(0.22, 0.45)
        blend = np.clip((np.linspace(0, 1, 33) - shoulder) / dice(0.12, 0.3), 0, 1)
        return np.asarray(1 + (neck - 1) * blend**2 * (3 - 2 * blend))
    return np.maximum(smooth(dice.several(dice.randint(3, 6), 0.3, 1), 33), 0.1)


def vessel(dice: Dice) -> Parts:
    radius = dice.log(0.3, 1)
    height = 2 if radius < 0.55 else dice(0.5, 2)
    radii = radius * vase_profile(dice)
    body = loft((0, 0, 0), (0, 0, height), radii, radii * dice.pick(1, 1, 1, 0.65), roundness=dice.pick(2, 2, 2, 0.5))
    side = stretch(radii, 11)
    parts: Parts = []
    if dice.chance(0.4):
        out = side.max() + dice(0.25, 0.5)
        path = [(side[8] - 0.02, 0.8), (out - 0.08, 0.78), (out, 0.55), (out - 0.15, 0.32), (side[2] - 0.02, 0.2)]
        handle = [tube([(x, 0, z * height) for x, z in path], dice(0.035, 0.09), 11)]
        parts += mirrored(handle) if dice.chance(0.2) else handle
        if len(parts) == 1 and dice.chance(0.4):
            spout = [(-side[3] + 0.1, 0, 0.3 * height), (-out + 0.1, 0, 0.5 * height), (-out - 0.15, 0, 0.85 * height)]
            parts.append(tube(spout, [0.14, 0.05], 6))
    if radii[-1] > 0.25 and dice.chance(0.6):
        return parts + hollowed(body, dice(0.04, 0.09), dice(0.05, 0.15))
    return [*parts, body] + [ball((0, 0, height), (radii[-1] * 0.8, radii[-1] * 0.8, 0.15))] * dice.chance(0.3)


def basin(dice: Dice) -> Parts:
    """Tubs, bowls, sinks, crates and toilets."""
    height, y = dice(0.4, 1), dice(0.45, 1)
    flare = smooth([dice(0.4, 1), dice(0.85, 1), 1], 13) if dice.chance(0.7) else np.ones(2)
    lift = dice.maybe(0.4, 0.3, 1)
    outer = loft((0, 0, lift), (0, 0, lift + height), flare, y * flare, roundness=dice.pick(0, 0.4, 0.8, 2))
    parts = hollowed(outer, dice.log(0.04, 0.2), dice(0.06, 0.2))
    if lift:
        foot = flare[0] * smooth([dice(0.6, 1), 0.6, 0.8], 9)
        parts.append(loft((0, 0, 0), (0, 0, lift + 0.03), foot, foot * y, roundness=dice.pick(0.5, 2)))
    if dice.chance(0.25):
        parts.append(cushion((0.8, 1.3), (-y, y), (lift, lift + height + dice(0.4, 1)), dice(0.02, 0.12)))
    return parts


def lamp(dice: Dice) -> Parts:
    shade, depth = dice(0.25, 0.6), dice(0.3, 0.75)
    form = shade * dice.pick(np.array([dice(0.25, 1), 1]), BALL[2:21], smooth([0.25, dice(0.35, 0.8), 1], 13))
    foot, stem = dice(0.25, 0.55), dice.log(0.02, 0.08)
    rise = dice.log(0.04, 0.25)
    base = foot * dice.pick(np.ones(2), np.ones(2), BALL[20:])
    parts: Parts = [lathe((0, rise), base, roundness=dice.pick(2, 2, 2, 0.2), bevel=dice(0, 0.04))]
    if dice.chance(0.12):
        cord = [(reach, dice(-0.3, 0.3) * reach, 0.02) for reach in np.linspace(0, -foot - dice(0.4, 1), 4)]
        parts += [tube(cord, 0.014, 9), ball(cord[-1], dice(0.02, 0.08))]
    if dice.chance(0.45):
        top, aim = np.array([0, 0, 2.0]), np.array([0, 0, -1.0])
        radii = stem * np.array(turned_profile(dice)) if dice.chance(0.6) else foot * 0.8 * vase_profile(dice)
        parts += [lathe((0, 2 - depth * 0.9), radii), lathe((1, 2), stem)]
    else:
        top, angle = np.array([dice(0.3, 0.9), 0, dice(1.4, 1.9)]), dice(0, 1.2)
        aim = np.array([np.sin(angle), 0, -np.cos(angle)])
        elbow = (dice(-0.6, 0.1), 0, dice(0.8, 1.3))
        if dice.chance(0.5):
            parts.append(tube([(0, 0, 0.05), elbow, top - 0.22 * aim - (0.2, 0, 0), top], stem, 14))
        else:
            parts += [bent_tube([(0, 0, 0.05), elbow, top], stem, 0.05), ball(elbow, stem * dice(1, 2))]
    cover = loft(top, top + aim * depth, form, roundness=dice.pick(2, 2, 2, 2, 0))
    if dice.chance(0.4):
        return [*parts, cover]
    bulb = [tube([top, top + aim * depth * 0.55], [0.05, shade * 0.3])] * dice.chance(0.5)
    if form[0] > 0.15 and dice.chance(0.5):
        # A shade that is open at both ends hangs on a spoke.
        spoke = tube([top + aim * 0.03 + (0, side * form[0], 0) for side in (-0.95, 0.95)], 0.014)
        return [*hollowed(cover, 0.03, -0.03), spoke, *parts, *bulb]
    return [*hollowed(cover, 0.035, 0.05), *parts, *bulb]


def appliance(dice: Dice) -> Parts:
    if dice.chance(0.3):
        height, lift = dice(0.9, 1.4), dice(0.15, 0.5)
        screen = cushion((-1, 1), (-0.06, dice(0, 0.2)), (lift, lift + height), dice(0, 0.04))
        return [screen, *pedestal(dice, dice(0.4, 0.6), lift + 0.1)]
    x, y, height = dice(0.35, 1), dice(0.3, 0.8), dice(0.5, 2)
    parts: Parts = [cushion((-x, x), (-y, y), (0, height), dice.log(0.01, 0.25))]
    if dice.chance(0.5):
        return parts + fronts(dice, (-x * 0.95, x * 0.95), -y, (0.05, height - 0.05))
    radius, relief = min(x, height / 2) * dice(0.4, 0.8), dice.log(0.03, 0.4)
    lens = loft((0, -y - relief, height / 2), (0, -y + relief, height / 2), radius, roundness=dice.pick(0.2, 2, 2))
    return [*parts, cut(lens) if dice.chance(0.4) else lens]


def shoe(dice: Dice) -> Parts:
    width, toe, collar = dice(0.28, 0.42), dice(0.2, 0.38), dice(0.5, 0.85)
    ends = BALL ** dice(0.35, 0.6)
    plan = width * ends * smooth([0.9, 1, dice(0.75, 0.95), 0.8, 0.8], len(BALL))
    rise = smooth([toe * 0.8, toe, (toe + collar) / 2, collar, collar * 0.9], len(BALL)) * ends**0.7 / 2
    arch = dice.maybe(0.25, 0.1, 0.5) * smooth([0, 0, 0.45, 0.9, 1], len(BALL))
    parts: Parts = [loft((0, -1, 0), (0, 1, 0), plan, rise, 0, rise + arch, dice.pick(0.6, 0.8, 1, 2))]
    if arch[-1]:
        parts.append(lathe((0, arch[-1] + 0.1), [dice(0.04, 0.2), 0.22], (0, 0.72), dice.pick(0.5, 2)))
    elif dice.chance(0.7):
        y = np.linspace(-1, 1, 21)
        sole = np.concatenate([np.c_[plan[::2], y], np.c_[-plan[::2], y][::-1]]) * 1.03
        parts.append(plate((0, 0, 0.04), 2, sole, dice(0.03, 0.1), dice(0, 0.02)))
    top = collar + arch[-1] + dice.log(0.03, 1)
    flare = smooth([1, dice(0.85, 1), dice(0.85, 1.15)], 9)
    ankle = loft((0, 0.55, 0.25 + arch[-1]), (0, 0.55, top), width * 0.75 * flare, 0.4 * flare, roundness=2)
    if dice.chance(0.35):
        outer, inner = hollowed(ankle, 0.06, 0.1)
        return [*blended([*parts, outer], 0.08), inner]
    return blended([*parts, ankle], dice(0.03, 0.12))


def building(dice: Dice) -> Parts:
    parts: Parts = []
    for wing in range(dice.randint(1, 3)):
        x, y, eaves = dice(0.3, 0.8), dice(0.4, 1), dice(0.4, 1.3)
        ridge = eaves + dice.maybe(0.7, 0.2, 0.7)
        gable = [(x * t, eaves + (ridge - eaves) * (1 - abs(t))) for t in (1, 0, -1)]
        if dice.chance(0.25):
            gable = list(oval(x, ridge - eaves + 0.05, count=24)[:13] + np.array([0, eaves]))
        centre = (dice(-0.6, 0.6), dice(-0.6, 0.6), 0) if wing else (0, 0, 0)
        parts.append(plate(centre, dice.pick(0, 1), [(-x, 0), (x, 0), *gable], y))
    if dice.chance(0.3):
        at, radius, height = (dice(-0.5, 0.5), dice(-0.5, 0.5)), dice(0.12, 0.35), dice(1.2, 1.8)
        roundness = dice.pick(0, 2)
        parts += [lathe((0, height), radius, at, roundness), lathe((height, 2.2), [radius * 1.2, 0], at, roundness)]
    return parts
