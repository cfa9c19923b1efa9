"""Finding the one box whose voxels have the highest total score, which is its gain.

Here a box is nine numbers: its centre, its size and its rotation vector.
"""

import numpy as np
from scipy.spatial.transform import Rotation

from ...geometry.arrays import Array
from ..boxes import Boxes
from .voxels import CELL, Voxels

# Boxes are grown from this many random voxels, in three directions each.
SEEDS = 48
# A voxel must score this much to be a seed, which leaves those near the surface that no box covers yet.
SEED_WORTH = 0.4
# In a shape of diagonal 2, the voxels within this distance of a seed say which way its part runs.
NEIGHBOURHOOD = 0.11
# For each sweep: how many candidates go into it, and how many samples a side their sections get.
SWEEPS = ((3 * SEEDS, 3), (36, 4), (24, 5), (18, 6), (12, 7))
# In one step, an end moves by at most this many voxels from the centre.
REACH = 64
# A box that is not turned scores this many times as much, as it is easier to edit.
STRAIGHT_BONUS = 1.08
# In radians. A smaller turn is taken for noise, and dropped.
LEAST_TILT = 0.05


def boxes_from(parts: Array) -> Boxes:
    return Boxes.of(parts[:, :3], Rotation.from_rotvec(parts[:, 6:]).as_matrix().transpose(0, 2, 1), parts[:, 3:6])


def turns_towards(directions: Array) -> Array:
    """The rotation vectors that take the nearest axis to each unit direction."""
    turns = np.cross(np.eye(3)[np.abs(directions).argmax(axis=1)] * np.sign(directions), directions)
    sines = np.linalg.norm(turns, axis=1, keepdims=True).clip(1e-9, 1)
    return np.asarray(turns * np.arcsin(sines) / sines)


def best_box(voxels: Voxels, rng: np.random.Generator) -> Array:
    parts = _seeds(voxels, rng)
    for sweep, (count, samples) in enumerate(SWEEPS):
        parts = parts[:count]
        if sweep > 1:
            parts[count // 3 :] = _tilted(np.tile(parts[: count // 3], (2, 1)), rng)
        frames = boxes_from(parts).frames
        # The axis that a seed is stretched along first decides what it grows into, so the order is random.
        axes = (rng.integers(3, size=len(parts)) + rng.choice([-1, 1], len(parts)) * np.arange(3)[:, None]) % 3
        for axis in axes:
            gains = _stretch(parts, frames, axis, voxels, samples)
        parts = parts[np.argsort(-gains * np.where(parts[:, 6:].any(axis=1), 1, STRAIGHT_BONUS))]
    return np.asarray(parts[0])


def _seeds(voxels: Voxels, rng: np.random.Generator) -> Array:
    """Tiny boxes on uncovered voxels, three for each: not turned, turned along a bar there, and flat on a board."""
    cells = np.flatnonzero(voxels.worth > SEED_WORTH)
    worth = voxels.worth.take(cells).astype(np.float64)
    points = voxels.centres(
        np.stack(np.unravel_index(rng.choice(cells, 3000, p=worth / worth.sum()), voxels.worth.shape), 1)
    )
    near = np.linalg.norm(points[:SEEDS, None] - points, axis=-1)[..., None] < NEIGHBOURHOOD
    spread = (points - (near * points).sum(1, keepdims=True) / near.sum(1, keepdims=True)) * near
    directions = np.linalg.eigh(spread.transpose(0, 2, 1) @ spread)[1]
    turns = turns_towards(np.concatenate([directions[..., 2], directions[..., 0]]))
    turns = np.concatenate([np.zeros((SEEDS, 3)), turns * (np.abs(turns) > LEAST_TILT)])
    return np.c_[np.tile(points[:SEEDS], (3, 1)), np.full((3 * SEEDS, 3), CELL), turns]


def _tilted(parts: Array, rng: np.random.Generator) -> Array:
    parts[np.arange(len(parts)), 6 + rng.integers(3, size=len(parts))] += rng.normal(0, 0.08, len(parts))
    parts[:, 6:] *= np.abs(parts[:, 6:]) > LEAST_TILT / 2
    return parts


def _stretch(parts: Array, frames: Array, axis: Array, voxels: Voxels, samples: int) -> Array:
    """Move both ends of each part, along its `axis`, to where they gain most. Returns the gains."""
    row = np.arange(len(parts))
    along, (u, v) = (
        frames[row, axis],
        (frames[row, (axis + k) % 3] * parts[row, 3 + (axis + k) % 3, None] for k in (1, 2)),
    )
    across = (np.indices((samples, samples)).reshape(2, -1, 1, 1) + 0.5) / samples - 0.5
    section = (parts[:, :3] + across[0] * u + across[1] * v).astype(np.float32)
    steps = (along[:, None] * (np.arange(-REACH, REACH + 1) * CELL)[:, None]).astype(np.float32)
    profile = voxels(section[:, :, None] + steps).mean(axis=0)
    back, on = (np.cumsum(side, axis=1) for side in (profile[:, REACH::-1], profile[:, REACH:]))
    parts[:, :3] += along * ((on.argmax(1) - back.argmax(1)) * CELL / 2)[:, None]
    parts[row, 3 + axis] = (on.argmax(1) + back.argmax(1) + 1) * CELL
    return np.asarray((on.max(1) + back.max(1) - profile[:, REACH]) * np.linalg.norm(np.cross(u, v), axis=1))
