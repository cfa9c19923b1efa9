"""Seats, tables, storage and beds."""

from itertools import pairwise

import numpy as np

from .dice import Dice
from .kit import (
    Parts,
    Span,
    around,
    ball,
    bent_tube,
    box,
    cushion,
    cut,
    hoop,
    lathe,
    loft,
    mirrored,
    panel,
    plate,
    smooth,
    tube,
)


def turned_profile(dice: Dice) -> list[float]:
    """Relative radii of a leg or a post, from its foot up."""
    if dice.chance(0.15):
        return list(smooth(dice.several(dice.randint(4, 7), 0.6, 1.3)))
    return [1 - dice.maybe(0.4, 0.2, 0.55), 1]


def four_legs(dice: Dice, x: float, y: float, height: float) -> Parts:
    size, roundness = dice.log(0.018, 0.075), dice.pick(0, 0, 0, 0.4, 2, 2)
    x, y = x - size, y - size
    splay = np.array([dice.maybe(0.35, 0.03, 0.2), dice.maybe(0.35, 0.03, 0.2)]) * height
    bow = smooth([1, dice(0.1, 0.6), dice(0, 0.4), 0], 9) if dice.chance(0.2) else np.array([1, 0])
    radii = size * np.array(turned_profile(dice))
    leg = loft(
        (x, y, 0), (x, y, height), radii, radii * dice.pick(1, 1, 0.6), splay[0] * bow, splay[1] * bow, roundness
    )
    parts = mirrored(mirrored([leg]), 1)
    if dice.chance(0.45):
        apron, half = (height - dice(0.07, 0.2), height), dice(0.012, 0.025)
        parts += mirrored([box((x - half, x + half), (-y, y), apron)]) + mirrored(
            [box((-x, x), (y - half, y + half), apron)], 1
        )
    if height > 0.4 and dice.chance(0.45):
        level, bar = dice(0.15, 0.5), size * dice(0.5, 0.9)
        x, y = (x, y) + splay * np.interp(level, np.linspace(0, 1, len(bow)), bow)
        z = level * height
        parts += mirrored([loft((x, -y, z), (x, y, z), bar, roundness=roundness)])
        rungs = [loft((-x, at, z), (x, at, z), bar, roundness=roundness) for at in dice.pick((), (0,), (-y, y), (y,))]
        parts += [box((-x, x), (-y, y), (z - 0.02, z + 0.02))] if dice.chance(0.25) else rungs
    return parts


def pedestal(dice: Dice, reach: float, height: float) -> Parts:
    radius = dice.log(0.03, 0.12)
    if dice.chance(0.2):
        return [lathe((0, height), smooth([reach * dice(0.5, 0.9), radius * 1.6, radius, radius, radius * dice(1, 4)]))]
    if dice.chance(0.35):
        foot = lathe((0, dice(0.03, 0.1)), reach * dice(0.5, 0.9), roundness=dice.pick(0, 2, 2), bevel=dice(0, 0.03))
        return [foot, lathe((0, height), radius * np.array(turned_profile(dice)), roundness=dice.pick(0, 2, 2))]
    hub, size, wheel = height * dice(0.15, 0.4), dice(0.025, 0.055), dice.maybe(0.6, 0.04, 0.08)
    tip = 2 * wheel + size / 2
    arm: Parts = [tube([(0, 0, hub), (reach / 2, 0, (hub + tip) * dice(0.5, 0.65)), (reach, 0, tip)], size, 4)]
    if dice.chance(0.5):
        arm = [loft((0, 0, hub), (reach, 0, tip), [size * 1.2, size * 0.8], roundness=dice.pick(0, 0.5))]
    if wheel:
        arm.append(
            loft((reach, -wheel * 0.7, wheel), (reach, wheel * 0.7, wheel), wheel * 1.1, roundness=2, bevel=0.02)
        )
    return [lathe((hub - size * 1.5, height), radius), *around(arm, dice.pick(3, 4, 5, 5), dice.pick(0, np.pi / 4))]


