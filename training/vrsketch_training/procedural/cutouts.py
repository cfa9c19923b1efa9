"""Flat drawings made solid: letters, gears, boards with holes, cookies and faces."""

from __future__ import annotations

import string
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from PIL import Image, ImageDraw, ImageFont
from scipy import ndimage
from skimage.measure import find_contours

from vrsketch.geometry.arrays import Array

from .dice import Dice
from .kit import Parts, blob, oval
from .parts import Axes, Curves, Placed, Role, rounded_corner

# The side of the image that a cut-out is drawn in, in pixels and in the shape's units.
PIXELS = 256
SIDE = 3.2
PIXEL = SIDE / PIXELS


@dataclass(frozen=True, kw_only=True)
class Cutout(Placed):
    """`rim` is an image of the distance to the outline, and `half` one of half the thickness.

    `marks` are lines that are drawn on the front and change nothing, such as eyes.
    """

    rim: Array
    half: Array
    is_soft: bool
    marks: Sequence[Array]

    def hull(self) -> Array:
        u, v = (np.argwhere(self.rim < 0)[::3].T - PIXELS / 2) * PIXEL
        return np.concatenate([self.world(u, v, side * self.half[self.rim < 0].max()) for side in (-1, 1)])

    def distance(self, axes: Axes, thinnest: float, band: float) -> Array:
        u, v, w = self.local(axes)
        half = np.maximum(_at(self.half, u, v), thinnest)
        return rounded_corner(_at(self.rim, u, v), np.abs(w) - half, half * self.is_soft)

    def curves(self, dice: Dice) -> Curves:
        half = float(self.half.max())
        for contour in find_contours(self.rim, 0):
            u, v = (contour.T - PIXELS / 2) * PIXEL
            for w in (0,) if self.is_soft or half < 0.02 else (-half, half):
                yield Role.OUTLINE, self.world(u, v, w)
        for u, v in (mark.T for mark in self.marks):
            depth, height = (-_at(self.rim, u, v)).clip(0), _at(self.half, u, v)
            yield Role.OUTLINE, self.world(u, v, -np.sqrt(height**2 - (height - depth).clip(0) ** 2))


def _at(image: Array, u: Array, v: Array) -> Array:
    pixels = np.stack(np.broadcast_arrays(u, v)) / PIXEL + PIXELS / 2
    return np.asarray(ndimage.map_coordinates(image, pixels, order=1, mode="nearest"))


def letters(dice: Dice) -> Parts:
    image = Image.new("L", (2 * PIXELS,) * 2)
    text = dice.choices(2 * string.ascii_uppercase + string.ascii_lowercase + string.digits, k=dice.pick(1, 1, 2, 3, 4))
    size, left = 1.7 * PIXELS // (1 + len(text) * 0.7), 30.0
    font, bold, gap = ImageFont.load_default(size), int(size * dice(0.01, 0.05)), dice(0.03, 0.2) * size
    for letter in text:
        ImageDraw.Draw(image).text((left, PIXELS), letter, 255, font, "lm", stroke_width=bold)
        left += font.getlength(letter) + 2 * bold + gap
    return _made_solid(np.asarray(image.reduce(2))[::-1].T > 127, [], dice.chance(0.1), dice)


def board(dice: Dice) -> Parts:
    """A gear, a plate, a ring or a free outline, often with holes."""
    angles = np.linspace(0, 2 * np.pi, 360, endpoint=False)
    teeth = 1 + dice(0.05, 0.2) * (dice(1, 6) * np.cos(dice.randint(5, 18) * angles)).clip(-1, 1)
    gear, disc = oval(1, 1, count=360) * teeth[:, None], oval(1, dice.pick(1, dice(0.5, 1)), count=120)
    plate, free = oval(1, dice(0.3, 1), dice.pick(dice.log(3, 20), 200), count=200), blob(dice, 1)
    outline, holes = dice.pick(gear, disc, disc, plate, plate, plate, free, free), []
    if outline is gear or outline is disc:
        holes += [dice.pick(disc, disc, oval(1, 1)) * dice(0.2, 0.75)] * dice.chance(0.8)
    for _ in range(dice.pick(0, 0, 0, 4) if holes else dice.pick(0, 1, 1, 1, 2, 3, 5)):
        size, centre = dice.log(0.07, 0.3), dice.several(2, -0.7, 0.7) * np.abs(outline).max(axis=0)
        holes.append(centre + dice.pick(*[oval(size, size)] * 3, oval(size, size * dice(0.4, 1), 30), blob(dice, size)))
    is_soft = dice.chance(0.6 if outline is disc or (outline is free and len(free) > 10) else 0.03)
    return _made_solid(_filled([outline]) & ~_filled(holes), [], is_soft, dice)


