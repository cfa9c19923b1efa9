"""A few boxes that match a surface: chosen one at a time with their mirror images, and then fitted together."""

from dataclasses import dataclass
from itertools import combinations

import numpy as np

from ...geometry.arrays import Array, unit
from ..boxes import Boxes
from ..extract.tree import ALIKE, THINNEST
from ..fit import fit
from .box_search import LEAST_TILT, SEED_WORTH, best_box, boxes_from, turns_towards
from .rounds import around_round_part
from .voxels import CELL, Voxels

# More would be no easier to edit than the mesh.
MOST_BOXES = 28
# A box must score at least this share of the whole shape's score.
LEAST_GAIN = 0.004
# A part stays if it takes this much off the mean distance from the surface to the boxes.
LEAST_USE = 2e-4
# A foot counts this many times as much, as it carries the shape.
FOOT_BONUS = 15
# In a shape of diagonal 2, two bars become one if their ends are this near to one line.
CROOKED = 0.025
# Those two bars must also leave no longer gap between them than this.
BAR_GAP = 0.12
# The cosine of the angle within which a box faces a mirror plane, and is centred on it in place of getting an image.
SQUARE_ON = 0.99
# A rod's two short sides differ by less than this factor.
ROD = 1.3


@dataclass(frozen=True)
class _Part:
    """Nine numbers: a centre, a size and a rotation vector. Each row of `images` has the signs that give one box."""

    numbers: Array
    images: Array

    @property
    def boxes(self) -> Boxes:
        return boxes_from(self.numbers * self.images)


def carve(voxels: Voxels, rng: np.random.Generator) -> Boxes:
    target = voxels.visible[:20_000]
    parts = _fitted(_greedy_parts(voxels, rng), target, bars_turn=True)
    return Boxes.join(part.boxes for part in _fitted(_without_chips(_with_whole_bars(parts), target[:6000]), target))


def _greedy_parts(voxels: Voxels, rng: np.random.Generator) -> list[_Part]:
    least_gain = LEAST_GAIN * voxels.worth.clip(0).sum()
    parts: list[_Part] = []
    misses = 0
    while sum(len(part.images) for part in parts) < MOST_BOXES and misses < 3 and (voxels.worth > SEED_WORTH).any():
        part = _with_images(around_round_part(best_box(voxels, rng), voxels), voxels)
        if parts and voxels.gain(part.boxes[0]) < least_gain / len(part.images) ** 0.5:
            misses += 1
        else:
            parts.append(part)
            for index in range(len(part.images)):
                voxels.take(part.boxes[index])
    return parts


def _fitted(parts: list[_Part], target: Array, bars_turn: bool = False) -> list[_Part]:
    owners = np.repeat(np.arange(len(parts)), [len(part.images) for part in parts])
    signs, start = np.concatenate([part.images for part in parts]), np.array([part.numbers for part in parts])
    start[:, 6:] *= np.abs(start[:, 6:]) > LEAST_TILT
    # Exact zeros stay: they are what keeps a box straight, or on a mirror plane.
    slack = np.where(start == 0, 0, np.inf)
    slack[:, [1, 3, 4, 5]] = np.inf
    if bars_turn:
        # The search often takes the straight middle of a bent leg.
        is_bar = start[:, 3:6].max(axis=1) > 4 * np.median(start[:, 3:6], axis=1)
        on_x, on_z = start[:, 0] == 0, start[:, 2] == 0
        may_turn = (
            is_bar[:, None] & ~np.c_[on_z, on_x | on_z, on_x] & (start[:, 3:6].argmax(axis=1)[:, None] != range(3))
        )
        slack[:, 6:][may_turn] = np.inf
    limits = np.stack([-slack, slack])
    limits[0, :, 3:6] = THINNEST
    found = fit(
        lambda tried: boxes_from(tried.reshape(-1, 9)[owners] * signs), start.ravel(), limits.reshape(2, -1), target, 7
    )
    return [_Part(numbers, part.images) for numbers, part in zip(found.reshape(-1, 9), parts, strict=True)]