def supports(dice: Dice, x: float, y: float, height: float) -> Parts:
    """Whatever holds a top of half sizes x and y at this height."""
    kind, size = dice.random(), dice.log(0.016, 0.045)
    if kind < 0.55:
        return four_legs(dice, x, y, height)
    if kind < 0.68:
        return pedestal(dice, min(max(x, y), 0.7) * dice(0.8, 1.15), height)
    if kind < 0.77:
        sides = mirrored([box((x - 2 * size, x), (-y, y), (0, height))])
        return sides + [box((-x, x), (y - 0.04, y), (height * dice(0, 0.7), height))] * dice.chance(0.6)
    if kind < 0.85:
        corners = [(x, -y, height), (x, -y, 0), (x, y, 0), (x, y, height)][: dice.pick(3, 4, 4)]
        if dice.chance(0.3):
            rails = [loft((-x, y, level), (x, y, level), size) for level in (0, height - size)]
            return mirrored([loft(*ends, size) for ends in pairwise([*corners[:3], (x, y, height)])]) + mirrored(
                rails, 1
            )
        if dice.chance(0.5):
            return mirrored([bent_tube(corners, size, dice(0.05, 0.2))])
        return mirrored([loft(start, end, size * 1.3, size) for start, end in pairwise(corners)])
    if kind < 0.92:
        lean = loft((x, 0, 0), (x, 0, height), size, size * 1.6, v=[y, dice.pick(-y, -y, 0)])
        return mirrored(mirrored([lean], 1)) + [loft((-x, 0, height / 2), (x, 0, height / 2), size)] * dice.chance(0.4)
    if kind < 0.96:
        post = box((x - 2 * size, x), (-y * 0.2, y * 0.2), (0, height))
        skid = box((x - 2 * size, x + size), (-y, y), (0, 0.07))
        return [*mirrored([post, skid]), box((-x, x), (-size, size), (height * 0.4, height * 0.55))]
    top, foot = min(x, y) * 0.7, min(x, y) * dice(0.8, 1.3)
    ring = top + (foot - top) * 0.65
    legs = around([tube([(top, 0, height), (foot, 0, 0)], size)], dice.pick(3, 4))
    return legs + [hoop((0, 0, 0.35 * height), ring, ring, size * 0.8)] * dice.chance(0.5)


def backrest(dice: Dice, x: float, y: float, z: Span) -> Parts:
    height, lean = z[1] - z[0], dice.maybe(0.7, 0.03, 0.3)
    size, roundness, curve = dice.log(0.018, 0.05), dice.pick(0, 0, 2), -dice.maybe(0.5, 0.05, 0.25) / x

    def at(across: float, level: float) -> tuple[float, float, float]:
        return across, y + lean * level * height, z[0] + level * height

    def board(low: float, high: float, half: float, shaped: bool) -> Parts:
        b = (high - low) * height / 2
        outline = panel(dice, x, b) if shaped else [(-x, -b), (x, -b), (x, b), (-x, b)]
        centre = np.add(at(0, (low + high) / 2), (0, -curve * x * x * 0.8, 0))
        return [plate(centre, 1, outline, half, dice.maybe(0.5, 0, half), (0, lean, curve, 0))]

    kind = dice.random()
    if kind < 0.3:
        return board(-0.08, 1, dice.log(0.012, 0.1), shaped=True)
    posts = mirrored([loft(at(x - size, -0.05), at(x - size, 1), size, roundness=roundness)])
    if kind < 0.5:
        return posts + board(dice(0.15, 0.7), 1.02, dice.log(0.012, 0.07), shaped=dice.chance(0.5))
    if kind < 0.68:
        count, fill = dice.randint(2, 5), dice(0.25, 0.75)
        slats = [board((i - fill) / count, i / count, size * 0.6, shaped=False) for i in range(1, count + 1)]
        return posts + [part for slat in slats for part in slat]
    if kind < 0.9:
        curve, count, low = 0, dice.randint(1, int(4 + 8 * x)), dice.maybe(0.5, 0.1, 0.25)
        width = x / (count + 1) * dice(0.2, 0.7)
        spots = np.linspace(-x, x, count + 2)[1:-1]
        spindles = [loft(at(spot, low - 0.03), at(spot, 0.95), width, min(width, 0.016)) for spot in spots]
        rails = board(dice(0.78, 0.92), 1, size * 0.8, shaped=False)
        return [*posts, *spindles, *rails, *(board(low - 0.07, low, size * 0.7, shaped=False) if low else [])]
    waist = x * dice(0.6, 1)
    side = [(waist, -0.05), (x * 0.9, 0.4), (x * 0.85, 0.8)]
    path = [*(at(-across, level) for across, level in side), at(0, 1), *(at(*point) for point in side[::-1])]
    return [tube(path, size * dice(1, 1.6), 17)]


