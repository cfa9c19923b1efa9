"""Some strokes of a drawing, summed up, and how far another such clump may be and still belong with them."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..geometry.arrays import Array

# Ink is length drawn, over size. A line has 1, an arch under 2, and a closed outline more.
LINE_INK = 2.0
OUTLINE_INK = 2.4
# Spread across the longest direction, as a share of the spread along it. Less than this makes a rod.
ROD_SPREAD = 0.13
# Spread out of a plane, as a share of the lesser spread in it. A shaky hand stays under this.
FLAT_SPREAD = 0.15
# Planes count as square to an axis, within about 25 degrees.
ALIGNED = 0.9

# The gaps below are shares of a clump's size.
# Two things that each stand by themselves are one only if they all but touch.
TOUCH = 0.1
# The gap that a hasty hand leaves between parts, and the less that it leaves before a mere dot.
NEAR = 0.35
NEAR_DOT = 0.08
# Legs and feet may stop this far short of what they carry, and so may a back or a lampshade.
UNDER = 1.0
# Lines by themselves, cross-sections of one shape, and views of one shape may be this far apart.
LOOSE = 2.0
# Bottoms that differ by less than this share of the smaller height are on one floor.
FLOOR = 0.12
# The hand's error in the edges of a box.
MARGIN = 0.06
# In a loose drawing, a gap of this many times the mean of those already crossed is nothing unusual.
USUAL_GAPS = 4.0
# A clump under this share of another's size is a dot beside it.
DOT = 0.02
# Views of one shape share this much of their range along the axis that both show.
VIEW_AGREEMENT = 0.7


@dataclass(frozen=True, eq=False)
class Clump:
    """The strokes' box and length, and the number, mean and scatter matrix of even samples along them.

    `looseness` is the mean gap, by length of stroke, that was crossed to put the clump together.
    """

    low: Array
    high: Array
    length: float
    samples: int
    mean: Array
    scatter: Array
    looseness: float = 0.0

    def joined(self, other: Clump, gap: float) -> Clump:
        crossed = self.looseness * self.length + other.looseness * other.length + gap * min(self.length, other.length)
        samples, shift = self.samples + other.samples, other.mean - self.mean
        return Clump(
            np.minimum(self.low, other.low),
            np.maximum(self.high, other.high),
            self.length + other.length,
            samples,
            self.mean + shift * other.samples / samples,
            self.scatter + other.scatter + np.outer(shift, shift) * self.samples * other.samples / samples,
            crossed / (self.length + other.length or 1),
        )

    @cached_property
    def size(self) -> float:
        return float((self.high - self.low).max())

    @cached_property
    def _spread(self) -> tuple[Array, Array]:
        """From least to most, with the direction of the least."""
        squares, directions = np.linalg.eigh(self.scatter)
        return np.sqrt(squares.clip(0)), directions[:, 0]

    @property
    def normal(self) -> Array:
        return self._spread[1]

    @property
    def is_line(self) -> bool:
        return self.length <= LINE_INK * self.size

    @property
    def is_figure(self) -> bool:
        """Whether it could be an object by itself, as a line, a rod or a dot is seldom meant to be."""
        _, middle, most = self._spread[0]
        return bool(self.length > OUTLINE_INK * self.size and middle > ROD_SPREAD * most)

    @property
    def is_flat(self) -> bool:
        least, middle, _ = self._spread[0]
        return bool(least < FLAT_SPREAD * middle and not self.is_line)

    @property
    def is_body(self) -> bool:
        return self.is_figure and not self.is_flat

    def is_on(self, floor: float) -> bool:
        return bool(abs(self.low[2] - floor) < FLOOR * (self.high[2] - self.low[2]))

    def share_within(self, other: Clump) -> Array:
        """For each axis, how much of this clump's range lies in the other's."""
        margin = MARGIN * other.size
        shared = np.minimum(self.high, other.high + margin) - np.maximum(self.low, other.low - margin)
        extent = self.high - self.low
        return np.divide(shared.clip(0), extent, out=(shared >= 0).astype(float), where=extent > 0)


def widest_gap(one: Clump, other: Clump) -> float:
    """How far apart two clumps may be and still be parts of one object."""
    small, large = sorted((one, other), key=lambda clump: clump.size)
    if large.is_line and small.size < NEAR * large.size and small.is_figure:
        # A long slip of the hand must not take in whatever it passes.
        return NEAR * small.size
    within = small.share_within(large)
    if within.min() > 0.5 and not _stand_side_by_side(small, large, within):
        return np.inf
    near = min(NEAR * large.size, NEAR_DOT * large.size + small.size)
    if small.size < DOT * large.size:
        return near
    usual = min(USUAL_GAPS * max(small.looseness, large.looseness), UNDER * large.size)
    if _stand_side_by_side(small, large, within):
        return max(usual, TOUCH * small.size)
    joint_size = (np.maximum(small.high, large.high) - np.minimum(small.low, large.low)).max()
    # A mark that does not enlarge the grid costs its neighbour no detail, and is better made at that one's scale.
    is_harmless = not small.is_figure and joint_size < (1 + MARGIN) * large.size
    near = max(NEAR * large.size if is_harmless else near, usual)
    if not (large.is_body or small.is_figure) or not large.is_figure:
        return max(near, LOOSE * small.size)
    if small.is_flat and large.is_flat and (_faces(small, large) or _are_views(small, large)):
        return LOOSE * large.size
    if within[:2].min() > 0.5:
        is_under = small.mean[2] < large.mean[2]
        return max(near, min(UNDER * large.size, np.inf if is_under else LOOSE * small.size))
    return max(near, LOOSE * small.size if small.is_flat and _faces(small, large) else 0)


def _stand_side_by_side(small: Clump, large: Clump, within: Array) -> bool:
    """Two bodies on one floor, of which the smaller is not just a foot or a wheel under the larger."""
    return bool(
        small.is_on(large.low[2])
        and within[:2].prod() < 0.75
        and all(clump.is_body and clump.looseness < TOUCH * clump.size for clump in (small, large))
    )


def _faces(flat: Clump, other: Clump) -> bool:
    """Whether the other lies ahead of a flat clump, as the next ring of a vase does."""
    offset = flat.mean - other.mean
    ahead = offset @ flat.normal
    return bool(np.linalg.norm(offset - ahead * flat.normal) < min(other.size / 2, abs(ahead)))


def _are_views(small: Clump, large: Clump) -> bool:
    """Drawings on two axis planes that agree along the third axis, like the walls of a box's corner."""
    normals = np.abs([small.normal, large.normal])
    across = set(normals.argmax(axis=1))
    if len(across) < 2 or normals.max(axis=1).min() < ALIGNED:
        return False
    (axis,) = {0, 1, 2} - across
    return bool(min(small.share_within(large)[axis], large.share_within(small)[axis]) > VIEW_AGREEMENT)
