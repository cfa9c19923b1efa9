"""Where boxes touch, and how far apart they are."""

import numpy as np

from ..geometry.arrays import Array
from ..geometry.graphs import components
from .boxes import EDGES, Boxes

# Boxes this near each other touch, in a shape of diagonal 2.
TOUCH = 0.02


def find_contacts(boxes: Boxes, gap: float = TOUCH) -> dict[tuple[int, int], Array]:
    """The corners of the region that two boxes share once both have grown by half the gap, under (i, j) and (j, i)."""
    grown = Boxes.of(boxes.centres, boxes.frames, boxes.sizes + gap)
    low, high = grown.corners.min(axis=1), grown.corners.max(axis=1)
    first, second = np.nonzero(
        ((low[:, None] <= high) & (high[:, None] >= low)).all(-1) & ~np.eye(len(low), dtype=bool)
    )
    # Each corner of the region lies on an edge of one box, where that edge ends or leaves the other box.
    start, end = (grown.corners[first][:, tips] for tips in EDGES.T)
    enter, leave = crossings(grown[second], start, end - start)
    enter, leave = enter.clip(min=0), leave.clip(max=1)
    points = start[:, :, None] + np.stack([enter, leave], axis=-1)[..., None] * (end - start)[:, :, None]
    found = {
        (i, j): row[hit].reshape(-1, 3)
        for i, j, row, hit in zip(first.tolist(), second.tolist(), points, enter <= leave, strict=True)
    }
    regions = {(i, j): np.concatenate([own, found[j, i]]) for (i, j), own in found.items()}
    return {pair: region for pair, region in regions.items() if len(region)}


def crossings(boxes: Boxes, start: Array, direction: Array) -> tuple[Array, Array]:
    """The multiples of `direction` at which lines enter and leave each box. A line that misses leaves first."""
    offset, along = boxes.offsets(start), direction @ boxes.frames.transpose(0, 2, 1)
    along = np.where(np.abs(along) < 1e-12, 1e-12, along)
    one, other = ((side * boxes.sizes[:, None] / 2 - offset) / along for side in (-1, 1))
    return np.minimum(one, other).max(axis=-1), np.maximum(one, other).min(axis=-1)


def nearest_points(boxes: Boxes) -> tuple[Array, Array]:
    """(n, n) and (n, n, 3): how near the edges of each box come to each box, and at which point.

    The gap between boxes i and j is the lesser of [i, j] and [j, i].
    """
    count = len(boxes)
    gaps, points = np.zeros((count, count)), np.zeros((count, count, 3))
    for index, corners in enumerate(boxes.corners):
        start, along = corners[EDGES[:, 0], None], (corners[EDGES[:, 1]] - corners[EDGES[:, 0]])[:, None]
        best = np.full((count, len(EDGES), 1), 0.5)
        # Along an edge the distance is convex, so the search may close in on its best sample.
        for reach in 0.5 / 3 ** np.arange(5):
            shares = (best + np.linspace(-reach, reach, 7)).clip(0, 1)
            tried = (start + shares[..., None] * along).reshape(count, -1, 3)
            distances = boxes.distances(tried)
            best = np.take_along_axis(shares, distances.reshape(shares.shape).argmin(-1)[..., None], -1)
        gaps[index], points[index] = distances.min(1).clip(0), tried[np.arange(count), distances.argmin(1)]
    return gaps, points


def clusters(linked: Array) -> Array:
    """The number of the connected group of each row of a matrix of links."""
    start, end = np.nonzero(linked)
    return components(start, end, len(linked))


def touching(boxes: Boxes, gap: float = TOUCH) -> Array:
    linked = np.eye(len(boxes), dtype=bool)
    for pair in find_contacts(boxes, gap):
        linked[pair] = True
    return linked