def armrests(dice: Dice, x: float, y: float, seat: float) -> Parts:
    z, size, front = seat + dice(0.25, 0.45), dice.log(0.018, 0.05), -y * dice(0.5, 0.95)
    kind = dice.random()
    if kind < 0.35:
        return mirrored([bent_tube([(x, front, seat - 0.03), (x, front, z), (x, y + 0.06, z)], size, dice(0.05, 0.25))])
    if kind < 0.8:
        width = size * dice(1, 2)
        rest = box((x - width, x + width), (front - 0.05, y + 0.08), (z - size, z + size / 2), dice.pick(0, 0.6))
        return mirrored([rest, loft((x - size / 2, front, seat - 0.06), (x, front, z), size)])
    return mirrored([cushion((x - size, x + 2.5 * size), (front, y + 0.05), (seat - 0.08, z), dice(0, 0.06))])


def chair(dice: Dice) -> Parts:
    """Also stools and benches."""
    x, y = dice(0.38, 0.6) if dice.chance(0.85) else dice(0.9, 1.4), dice(0.38, 0.55)
    height, half = dice(0.6, 1) if dice.chance(0.88) else dice(1.1, 1.6), dice.log(0.014, 0.09)
    if dice.chance(0.13):
        edges = np.linspace(-y, y, dice.randint(4, 8))
        parts: Parts = [box((-x, x), (a, b - dice(0.02, 0.06)), (height, height + 0.04)) for a, b in pairwise(edges)]
        parts += mirrored([box((x - 0.12, x - 0.04), (-y, y), (height - 0.06, height))])
    else:
        dip = (0, -dice.maybe(0.3, 0, 0.12), dice.maybe(0.3, 0, 0.1) / x, -dice.maybe(0.2, 0, 0.2))
        parts = [plate((0, 0, height), 2, panel(dice, x, y), half, dice.maybe(0.6, 0, half), dip)]
    inset = dice(0.8, 0.97)
    parts += supports(dice, x * inset, y * inset, height)
    if dice.chance(0.87):
        parts += backrest(dice, x * dice(0.85, 1), y * 0.9, (height, height + dice(0.55, 1.25)))
        if dice.chance(0.4):
            parts += armrests(dice, x * 0.97, y * 0.9, height)
    return parts


def rack(dice: Dice) -> Parts:
    """Open shelving, trolleys and two-tier tables: boards held by posts or side panels."""
    x, y, height, size = dice(0.4, 1), dice(0.2, 0.6), dice(0.5, 2), dice.log(0.016, 0.045)
    # The posts always show below the lowest board, so that a plain wireframe box can only mean a solid one.
    levels = np.linspace(height * dice(0.08, 0.25), height, dice.randint(2, 2 + int(height * 2)))
    parts: Parts = []
    for level in levels:
        if level == height or dice.chance(0.7):
            parts.append(box((-x, x), (-y, y), (level - size, level + size * 0.3)))
        else:
            parts += mirrored([loft((x - size, -y, level), (x - size, y, level), size)])
            parts += mirrored([loft((-x, y - size, level), (x, y - size, level), size)], 1)
    top = height + dice.maybe(0.3, 0.05, 0.25)
    if dice.chance(0.3):
        return parts + mirrored([box((x - size, x), (-y, y), (0, top))])
    return parts + mirrored(mirrored([lathe((0, top), size, (x - size, y - size), dice.pick(0, 0, 2))]), 1)


