"""A program together with its place in the world."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ..errors import VRSketchError
from ..formats.conventions import Y_UP
from ..geometry.arrays import Array
from .boxes import Boxes
from .jacobian import boxes_of
from .language.program import Program
from .language.text import parse, to_text

# Programs are scaled to this diagonal, like the authors'. All tolerances in this package assume it.
DIAGONAL = 2.0


@dataclass(frozen=True, eq=False)
class Parts:
    """`placement` is the 4 by 4 matrix from the program's space, with Y up, to the user's, with Z up."""

    text: str
    placement: Array

    @classmethod
    def of(cls, program: Program, placement: Array | None = None) -> Parts:
        """Without a placement, it stands upright around the origin."""
        return cls(to_text(program), upright() if placement is None else placement)

    @property
    def program(self) -> Program:
        return parse(self.text)

    def boxes(self) -> Boxes:
        """In the user's space."""
        return boxes_of(self.program).transformed(self.placement[:3, :3], self.placement[:3, 3])


def upright() -> Array:
    placement = np.eye(4)
    placement[:3, :3] = Y_UP.T
    return placement


def placement_around(points: Array, turn: Array | None = None) -> Array:
    """The placement in which these points, after a turn, are centred with Y up and a diagonal of 2."""
    axes = Y_UP if turn is None else Y_UP @ turn
    turned = points @ axes.T
    low, high = turned.min(axis=0), turned.max(axis=0)
    if np.linalg.norm(high - low) <= 1e-12 * np.abs(high).max():
        raise VRSketchError("all points are in one place, so there is no shape")
    placement = np.eye(4)
    placement[:3] = axes.T @ np.c_[np.eye(3) * np.linalg.norm(high - low) / DIAGONAL, (low + high) / 2]
    return placement


def to_program(points: Array, placement: Array) -> Array:
    return np.asarray((points - placement[:3, 3]) @ np.linalg.inv(placement[:3, :3]).T)
