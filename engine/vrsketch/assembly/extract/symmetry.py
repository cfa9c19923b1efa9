"""Which members of a block are copies of another."""

from dataclasses import dataclass

import numpy as np

from ...geometry.arrays import Array
from ..boxes import Boxes
from .tree import ALIKE, Group


@dataclass(frozen=True)
class Symmetry:
    """`shift` is the way to the last copy of a row, and None for a mirror image."""

    source: int
    copies: tuple[int, ...]
    axis: int
    shift: float | None = None


def find_symmetries(members: list[Group], centre: Array) -> dict[int, Symmetry]:
    """By source. Rows of three or more come first, longest first, then mirror images, then pairs."""
    boxes = Boxes.join(member.box for member in members).moved(-centre)
    leaves = [member.leaves.moved(-centre) for member in members]
    rows = [row for axis in range(3) for row in _rows(boxes, leaves, axis)]
    mirrors = [
        Symmetry(source, (copy,), axis)
        for axis in range(3)
        for source, copy in np.argwhere(boxes.mirrored(axis).differences(boxes) < ALIKE).tolist()
        # The interpreter does not mirror a block inside a mirrored block.
        if boxes.centres[source, axis] < -ALIKE / 2 and source != copy and not members[source].is_nested
        if _same(leaves[source].mirrored(axis), leaves[copy])
    ]
    taken: set[int] = set()
    chosen = {}
    for symmetry in sorted(mirrors + rows, key=lambda found: -len(found.copies)):
        if taken.isdisjoint(involved := (symmetry.source, *symmetry.copies)):
            taken.update(involved)
            chosen[symmetry.source] = symmetry
    return chosen


def _same(one: Boxes, other: Boxes) -> bool:
    return len(one) == len(other) and bool((one.differences(other).min(axis=1) < ALIKE).all())


def _rows(boxes: Boxes, leaves: list[Boxes], axis: int) -> list[Symmetry]:
    along, direction = boxes.centres[:, axis], np.eye(3)[axis]
    stacked = Boxes.of(boxes.centres - np.outer(along, direction), boxes.frames, boxes.sizes)
    rows = []
    for source, alike in enumerate(stacked.differences(stacked) < ALIKE):
        later = np.flatnonzero(alike & (along > along[source] + ALIKE)).tolist()
        later = [i for i in later if _same(leaves[source].moved(direction * (along[i] - along[source])), leaves[i])]
        later.sort(key=along.__getitem__)
        for count in range(1, len(later) + 1):
            shifts = along[later[:count]] - along[source]
            if np.abs(shifts - np.linspace(0, shifts[-1], count + 1)[1:]).max() > ALIKE / 2:
                break
            rows.append(Symmetry(source, tuple(later[:count]), axis, float(shifts[-1])))
    return rows
