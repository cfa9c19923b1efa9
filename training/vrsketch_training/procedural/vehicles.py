"""Aircraft, cars and boats."""

import numpy as np

from .dice import Dice
from .kit import (
    BALL,
    Parts,
    ball,
    blended,
    box,
    cushion,
    cut,
    hollowed,
    loft,
    mirrored,
    oval,
    plate,
    ribbon,
    smooth,
    stretch,
)


def wing(dice: Dice, y: float, z: float, span: float, chord: float) -> Parts:
    taper, thickness = dice(0.2, 0.9), dice(0.012, 0.028)
    sweep, rise = span * dice.maybe(0.75, 0.1, 0.65), span * dice(-0.03, 0.13)
    if dice.chance(0.5):
        # A sheet, which is drawn as one outline.
        chord *= dice(1, 1.5)
        outline = [(0, -chord), (span, sweep - chord * taper), (span, sweep + chord * taper), (0, chord)]
        return mirrored([plate((0, y, z), 2, outline, thickness, thickness, (rise / span, 0, 0, 0))])
    sizes = [chord, chord * taper], [thickness, 0.01]
    return mirrored([loft((0, y, z), (span, y, z), *sizes, [0, sweep], [0, rise], dice.pick(1, 2))])


def airplane(dice: Dice) -> Parts:
    radius, t = dice.log(0.07, 0.2), np.linspace(0, 1, 41)
    nose = np.sqrt(1 - (1 - np.minimum(t / dice(0.08, 0.25), 1)) ** 2)
    tail = np.maximum(1 - (1 - t) / dice(0.25, 0.6), 0) ** 1.4
    body = radius * nose * (1 - 0.82 * tail)
    parts: Parts = [loft((0, -1, 0), (0, 1, 0), body, body * dice(0.95, 1.2), 0, tail * radius * dice(0, 0.7), 2)]
    y, z, span = dice(-0.4, 0.05), radius * dice.pick(-0.6, -0.6, 0, 0.85), dice(0.7, 1.2)
    parts += wing(dice, y, z, span, dice(0.11, 0.28))
    fin, chord, sweep = radius + dice(0.18, 0.38), dice(0.1, 0.2), dice(0.05, 0.25)
    parts.append(loft((0, 0.76, 0.04), (0, 0.76, fin), [0.018, 0.01], [chord, chord * 0.45], 0, [0, sweep], 1))
    high = dice.chance(0.25)
    parts += wing(dice, 0.8 + high * sweep * 0.7, fin if high else radius * 0.4, dice(0.25, 0.42), dice(0.06, 0.11))
    size = dice(0.04, 0.075)
    for x in dice.pick((), (0.3,), (0.3,), (0.28, 0.52)):
        ends = [(x, y + offset, z - size * 0.7) for offset in (-0.25, 0.1)]
        parts += mirrored([loft(ends[0], ends[1], size * smooth([0.9, 1, 0.9, 0.5], 9), roundness=2)])
    if dice.chance(0.25):
        parts.append(ball((0, -0.45, radius * 0.7), (radius * 0.6, 0.28, radius * 0.7), 1))
    if dice.chance(0.2):
        blade = dice(0.15, 0.3)
        parts.append(loft((0, -0.95, -blade), (0, -0.95, blade), 0.025, 0.012, roundness=2))
    if dice.chance(0.3):
        ground = -radius - dice(0.04, 0.14)
        for x, at, top in ((0, -0.75, 0), (0.2, y + 0.1, z), (-0.2, y + 0.1, z)):
            parts += [loft((x, at, ground), (x, at, top), 0.012), ball((x, at, ground), (0.025, 0.04, 0.04), 0)]
    return blended(parts, dice.maybe(0.4, 0.01, 0.04))


def car(dice: Dice) -> Parts:
    x, wheel = dice(0.35, 0.48), dice(0.13, 0.22)
    floor, belt = wheel * dice(0.5, 0.9), wheel * 2 + dice(0, 0.15)
    roof, front, rear = belt + dice(0.12, 0.35), dice(-0.6, -0.1), dice(0.4, 0.98)
    y = np.linspace(-1, 1, 41)
    bonnet = np.interp(y, [-1, -0.85, front, 0.9, 1], np.array([dice(0.6, 0.9), 0.88, 1, 1, dice(0.7, 1)]) * belt)
    cabin = np.interp(
        y, [front, front + dice(0.1, 0.35), max(rear - dice(0.03, 0.4), front + 0.36), rear], [0, 1, 1, 0]
    )
    top = bonnet + cabin * (roof - belt)
    for _ in range(dice.pick(0, 1, 4)):
        top[1:-1] = (top[:-2] + 2 * top[1:-1] + top[2:]) / 4
    width = x * (1 - dice(0, 0.3) * y**6)
    body = loft((0, -1, 0), (0, 1, 0), width, (top - floor) / 2, 0, (top + floor) / 2, dice(0.1, 0.8), dice(0, 0.08))
    outer = x + dice(0, 0.08)
    axles = dice(-0.72, -0.55), dice(0.5, 0.7)
    wheels = [loft((outer - 0.15, y, wheel), (outer, y, wheel), wheel, roundness=2, bevel=0.03) for y in axles]
    arches = [
        cut(loft((x - 0.17, y, wheel), (x + 0.1, y, wheel), wheel + dice(0.02, 0.05), roundness=2)) for y in axles
    ]
    shafts = [loft((-x, y, wheel), (x, y, wheel), 0.04, roundness=2) for y in axles]
    return [body, *mirrored(arches) * dice.chance(0.6), *shafts, *mirrored(wheels)]


