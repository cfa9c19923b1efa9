"""Furniture of boxes, with Z up, for the tests of part programs."""

import numpy as np
from scipy.spatial.transform import Rotation

from vrsketch.assembly.boxes import Boxes


def box(centre, size, turn=(0, 0, 0)):
    return Boxes.of(
        np.array([centre], float), Rotation.from_rotvec([turn]).as_matrix().transpose(0, 2, 1), np.array([size], float)
    )


def table(width=2.0, depth=1.2, height=1.0, leg=0.1):
    legs = [
        box((x * (width / 2 - 0.15), y * (depth / 2 - 0.15), height / 2), (leg, leg, height))
        for x in (-1, 1)
        for y in (-1, 1)
    ]
    return Boxes.join([box((0, 0, height + 0.04), (width, depth, 0.08)), *legs])


def chair(slats=4):
    """With posts, a rail, a row of slats, and a rung on each side."""
    posts = [box((x, 0.45, 1.58), (0.1, 0.1, 1)) for x in (-0.45, 0.45)]
    row = [box((x, 0.45, 1.48), (0.06, 0.04, 0.8)) for x in np.linspace(-0.25, 0.25, slats)]
    rungs = [box((x, 0, 0.4), (0.06, 0.6, 0.06)) for x in (-0.35, 0.35)]
    return Boxes.join([table(1, 1), *posts, box((0, 0.45, 1.98), (0.8, 0.08, 0.2)), *row, *rungs])


def heap(seed):
    """Boxes at any angle, each with its centre on a face of an earlier one."""
    rng = np.random.default_rng(seed)
    boxes = [box((0, 0, 0), (1, 1, 0.3))]
    for _ in range(rng.integers(1, 9)):
        turn = rng.normal(0, 0.6, 3) * (rng.random(3) < 0.4)
        boxes.append(box(boxes[rng.integers(len(boxes))].sample(1, rng)[0], rng.uniform(0.08, 0.9, 3), turn))
    return Boxes.join(boxes)


def mismatch(one, other):
    """How far a corner of either set is from the nearest corner of the other."""
    distances = np.linalg.norm(one.corners.reshape(-1, 1, 3) - other.corners.reshape(-1, 3), axis=-1)
    return max(distances.min(axis=0).max(), distances.min(axis=1).max())
