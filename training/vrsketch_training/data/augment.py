"""Random changes to a training pair: to shape and sketch alike, and to how the sketch was drawn."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from scipy.spatial.transform import Rotation

from vrsketch.geometry.arrays import Array, unit
from vrsketch.geometry.sketch import Sketch
from vrsketch.models.tokens import Kind, Tokens
from vrsketch.synthesis.hand import add_hand_error
from vrsketch.synthesis.order import depth_first

# The error of a hand that snaps to a surface, for a shape whose longest side is 2.
STEADIEST = 0.0015
# The error of a hasty hand in the air.
SHAKIEST = 0.026


@dataclass(frozen=True)
class Warp:
    """A turn, a stretch and a gentle bend."""

    matrix: Array
    waves: Array
    phases: Array
    sway: Array

    @classmethod
    def stretching(cls, rng: np.random.Generator) -> Warp:
        matrix, zeros = np.diag(rng.lognormal(0, 0.1, 3)).astype(np.float32), np.zeros((3, 3), np.float32)
        return cls(matrix, zeros, zeros[0], zeros)

    @classmethod
    def random(cls, rng: np.random.Generator) -> Warp:
        kind = rng.random()
        # Few are turned far, because the engine turns a sketch to face along an axis.
        tilt = rng.normal(0, 0.04, 3) * (kind < 0.32) + (0, 0, rng.uniform(0, 2 * np.pi) * (kind < 0.17))
        turn = Rotation.random(random_state=rng) if kind < 0.07 else Rotation.from_rotvec(tilt)
        matrix = turn.as_matrix() * rng.lognormal(0, 0.09, 3)
        sway = rng.normal(0, rng.uniform(0.005, 0.04), (3, 3)) * (rng.random() < 0.2)
        arrays = matrix, rng.normal(0, 1.4, (3, 3)), rng.uniform(0, 2 * np.pi, 3), sway
        return cls(*(array.astype(np.float32) for array in arrays))

    def backward(self, points: Array) -> Array:
        """Where warped points came from."""
        straight = points @ np.linalg.inv(self.matrix).T
        return straight + self._bend(straight) if self.sway.any() else straight

    def forward(self, points: Array) -> Array:
        straight = points
        for _ in range(6 * bool(self.sway.any())):
            straight = points - self._bend(straight)
        return straight @ self.matrix.T

    def _bend(self, points: Array) -> Array:
        return np.sin(points @ self.waves + self.phases) @ self.sway


def redraw(sketch: Sketch, shakiness: float, rng: np.random.Generator) -> Sketch:
    """Draw a clean sketch as a person might. `shakiness` runs from 0 to 1."""
    if rng.random() < 0.4:
        sketch = sketch.keep(rng.random(len(sketch.points)) > rng.uniform(0, 0.03) * (sketch.travel > 1))
    order = np.arange(len(sketch))
    if rng.random() < 0.2:
        order = np.repeat(order, 1 + (rng.random(len(sketch)) < rng.uniform(0.1, 0.6)))
    sketch = sketch.take(order, reverse=rng.random(len(order)) < 0.5)
    sketch = add_hand_error(sketch, STEADIEST * (SHAKIEST / STEADIEST) ** shakiness, rng)
    if rng.random() < 0.12:
        # Some tools keep only a few points of each stroke.
        sketch = sketch.thin(np.arange(len(sketch.points)) % rng.integers(3, 7) == 0)
    return sketch


def reorder(sketch: Sketch, rng: np.random.Generator) -> Sketch:
    """Go from stroke to nearby stroke, or work upwards or downwards."""
    if rng.random() < 0.7:
        return depth_first(sketch, rng)
    height = sketch.points[(sketch.starts + sketch.ends) // 2, 2] + rng.normal(0, 0.15, len(sketch))
    return sketch.take(np.argsort(height * rng.choice([-1, 1])))


def first_part(sketch: Sketch, fraction: float) -> Sketch:
    """The sketch as it stood when this fraction of its length was drawn."""
    end = fraction * sketch.travel[-1]
    # The first point past the end is drawn back onto it, so that a sparse stroke is cut where it should be.
    last = min(int(np.searchsorted(sketch.travel, end, "right")), len(sketch.points) - 1)
    points = sketch.points.copy()
    points[last] -= unit(sketch.steps[last]) * max(sketch.travel[last] - end, 0)
    return sketch.moved(points).keep(np.arange(len(points)) <= last)


def erase_patches(sketch: Sketch, rng: np.random.Generator) -> Sketch:
    """Leave out what lies in a few balls, as a hand skips a corner or the middle of a leg."""
    centres = sketch.points[rng.integers(len(sketch.points), size=rng.integers(1, 9))]
    apart = np.linalg.norm(sketch.points[:, None] - centres, axis=-1) > rng.uniform(0.06, 0.26, len(centres))
    return sketch.keep(apart.all(axis=1)) if apart.all(axis=1).mean() > 0.6 else sketch


def without_one_side(sketch: Sketch, rng: np.random.Generator) -> Sketch:
    """Leave out the strokes that lie wholly on one side, often only the low ones: two legs of four, or one arm."""
    side = sketch.points[:, rng.integers(2)] * rng.choice([-1, 1])
    lowest, highest = sketch.points[:, 2].min(), sketch.points[:, 2].max()
    gone = np.minimum.reduceat(side, sketch.starts) > (side.min() + side.max()) / 2
    if rng.random() < 0.65:
        gone &= np.minimum.reduceat(sketch.points[:, 2], sketch.starts) < lowest + (highest - lowest) * 0.38
    return sketch.take(np.flatnonzero(~gone))


def without_legs(sketch: Sketch, rng: np.random.Generator) -> Sketch:
    """Leave out the strokes that reach into the lowest part: all, or some at random."""
    heights = sketch.points[:, 2]
    level = heights.min() + np.ptp(heights) * rng.uniform(0.1, 0.35)
    is_spared = rng.random(len(sketch)) < rng.choice([0, 0.4])
    return sketch.take(np.flatnonzero((np.minimum.reduceat(heights, sketch.starts) > level) | is_spared))


def swap_strokes(sketch: Sketch, rng: np.random.Generator, share: float = 0.2) -> Sketch:
    """The paper's stroke swapping."""
    order = np.arange(len(sketch))
    swapped = np.flatnonzero(rng.random(len(sketch)) < share)
    order[swapped] = rng.permutation(swapped)
    return sketch.take(order)


def dropped_strokes(sketch: Sketch, rng: np.random.Generator, share: float = 0.15) -> Array:
    """The paper's stroke dropping, as a mask. The longest stroke always stays."""
    return (rng.random(len(sketch)) < share) & (np.arange(len(sketch)) != sketch.lengths.argmax())


def drop_points(tokens: Tokens, rng: np.random.Generator, share: float = 0.3) -> Tokens:
    """The paper's point dropping."""
    dropped = (tokens.kind == Kind.POINT) & (rng.random(len(tokens.kind)) < share)
    return Tokens(
        np.where(dropped, Kind.MASK, tokens.kind), tokens.xyz * ~dropped[:, None], tokens.stroke, tokens.point
    )