def sofa(dice: Dice) -> Parts:
    seats = dice.pick(1, 1, 2, 2, 3)
    x, y, floor = seats * dice(0.26, 0.36), dice(0.36, 0.5), dice.maybe(0.7, 0.04, 0.22)
    seat, soft = floor + dice(0.12, 0.3), dice.log(0.015, 0.12)
    arm, back, top = dice(0.06, 0.25), dice(0.08, 0.25), seat + dice(0.35, 0.8)
    lean = dice.maybe(0.5, 0.03, 0.2)
    parts: Parts = [
        cushion((-x - 0.02, x + 0.02), (-y, y), (floor, seat), soft / 2),
        loft(
            (0, y, floor), (0, y, top), x + arm * dice(0, 1), [back / 2, back * dice(0.3, 0.5)], 0, [0, lean], 0.6, soft
        ),
    ]
    if dice.chance(0.85):
        rest = dice(seat + 0.15, min(top, seat + 0.45))
        parts += mirrored([cushion((x, x + arm), (-y, y + back / 2), (floor, rest), soft)])
        if dice.chance(0.3):
            ends = [(x + arm * 0.65, end, rest - 0.03) for end in (-y, y)]
            parts += mirrored([loft(ends[0], ends[1], arm * 0.7, roundness=2, bevel=0.03)])
    pad, pillow = dice.maybe(0.8, 0.08, 0.18), dice.maybe(0.6, 0.08, 0.2)
    for left, right in pairwise(np.linspace(-x, x, seats + 1)):
        if pad:
            parts.append(cushion((left, right), (-y - 0.02, y), (seat - 0.02, seat + pad), soft))
        if pillow:
            centre, half = (left + right) / 2, (right - left) / 2
            ends = [(centre, y - back / 2 - pillow * 0.4, level) for level in (seat + pad - 0.03, top + 0.05)]
            parts.append(loft(ends[0], ends[1], half, pillow * 0.6, 0, [-0.04, lean + 0.03], 0.9, soft))
    if not floor and dice.chance(0.5):
        # A skirt, with nothing behind it.
        parts.append(cut(box((-x + 0.02, x - 0.02), (-y + 0.06, y - 0.04), (-0.003, seat * dice(0.4, 0.7)))))
    return parts + (four_legs(dice, x + arm * 0.5, y * 0.95, floor + 0.02)[:4] if floor else [])


def fronts(dice: Dice, x: Span, y: float, z: Span) -> Parts:
    """Doors or drawers with their handles, on the face at y."""
    rows, proud, gap = dice.pick(1, 1, 2, 3, 4), dice(0.005, 0.035), dice(0.008, 0.04)
    centre, knob = (x[0] + x[1]) / 2, dice.random()
    stand, edge = dice(0.03, 0.08), dice.pick(-0.36, 0.36)
    parts: Parts = []
    for low, high in pairwise(np.linspace(*z, rows + 1)):
        parts.append(box((x[0] + gap, x[1] - gap), (y - proud, y + 0.02), (low + gap, high - gap), axis=1))
        level, out, reach = (low + high) / 2, y - proud, min(0.15, (x[1] - x[0]) / 4)
        if knob < 0.25:
            parts.append(ball((centre, out - stand / 2, level), stand * 0.6))
        elif knob < 0.45:
            parts.append(box((centre - reach, centre + reach), (out - stand, out), (level, level + 0.025), axis=0))
        elif knob < 0.75:
            along = np.array([reach, 0, 0] if rows > 1 else [0, 0, min(0.2, (high - low) / 4)])
            at = np.array([centre if rows > 1 else centre + edge * (x[1] - x[0]), out, level])
            held = at - (0, stand, 0)
            parts.append(bent_tube([at - along, held - along, held + along, at + along], 0.012, 0.02))
    return parts


def shelves(dice: Dice, x: Span, y: float, z: Span, wall: float) -> Parts:
    """Open compartments, cut into a carcass of half depth y, some with things in them."""
    rows, back = dice.randint(1, max(1, int((z[1] - z[0]) / 0.27))), y + dice.pick(-0.035, -0.035, -0.035, 0.05)
    left, right, stocked = x[0] + wall / 2, x[1] - wall / 2, dice.chance(0.2)
    parts: Parts = []
    for low, high in pairwise(np.linspace(z[0] + wall / 2, z[1] - wall / 2, rows + 1)):
        parts.append(cut(box((left, right), (-y - 0.003, back), (low + wall / 2, high - wall / 2), axis=1)))
        if stocked:
            start, end = np.sort(dice.several(2, left, right))
            parts.append(box((start, end), (-y * dice(0.3, 0.9), y * 0.9), (low, low + (high - low) * dice(0.5, 0.85))))
    return parts


