"""Many boxes as one array, for geometry on what a program makes or is made from."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import permutations
from typing import Any

import numpy as np

from ..geometry.arrays import Array, unit
from ..geometry.mesh import Mesh
from .language.cuboid import CORNERS, Cuboid

UNIT_CORNERS = np.array(CORNERS)
# Corners of each face, anticlockwise from outside, and of each edge.
QUADS = np.array([[0, 2, 3, 1], [4, 5, 7, 6], [0, 1, 5, 4], [2, 6, 7, 3], [0, 4, 6, 2], [1, 3, 7, 5]])
EDGES = np.array([(corner, corner | bit) for bit in (4, 2, 1) for corner in range(8) if not corner & bit])
# In the order of a program's faces: right, left, top, bot, front, back.
FACE_CENTRES = 0.5 + np.kron(np.eye(3), [[0.5], [-0.5]])
_ORDERS = np.array(list(permutations(range(3))))


def cuboid_table(cuboids: Sequence[Cuboid]) -> Array:
    """(n, 5, 3): each one's centre, size and three axes."""
    return np.array([(cuboid.centre, cuboid.size, *cuboid.frame) for cuboid in cuboids], dtype=np.float64)


@dataclass(frozen=True, eq=False)
class Boxes:
    """`poses` is (n, 4, 3): each box's centre, and its three edges as vectors. Local points run from 0 to 1."""

    poses: Array

    @classmethod
    def of(cls, centres: Array, frames: Array, sizes: Array) -> Boxes:
        """The rows of a frame are the box's axes."""
        return cls(np.concatenate([centres[:, None], frames * sizes[..., None]], axis=1))

    @classmethod
    def of_cuboids(cls, cuboids: Sequence[Cuboid]) -> Boxes:
        table = cuboid_table(cuboids).reshape(-1, 5, 3)
        return cls.of(table[:, 0], table[:, 2:], table[:, 1])

    @classmethod
    def of_corners(cls, corners: Array) -> Boxes:
        """From (n, 8, 3), in the order that a program gives."""
        corners = corners.astype(np.float64)
        return cls(
            np.concatenate([corners.mean(axis=1, keepdims=True), corners[:, :1] - corners[:, [4, 2, 1]]], axis=1)
        )

    @classmethod
    def between(cls, low: Array, high: Array) -> Boxes:
        return cls(np.concatenate([[(low + high) / 2], np.diag(high - low)])[None])

    @classmethod
    def join(cls, several: Iterable[Boxes]) -> Boxes:
        return cls(np.concatenate([np.zeros((0, 4, 3)), *(boxes.poses for boxes in several)]))

    def __len__(self) -> int:
        return len(self.poses)

    def __getitem__(self, chosen: Any) -> Boxes:
        return Boxes(self.poses[chosen].reshape(-1, 4, 3))

    @property
    def centres(self) -> Array:
        return self.poses[:, 0]

    @cached_property
    def sizes(self) -> Array:
        return np.asarray(np.linalg.norm(self.poses[:, 1:], axis=-1))

    @cached_property
    def frames(self) -> Array:
        return unit(self.poses[:, 1:])

    @cached_property
    def corners(self) -> Array:
        return self.points(UNIT_CORNERS)

    @cached_property
    def bounds(self) -> Array:
        """The lowest and the highest coordinates of all."""
        return np.stack([self.corners.min(axis=(0, 1)), self.corners.max(axis=(0, 1))])

    @property
    def is_aligned(self) -> Array:
        return np.asarray((np.diagonal(self.frames, axis1=1, axis2=2) > 1 - 1e-6).all(axis=1))

    def points(self, local: Array) -> Array:
        """(n, k, 3), from k local points that all share or that each has."""
        return np.asarray(self.poses[:, :1] + (local - 0.5) @ self.poses[:, 1:])

    def offsets(self, points: Array) -> Array:
        """(n, k, 3): the way from each centre to the points, along that box's axes."""
        return np.asarray((points - self.poses[:, :1]) @ self.frames.transpose(0, 2, 1))

    def local(self, points: Array) -> Array:
        return self.offsets(points) / np.maximum(self.sizes[:, None], 1e-12) + 0.5

    def distances(self, points: Array) -> Array:
        """(n, k), negative inside."""
        x, y, z = np.moveaxis(np.abs(self.offsets(points)) - self.sizes[:, None] / 2, -1, 0)
        outside = np.sqrt(np.maximum(x, 0) ** 2 + np.maximum(y, 0) ** 2 + np.maximum(z, 0) ** 2)
        return np.asarray(outside + np.minimum(np.maximum(np.maximum(x, y), z), 0))

    def transformed(self, matrix: Array, shift: Array | float = 0.0) -> Boxes:
        poses = self.poses @ matrix.T
        poses[:, 0] += shift
        return Boxes(poses)

    def moved(self, shift: Array) -> Boxes:
        return self.transformed(np.eye(3), shift)

    def mirrored(self, axis: int) -> Boxes:
        sign = 1 - 2 * np.eye(3)[axis]
        return Boxes(self.poses * sign * np.append(1, sign)[:, None])

    def extended(self, face: int, amount: float) -> Boxes:
        """With one face moved outwards."""
        axis, is_low = divmod(face, 2)
        poses, along = self.poses.copy(), self.frames[:, axis] * amount
        poses[:, 0] += along * (0.5 - is_low)
        poses[:, axis + 1] += along
        return Boxes(poses)

    def upright(self) -> Boxes:
        """The same boxes, each with its axes in the order and direction that is nearest to the world's."""
        order = _ORDERS[np.abs(self.frames[:, _ORDERS, np.arange(3)]).sum(axis=-1).argmax(axis=1)]
        edges = np.take_along_axis(self.poses[:, 1:], order[..., None], axis=1)
        signs = np.where(np.diagonal(edges, axis1=1, axis2=2) < 0, -1, 1)
        return Boxes(np.concatenate([self.poses[:, :1], edges * signs[..., None]], axis=1))

    def differences(self, other: Boxes) -> Array:
        """(n, m): how far a corner of each box is at most from a corner of each other box."""
        ours, theirs = self.corners.reshape(-1, 3), other.corners.reshape(-1, 3)
        squares = (ours**2).sum(1)[:, None] + (theirs**2).sum(1) - 2 * ours @ theirs.T
        squares = squares.reshape(len(self), 8, len(other), 8)
        return np.asarray(np.sqrt(np.maximum(squares.min(axis=3).max(axis=1), squares.min(axis=1).max(axis=2)).clip(0)))

    def face_areas(self) -> Array:
        """(n, 3): of one face across each axis."""
        return np.roll(self.sizes, 1, axis=1) * np.roll(self.sizes, 2, axis=1)

    def sample_faces(self, count: int, rng: np.random.Generator) -> tuple[Array, Array, Array]:
        """Even samples of all faces, hidden ones too: the box of each, its local point, and the axis of its face."""
        areas = np.cumsum(self.face_areas())
        box, axis = np.divmod(np.searchsorted(areas, rng.random(count) * areas[-1]), 3)
        local = rng.random((count, 3))
        local[np.arange(count), axis] = rng.integers(2, size=count)
        return box, local, axis

    def sample(self, count: int, rng: np.random.Generator) -> Array:
        box, local, _ = self.sample_faces(count, rng)
        return self[box].points(local[:, None])[:, 0]

    def mesh(self) -> Mesh:
        triangles = QUADS[:, [[0, 1, 2], [0, 2, 3]]].reshape(-1, 3)
        is_mirrored = np.linalg.det(self.poses[:, 1:])[:, None, None] < 0
        faces = np.where(is_mirrored, triangles[:, ::-1], triangles) + 8 * np.arange(len(self))[:, None, None]
        return Mesh(self.corners.reshape(-1, 3), faces.reshape(-1, 3))