def cart(dice: Dice) -> Parts:
    """Old cars, lorries and toys: a body of blocks, with the wheels outside it."""
    x, wheel, tread = dice(0.2, 0.4), dice(0.15, 0.3), dice.log(0.02, 0.08)
    floor, soft = wheel * dice(0.6, 1.2), dice.log(0.01, 0.15)
    belt, front, rear = floor + dice(0.15, 0.4), dice(-0.5, -0.1), dice(0.3, 1)
    bonnet = x * dice(0.55, 1)
    parts: Parts = [
        cushion((-bonnet, bonnet), (-1, front + 0.1), (floor, belt), soft),
        cushion((-x, x), (front, 1), (floor, belt), soft),
    ]
    if dice.chance(0.6):
        parts.append(cushion((-x, x), (front, rear), (floor, belt + dice(0.15, 0.4)), soft))
    else:
        parts.append(cut(box((0.05 - x, x - 0.05), (front + 0.1, rear - 0.07), (floor + 0.08, belt + 0.003))))
    track, guarded = x + tread + dice(0, 0.07), dice.chance(0.35)
    for y in (dice(-0.8, -0.55), dice(0.5, 0.75)):
        tyre: Parts = [plate((track, y, wheel), 0, oval(wheel, wheel), tread, tread * dice.pick(0.3, 1))]
        if guarded:
            arch = (wheel + 0.06) * oval(1, 1, count=8)[:5]
            tyre.append(plate((track - 0.04, y, wheel), 0, ribbon(arch, 0.018), tread + 0.08))
        parts += [*mirrored(tyre), loft((-track, y, wheel), (track, y, wheel), 0.035, roundness=2)]
        parts.append(box((-bonnet * 0.8, bonnet * 0.8), (y - 0.04, y + 0.04), (wheel, floor + 0.05)))
    return parts


def boat(dice: Dice) -> Parts:
    beam, depth = dice(0.25, 0.5), dice(0.2, 0.45)
    plan = np.maximum(smooth([0.03, dice(0.6, 0.85), 1, 0.95, dice(0.2, 0.9)]), 0.03)
    if dice.chance(0.4):
        flare = smooth([dice(0.4, 0.7), 0.9, 1], 9)
        return hollowed(loft((0, 0, 0), (0, 0, depth), beam * flare, flare, roundness=dice.pick(1, 2)), 0.05, 0.05)
    keel = depth / 2 * np.sqrt(plan)
    parts: Parts = [loft((0, -1, 0), (0, 1, 0), beam * plan, keel, 0, -keel, dice.pick(0.4, 0.9, 2))]
    if dice.chance(0.6):
        parts.append(box((-beam / 2, beam / 2), (-0.1, dice(0.3, 0.7)), (-0.1, dice(0.15, 0.35)), dice(0, 0.4)))
    if dice.chance(0.3):
        parts.append(loft((0, -0.2, -0.1), (0, -0.2, 1.5), 0.02, roundness=2))
        parts.append(plate((0, -0.2, 0.3), 0, [(0, 0), (0.9, 0), (0, 1.15)], 0.012, bend=(0.2, 0, -0.2, 0)))
    return parts


def fish(dice: Dice) -> Parts:
    """Also rockets and submarines: a streamlined body with fins."""
    body = BALL ** dice(0.6, 1.2) * stretch([1, dice(0.4, 1)], len(BALL))
    height = dice(0.2, 0.55)
    parts: Parts = [loft((0, -1, 0), (0, 0.8, 0), body * height * dice(0.4, 1), body * height, roundness=2)]
    fin = dice(0.25, 0.5)
    parts.append(plate((0, 0.6, 0), dice.pick(0, 0, 2), [(0, 0), (0.45, -fin), (0.3, 0), (0.45, fin)], 0.02, 0.02))
    if dice.chance(0.6):
        parts.append(plate((0, -0.3, 0), 0, [(0, 0), (0.6, 0), (0.45, height + dice(0.1, 0.3))], 0.018))
    if dice.chance(0.6):
        parts += wing(dice, -0.3, -height / 3, height + dice(0.1, 0.4), 0.18)
    return blended(parts, dice(0.02, 0.06))
