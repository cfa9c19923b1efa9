"""The tree of boxes that a program is extracted from. Each inner node becomes a block."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ...errors import VRSketchError
from ...geometry.arrays import Array
from ..boxes import FACE_CENTRES, QUADS, Boxes
from ..contacts import clusters, crossings, touching

# In a shape of diagonal 2, no box is thinner, as local coordinates would lose their meaning.
THINNEST = 0.01
# In a shape of diagonal 2, a box is another's copy if each corner is this near to where the symmetry puts it.
ALIKE = 0.025
# The paper's limit on the cuboids of one block, which is what its model can address.
MAX_DECLARED = 10
# Extraction compares all pairs of boxes, so it gets slow with more.
MAX_BOXES = 200
# A box within this angle of the axes, about 1.4°, is made straight.
SNAP_COSINE = 0.9997


@dataclass(frozen=True, eq=False)
class Group:
    leaves: Boxes
    children: tuple[Group, ...] = ()

    @classmethod
    def of(cls, children: list[Group]) -> Group:
        if len(children) == 1:
            return children[0]
        return cls(Boxes.join(child.leaves for child in children), tuple(children))

    @classmethod
    def flat(cls, boxes: Boxes) -> Group:
        return cls.of([cls(boxes[index]) for index in range(len(boxes))])

    @cached_property
    def box(self) -> Boxes:
        return Boxes.between(*self.leaves.bounds) if self.children else self.leaves

    @property
    def is_nested(self) -> bool:
        return any(child.children for child in self.children)

    def with_leaves(self, leaves: Boxes, kept: Array | None = None) -> Group:
        """The same tree with other boxes, and without those that are not kept."""
        if not self.children:
            return Group(leaves)
        kept = np.ones(len(leaves), dtype=bool) if kept is None else kept
        ends = np.cumsum([len(child.leaves) for child in self.children])
        spans = [slice(end - len(child.leaves), end) for child, end in zip(self.children, ends, strict=True)]
        pairs = zip(self.children, spans, strict=True)
        return Group.of([child.with_leaves(leaves[span], kept[span]) for child, span in pairs if kept[span].any()])


def tidied(group: Group) -> Group:
    """Straighten boxes, drop those that lie inside another, and take back ends that are hidden in a neighbour."""
    if len(group.leaves) > MAX_BOXES:
        raise VRSketchError(f"the shape has {len(group.leaves):,} boxes, and the limit is {MAX_BOXES}")
    boxes = group.leaves.upright()
    straight = (np.diagonal(boxes.frames, axis1=1, axis2=2) > SNAP_COSINE).all(axis=1)
    # A box without thickness has lost an axis.
    straight |= (boxes.sizes < 1e-9).any(axis=1) & ((np.abs(boxes.frames) > 1e-6).sum(axis=2) <= 1).all(axis=1)
    frames = np.where(straight[:, None, None], np.eye(3), boxes.frames)
    boxes = Boxes.of(boxes.centres, frames, boxes.sizes.clip(THINNEST))
    kept = np.ones(len(boxes), dtype=bool)
    for index in np.argsort(boxes.sizes.prod(axis=1), kind="stable"):
        kept[index] = False
        others = Boxes.of(boxes.centres[kept], boxes.frames[kept], boxes.sizes[kept] + 2e-3)
        kept[index] = not (others.distances(boxes.corners[index]) <= 0).all(axis=1).any()
        boxes.poses[index] = _shortened(boxes[index], others).poses[0]
        boxes = Boxes(boxes.poses)
    return group.with_leaves(boxes, kept)


def _shortened(box: Boxes, others: Boxes) -> Boxes:
    for face in np.flatnonzero((others.distances(box.points(FACE_CENTRES)[0]) <= 0).any(axis=0)).tolist():
        axis, is_low = divmod(face, 2)
        enter, leave = crossings(others, box.corners[0, QUADS[face]], box.frames[:, axis] * (2 * is_low - 1))
        hidden = np.where(((enter <= 0) & (leave >= 0)).all(axis=1), leave.min(axis=1), 0).max()
        box = box.extended(face, -float(np.clip(hidden - 1e-3, 0, box.sizes[0, axis] - THINNEST)))
    return box


def with_mirrored_groups(members: list[Group], centre: Array) -> list[Group]:
    """Join touching boxes that have a mirror image, such as a chair's side, so that one `reflect` gives the other."""
    leaves = [member for member in members if not member.children]
    boxes = Boxes.join(leaf.leaves for leaf in leaves).moved(-centre)
    if len(leaves) < 4:
        return members
    options = []
    for axis in (0, 2):
        difference = boxes.mirrored(axis).differences(boxes)
        partner = difference.argmin(axis=1)
        is_paired = (difference.min(axis=1) < ALIKE) & (partner[partner] == np.arange(len(boxes)))
        sources = np.flatnonzero(is_paired & (boxes.centres[:, axis] < -ALIKE))
        labels = clusters(touching(boxes[sources]))
        sets = [sources[labels == label] for label in np.unique(labels) if (labels == label).sum() > 1]
        options.append([indices for found in sets for indices in (found, partner[found])])
    chosen = max(options, key=lambda sets: sum(map(len, sets)))
    groups = [Group.of([leaves[index] for index in indices]) for indices in chosen]
    joined = {child for group in groups for child in group.children}
    rest = [member for member in members if member not in joined]
    return rest + groups


def with_fewer(members: list[Group], declared: list[int]) -> list[Group]:
    """Put the touching boxes above and below the broadest one into groups, for a block that declares too many."""
    boxes = Boxes.join(member.box for member in members)
    hub = int(boxes.face_areas()[:, 1].argmax())
    loose = np.array([index for index in declared if index != hub and not members[index].children], dtype=int)
    is_above = boxes.centres[loose, 1] > boxes.centres[hub, 1]
    labels = clusters(touching(boxes[loose]) & (is_above[:, None] == is_above))
    groups = [Group.of([members[index] for index in loose[labels == label]]) for label in np.unique(labels)]
    return [member for index, member in enumerate(members) if index not in loose] + groups
