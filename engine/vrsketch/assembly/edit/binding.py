"""Bending a detailed mesh so that it follows its boxes."""

import numpy as np

from ...geometry.arrays import Array
from ..boxes import Boxes

# As a share of the shape's diagonal: over about this distance, one box hands over to the next.
BLEND = 0.012
# A point follows this many boxes. No more meet at a joint, and each one costs time in every move.
FOLLOWED_BOXES = 4


class Binding:
    """Each point goes with the boxes that are nearest to it."""

    def __init__(self, points: Array, boxes: Boxes) -> None:
        self.points, self.boxes = points.astype(np.float32), boxes
        blend = BLEND * np.linalg.norm(np.ptp(boxes.bounds, axis=0))
        nearest, weights = [], []
        for some in np.array_split(points, 1 + len(points) * len(boxes) // 200_000):
            distances = boxes.distances(some).clip(0)
            nearest.append(distances.argsort(axis=0)[:FOLLOWED_BOXES])
            weights.append((1 + np.take_along_axis(distances, nearest[-1], axis=0) / blend) ** -4)
        self.nearest, self.weights = np.concatenate(nearest, axis=1), np.concatenate(weights, axis=1).astype(np.float32)
        self.weights /= self.weights.sum(axis=0)

    def points_on(self, boxes: Boxes) -> Array:
        """Where the points are once the same boxes have moved, turned and stretched."""
        linear = np.linalg.pinv(self.boxes.poses[:, 1:]) @ boxes.poses[:, 1:]
        shift = boxes.centres[:, None] - self.boxes.centres[:, None] @ linear
        maps = np.concatenate([linear, shift], axis=1).astype(np.float32)
        blended = np.einsum("kp,kpij->pij", self.weights, maps[self.nearest])
        return np.asarray(np.einsum("pi,pij->pj", self.points, blended[:, :3]) + blended[:, 3])