def face(dice: Dice) -> Parts:
    """A head with ears, or a cookie. Its eyes and mouth are drawn, but make no holes."""
    height = dice(0.7, 1.25)
    head = oval(0.8, 0.8 * height, dice(1.8, 2.6), dice(-0.2, 0.2), 90) if dice.chance(0.8) else blob(dice, 1)
    outlines, marks = [head], []
    for _ in range(dice.pick(0, 1, 1, 1, 2, 3)):
        turn, ear = dice(-1.3, 1.5), oval(dice(0.18, 0.4), dice(0.12, 0.28), dice(1.5, 2.5)) + (dice(0.8, 0.98), 0)
        ear = ear @ np.array([[np.cos(turn), np.sin(turn)], [-np.sin(turn), np.cos(turn)]]) * (1, height)
        outlines += [ear * (side, 1) for side in (1, -1)[: dice.pick(1, 2, 2, 2)]]
    if dice.chance(0.6):
        marks += [np.concatenate([outline, outline[:1]]) for outline in outlines]
    apart, level, size = dice(0.2, 0.4), dice(0, 0.3), dice.log(0.04, 0.18)
    ring, arc = oval(1, 1, count=16)[[*range(16), 0]], oval(1, 1, count=16)[1:8]
    eye = [ring * (size, size * dice(0.7, 1.4))]
    eye += [line for line in (ring * size * 0.4, arc * size * 1.2 + (0, size * dice(0.8, 1.6))) if dice.chance(0.4)]
    features = [(line + (apart, level)) * (side, 1) for line in eye for side in (1, -1)]
    features.append(dice.pick(arc, arc, ring) * (dice(0.1, 0.5), -dice(0.03, 0.3)) - (0, dice(0.15, 0.35)))
    marks += [*features, ring * dice(0.03, 0.1) - (0, 0.05)][: dice.pick(0, -1, -1, None, None)]
    return _made_solid(_filled(outlines), marks, True, dice)


def _filled(outlines: list[Array]) -> Array:
    image = Image.new("1", (2 * PIXELS,) * 2)
    for outline in outlines:
        ImageDraw.Draw(image).polygon((PIXELS + 2 * outline / PIXEL).ravel().tolist(), 1)
    return np.asarray(image.convert("L").reduce(2)).T > 127


def _made_solid(mask: Array, marks: list[Array], is_soft: bool, dice: Dice) -> Parts:
    """Soft ones swell, and others are cut square."""
    signed = np.where(mask, 0.5 - ndimage.distance_transform_edt(mask), ndimage.distance_transform_edt(~mask) - 0.5)
    rim = ndimage.gaussian_filter(signed.astype(np.float32), 1.5) * np.float32(PIXEL)
    half = np.full_like(rim, dice.pick(0.015, dice.log(0.025, 0.06), dice.log(0.04, 0.16)))
    if is_soft:
        # The radius of the largest disc that covers each place, evened out.
        depth, half = -rim[::2, ::2], np.zeros_like(rim[::2, ::2])
        for radius in np.geomspace(0.02, 0.97 * depth.max(), 6):
            half[ndimage.distance_transform_edt(depth < radius) * 2 * PIXEL < radius + 0.05] = radius
        half = ndimage.gaussian_filter(half.repeat(2, 0).repeat(2, 1), 8) * dice(0.55, 0.95)
    axis = dice.pick(1, 1, 0, 2)
    basis = np.eye(3)[[*np.delete(range(3), axis), axis]]
    return [Cutout(origin=np.zeros(3), basis=basis, rim=rim, half=half, is_soft=is_soft, marks=marks)]
