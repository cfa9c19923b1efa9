"""Animals, people and plants."""

import numpy as np

from vrsketch.geometry.arrays import Array, unit

from .dice import Dice
from .kit import BALL, Parts, ball, blended, lathe, loft, mirrored, oval, plate, smooth, tube


def animal(dice: Dice) -> Parts:
    length, girth, hip = dice(0.45, 0.8), dice(0.16, 0.4), dice(0.35, 1)
    belly = girth * BALL ** dice(0.5, 1) * smooth(dice.several(4, 0.8, 1.1), len(BALL))
    parts: Parts = [loft((0, -length, hip), (0, length, hip), belly * dice(0.75, 1), belly, roundness=2)]
    limb, posts = girth * dice(0.18, 0.4), dice.chance(0.35)
    for y in dice.pick((-0.65, 0.65), (-0.65, 0.65), (-0.65, 0.65), (0.1,), (-0.6, 0, 0.6)):
        x, y = girth * 0.55, y * length
        path = [(x, y, hip), (x * dice(1, 1.5), y + dice(-0.12, 0.12), hip / 2), (x * dice(1, 1.6), y, 0)]
        leg = tube(path, [limb * dice(1.2, 1.8), limb, limb * dice(0.6, 1)], 5)
        parts += mirrored([lathe((0, hip), limb * np.array([dice(0.7, 1.1), 1]), (x, y * 0.9)) if posts else leg])
    head, skull = np.array([0, -length - dice(0.05, 0.3), hip + dice(0, 0.65)]), dice(0.13, 0.3)
    parts += [tube([(0, -length * 0.65, hip), head], [girth * 0.65, skull * 0.6]), ball(head, skull)]
    if dice.chance(0.7):
        parts.append(
            tube([head, head + np.array([0, -dice(1, 1.9), -dice(0, 0.8)]) * skull], [skull * 0.7, skull * 0.4])
        )
    if dice.chance(0.7):
        ear = head + skull * np.array([(0.5, 0.1, 0.6), (dice(0.6, 1.5), 0.2, dice(1, 2.2))])
        parts += mirrored([tube(ear, [skull * 0.3, 0.02])])
    if dice.chance(0.8):
        tail = [(0, length * 0.85 + step, hip + step * dice(-1, 1)) for step in np.linspace(0, dice(0.2, 0.7), 3)]
        parts.append(tube(tail, [dice(0.03, 0.13), 0.02], 6))
    return blended(parts, dice(0.03, 0.12))


def steed(dice: Dice) -> Parts:
    """Horses, deer and dogs: four long legs, and a neck that carries a tapering head."""
    length, girth, hip = dice(0.5, 0.75), dice(0.2, 0.34), dice(0.7, 1.25)
    belly, limb = girth * BALL ** dice(0.35, 0.8) * smooth(dice.several(4, 0.85, 1.1), len(BALL)), dice(0.05, 0.1)
    parts: Parts = [loft((0, -length, hip), (0, length, hip), belly * dice(0.8, 1), belly, roundness=2)]
    x, stride = limb + dice(0.05, 0.12), dice.maybe(0.3, 0, 0.2)
    for y in (-length * dice(0.55, 0.75), length * dice(0.55, 0.78)):
        knee, radii = dice(-0.06, 0.08), [limb * dice(1, 1.7), limb, limb * dice(0.7, 1)]
        for side in (-1, 1):
            path = [(side * x, y, hip), (side * x, y + knee, hip / 2), (side * x, y + side * stride, 0)]
            parts.append(tube(path, radii, 5))
    poll, skull = np.array([0, -length - dice(0, 0.25), hip + dice(0.35, 0.85)]), dice(0.11, 0.19)
    muzzle = poll + np.array([0, -dice(0.2, 0.45), -dice(0.05, 0.35)])
    parts += [tube([(0, -length * 0.65, hip), poll], [girth * 0.8, skull]), tube([poll, muzzle], [skull, skull * 0.6])]
    if dice.chance(0.5):
        tip = poll + np.array([dice(0.08, 0.3), dice(-0.1, 0.15), skull + dice.log(0.08, 0.6)])
        parts += mirrored([tube([poll + (skull * 0.4, 0, skull * 0.6), tip], [dice(0.025, 0.05), 0.02])])
    if dice.chance(0.55):
        tail = [
            (0, length * 0.9, hip + 0.1),
            (0, length + 0.15, hip + dice(-0.1, 0.2)),
            (0, length + 0.3, hip * dice(0.4, 1.3)),
        ]
        parts.append(tube(tail, dice(0.025, 0.06), 6))
    return blended(parts, dice(0.02, 0.08))


def person(dice: Dice) -> Parts:
    """From a stick figure to a teddy bear or a robot."""
    stick = dice.chance(0.45)
    limb, hip, neck = dice(0.028, 0.044) if stick else dice(0.06, 0.17), dice(0.55, 1), dice(1.35, 1.6)
    head, chest = dice(0.14, 0.33), 0 if stick else dice(0.2, 0.42)
    parts: Parts = [tube([(0, 0, hip), (0, 0, neck + 0.05)], limb), ball((0, 0, neck + head * 0.9), head, int(stick))]
    if not stick:
        torso = chest * BALL ** dice(0.2, 0.8) * smooth(dice.several(3, 0.75, 1.1), len(BALL))
        parts.append(
            loft((0, 0, hip - 0.12), (0, 0, neck), torso, torso * dice(0.6, 1), roundness=dice.pick(0.4, 2, 2))
        )
    depth = dice.pick(0, 0.2)
    for side in (-1, 1):
        for x, z, angle, reach in ((0.7, neck - 0.17, dice(0.4, 2.3), 0.36), (0.5, hip, dice(0.03, 0.5), hip / 2)):
            path = [np.array([side * x * chest, 0, z])]
            for turn in (angle, angle + dice.maybe(0.6, -0.6, 0.6)):
                path.append(path[-1] + (side * reach * np.sin(turn), dice(-depth, depth), -reach * np.cos(turn)))
            parts.append(tube(path, [limb, limb if stick else limb * 0.65]))
    return blended(parts, dice(0.01, 0.04) if stick else dice(0.02, 0.1))


def plant(dice: Dice) -> Parts:
    """Trees, cacti and mushrooms."""
    trunk, height = dice.log(0.04, 0.25), dice(0.9, 1.5)
    parts: Parts = [lathe((0, height), trunk * smooth([dice(1, 1.6), 1, dice(0.7, 1)], 9))]
    kind = dice.random()
    if kind < 0.35:
        crown = dice(0.5, 1) * dice.pick(BALL[20:], np.array([1, 0.0]), BALL)
        return [*parts, lathe((height - 0.1, height + dice(0.4, 1.2)), crown)]
    for _ in range(dice.randint(2, 5)):
        start = np.array([0, 0, height * dice(0.4, 1)])
        out: Array = unit(np.array([dice(-1, 1), dice(-1, 1), 0])) * dice(0.35, 0.7)
        end = start + out + (0, 0, dice(0.2, 0.7))
        parts.append(tube([start, start + out * 0.7 + (0, 0, 0.12), end], [trunk * 0.7, trunk * dice(0.3, 0.7)], 6))
        if kind < 0.6:
            parts.append(ball(end, dice(0.2, 0.45)))
        elif kind < 0.75:
            leaf = oval(dice(0.15, 0.4), dice(0.15, 0.4), 1.6, count=20)
            parts.append(plate(end, 2, leaf, 0.012, bend=dice.several(4, -0.6, 0.6)))
    return blended(parts, dice(0.02, 0.08))