def _with_whole_bars(parts: list[_Part]) -> list[_Part]:
    """Join bars that lie end to end. The search finds a thin leg in pieces if it wavers or has a gap."""
    for first, second in combinations(parts, 2):
        for image in second.images if np.array_equal(first.images, second.images) else ():
            if (bar := _bar_through(np.stack([first.numbers, second.numbers * image]))) is not None:
                return _with_whole_bars(
                    [_Part(bar, first.images), *(p for p in parts if p is not first and p is not second)]
                )
    return parts


def _bar_through(pair: Array) -> Array | None:
    boxes = boxes_from(pair)
    order = np.argsort(boxes.sizes, axis=1)
    sizes, edges = np.take_along_axis(boxes.sizes, order, 1), boxes.poses[[0, 1], order[:, 2] + 1]
    if (sizes[:, 2] < 1.5 * sizes[:, 1]).any() or np.ptp(sizes[:, :2], axis=0).max() > CROOKED:
        return None
    ends = np.concatenate([boxes.centres - edges / 2, boxes.centres + edges / 2])
    first, last = ends[list(np.unravel_index(np.linalg.norm(ends[:, None] - ends, axis=-1).argmax(), (4, 4)))]
    along, length = unit(last - first), np.linalg.norm(last - first)
    if np.linalg.norm(np.cross(ends - first, along), axis=1).max() > CROOKED or length > sizes[:, 2].sum() + BAR_GAP:
        return None
    size, axis = pair[sizes[:, 2].argmax(), 3:6].copy(), np.abs(along).argmax()
    if size.argmax() != axis:
        return None
    size[axis] = length
    return np.r_[(first + last) / 2, size, turns_towards(along[None])[0]]


def _without_chips(parts: list[_Part], target: Array) -> list[_Part]:
    """Drop the parts that bring the boxes hardly nearer to the surface, such as those that round off a corner."""
    parts, distances = list(parts), [np.abs(part.boxes.distances(target)).min(axis=0) for part in parts]
    floor = target[:, 1].min()
    while len(parts) > 1:
        nearest, second = np.partition(distances, 1, axis=0)[:2]
        use = np.bincount(np.argmin(distances, axis=0), (second - nearest - CELL).clip(0, 0.15), len(parts))
        use *= [
            (FOOT_BONUS if part.boxes.bounds[0, 1] < floor + CELL else 1) / len(part.images) ** 0.5 for part in parts
        ]
        if use.min() > LEAST_USE * len(target):
            break
        del parts[use.argmin()], distances[use.argmin()]
    return parts


def _with_images(part: Array, voxels: Voxels) -> _Part:
    """Centre the part on each mirror plane, or give it an image across it, if the shape is symmetric there."""
    images = np.ones((1, 9))
    for axis in (0, 2):
        flip = 1 - 2 * np.eye(3)[axis]
        signs = np.r_[flip, 1, 1, 1, -flip]
        box, image = boxes_from(part[None]), boxes_from(part[None] * signs)
        is_forced, low, high = axis in voxels.mirrors, *box.bounds[:, axis]
        is_square_on = box.frames[0, axis, axis] > SQUARE_ON
        # A rod that runs along the plane may be spun about its own length, and is still its own image.
        least, middle, most = np.argsort(box.sizes[0])
        is_rod = box.sizes[0, middle] < ROD * box.sizes[0, least] and abs(part[axis]) < CELL
        is_square_on |= is_rod and abs(box.frames[0, most, axis]) < np.sqrt(1 - SQUARE_ON**2)
        if box.differences(image)[0, 0] < 1.5 * ALIKE or (is_forced and is_square_on and low < CELL and high > -CELL):
            part = np.where(signs < 0, 0, part + np.eye(9)[3 + axis] * 2 * abs(part[axis]))
        elif is_forced or (low * high > 0 and voxels.gain(image) > 0.7 * voxels.gain(box) > 0):
            images = np.concatenate([images, images * signs])
    return _Part(part, images)