def cabinet(dice: Dice) -> Parts:
    x, y, height = dice(0.3, 1), dice(0.16, 0.5), dice(0.55, 2)
    floor, wall = dice.maybe(0.55, 0.04, 0.3), dice(0.036, 0.07)
    z = floor, floor + height
    parts: Parts = [box((-x, x), (-y, y), z)]
    openness = dice.pick(0, 0, 0.5, 0.5, 1)
    edge = x - wall / 2
    for column in pairwise(np.linspace(-edge, edge, dice.randint(2, 2 + int(x * 3.2)))):
        for span in pairwise([z[0], *[floor + height * dice(0.3, 0.7)] * dice.chance(0.35), z[1]]):
            parts += shelves(dice, column, y, span, wall) if dice.chance(openness) else fronts(dice, column, -y, span)
    if dice.chance(0.45):
        lip = dice(0.01, 0.06)
        parts.append(box((-x - lip, x + lip), (-y - lip, y), (z[1], z[1] + dice(0.02, 0.07))))
    if floor and dice.chance(0.4):
        front = -y + dice(0, 0.1)
        parts.append(box((-x + 0.02, x - 0.02), (front, dice.pick(y, y, front + wall)), (0, floor)))
        parts += mirrored([box((x - wall, x), (-y, y), (0, floor))]) * dice.chance(0.5)
    elif floor:
        parts += four_legs(dice, x, y, floor)[:4]
    return parts


def table(dice: Dice) -> Parts:
    """Also desks."""
    x, height, half = dice(0.55, 1), dice(0.45, 1.4), dice.log(0.012, 0.05)
    y = x if dice.chance(0.3) else dice(0.3, 0.65)
    roundness = dice.pick(0, 0, 0, 0.15, 2) if x != y else dice.pick(0, 2, 2)
    parts: Parts = [box((-x, x), (-y, y), (height - half, height + half), roundness, dice.maybe(0.3, 0, half))]
    inset = dice(0.55, 0.72) if roundness > 1 else dice.pick(1, dice(0.8, 0.98))
    parts += supports(dice, x * inset, y * inset, height)
    if roundness < 1 and dice.chance(0.3):
        span, z = (x * inset - dice(0.4, 0.7), x * inset), (height * dice.pick(0, 0.1, 0.5, 0.8), height)
        drawers = [box(span, (-y * inset, y * inset), z), *fronts(dice, span, -y * inset, z)]
        parts += mirrored(drawers) if dice.chance(0.4) else drawers
    if roundness < 1 and dice.chance(0.12):
        top = height + dice(0.3, 0.8)
        parts += mirrored([box((x - 0.04, x), (y * 0.2, y), (height, top))])
        parts += [box((-x, x), (y * 0.2, y), (top - 0.04, top))]
        parts += [box((-x, x), (y - 0.03, y), (height, top))] * dice.chance(0.6)
    return parts


def bed(dice: Dice) -> Parts:
    x, floor = dice(0.45, 0.9), dice(0.03, 0.35)
    top = floor + dice(0.04, 0.2)
    mattress = top + dice(0.08, 0.2)
    parts: Parts = [box((-x, x), (-1, 1), (floor, top)), *four_legs(dice, x, 1, floor)[:4]]
    parts.append(cushion((-x + 0.02, x - 0.02), (-0.97, 0.97), (top - 0.04, mattress), dice(0.02, 0.08)))
    if dice.chance(0.4):
        # Side boards that hide the space beneath.
        parts += mirrored([box((x - 0.02, x + 0.02), (-1, 1), (floor * dice(0, 1), top + dice(0, 0.25)))])
    if dice.chance(0.35):
        # A blanket that hangs over the sides.
        hem, out = mattress - dice(0.5, 1) * (mattress - floor / 2), x + dice(0.02, 0.08)
        drape = [(out, hem), (out, mattress - 0.04), (x - 0.06, mattress + 0.04)]
        drape += [(-across, level) for across, level in drape[::-1]]
        lining = [
            (across - np.sign(across) * 0.035, level - 0.06 * (level > mattress)) for across, level in drape[::-1]
        ]
        parts.append(plate((0, -0.25, 0), 1, drape + lining, 0.72, 0.01))
    parts += backrest(dice, x, 0.98, (floor, mattress + dice(0.2, 0.6)))
    if dice.chance(0.5):
        parts.append(box((-x, x), (-1.03, -0.98), (floor, mattress + dice(0, 0.25))))
    if dice.chance(0.6):
        parts += mirrored([cushion((0.02, x * 0.85), (0.55, 0.92), (mattress - 0.03, mattress + 0.1), 0.06)])
    return parts
