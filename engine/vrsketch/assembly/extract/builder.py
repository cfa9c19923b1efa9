"""From boxes to a program that makes them.

A block is written from the floor up, one touching box at a time. Every way to attach that box is run, and the one that
puts it most exactly in its place is kept.
"""

from collections import defaultdict
from dataclasses import replace

import numpy as np

from ...geometry.arrays import Array
from ..boxes import Boxes
from ..contacts import find_contacts
from ..language.cuboid import Cuboid
from ..language.interpreter import run_statement
from ..language.program import BOUNDS, Program, Statement
from ..parts import Parts, placement_around
from .joints import Joint, joint_at, joints_with, joints_with_bounds, rounded, ways_to_place
from .symmetry import Symmetry, find_symmetries
from .tree import ALIKE, MAX_DECLARED, Group, tidied, with_fewer, with_mirrored_groups


def extract_parts(shape: Group) -> tuple[Parts, Boxes]:
    """A program for boxes with Z up, and the tidied boxes that it should make."""
    placement = placement_around(shape.leaves.corners.reshape(-1, 3))
    back = np.linalg.inv(placement)
    shape = tidied(shape.with_leaves(shape.leaves.transformed(back[:3, :3], back[:3, 3])))
    return Parts.of(extract(shape), placement), shape.leaves


def extract(shape: Group) -> Program:
    """The shape must be tidy and centred, with Y up and a diagonal of about 2."""
    reach = np.abs(shape.leaves.bounds).max(axis=0)
    queue = [(shape, Boxes.between(-reach, reach), False)]
    blocks: dict[str, tuple[Statement, ...]] = {}
    for group, bounds, is_mirrored in queue:
        block = _Block(_members(group, bounds, is_mirrored), bounds)
        names = {}
        for position, index in enumerate(block.grow()):
            names[str(index)] = f"cube{position}"
            if (member := block.members[index]).children:
                names[str(index)] = f"Program_{len(queue)}"
                queue.append((member, member.box, is_mirrored or index in block.symmetries))
        renamed = (replace(s, names=tuple(names.get(name, name) for name in s.names)) for s in block.statements())
        blocks[f"Program_{len(blocks)}"] = tuple(renamed)
    return Program(blocks)


def _members(group: Group, bounds: Boxes, is_mirrored: bool) -> list[Group]:
    members, centre = list(group.children or [group]), bounds.centres[0]
    if is_mirrored:
        return members
    members = with_mirrored_groups(members, centre)
    symmetries = find_symmetries(members, centre).values()
    if len(members) - sum(len(symmetry.copies) for symmetry in symmetries) > MAX_DECLARED:
        involved = {index for symmetry in symmetries for index in (symmetry.source, *symmetry.copies)}
        members = with_fewer(members, [index for index in range(len(members)) if index not in involved])
    return members


class _Block:
    """Until the block is complete, a cuboid's name is the index of its member."""

    def __init__(self, members: list[Group], bounds: Boxes) -> None:
        centre = bounds.centres[0]
        self.members, self.bounds = members, bounds.moved(-centre)
        self.boxes = [member.box.moved(-centre) for member in members]
        self.symmetries = find_symmetries(members, centre)
        self.regions = _regions(members, centre)
        self.header = Statement("Cuboid", (BOUNDS,), rounded(bounds.sizes[0]), True)
        self.cuboids: dict[str, Cuboid] = {}
        run_statement(self.header, self.cuboids)
        self.placed: dict[int, list[Statement]] = {}

    def grow(self) -> list[int]:
        """Place every member that is no copy, and return them in that order."""
        while waiting := self._waiting():
            held = [index for index in waiting if self.regions[index].keys() & self.placed.keys()]
            standing = [index for index in waiting if joints_with_bounds(self.boxes[index], self.bounds)]
            if any(self._place(index) for index in held + standing):
                continue
            # Either a symmetry cannot be attached, or what is left touches only copies, which have no names.
            blocking = [index for index in held + standing if index in self.symmetries] + [
                source
                for source, symmetry in self.symmetries.items()
                if source in self.placed and any(self.regions[copy].keys() & waiting for copy in symmetry.copies)
            ]
            if blocking:
                del self.symmetries[blocking[0]]
            else:
                floating = joint_at(self.boxes[waiting[0]], np.full(3, 0.5), BOUNDS, self.bounds)
                if not self._place(waiting[0], floating):
                    del self.symmetries[waiting[0]]
        return list(self.placed)

    def statements(self) -> list[Statement]:
        return [
            self.header,
            *(statements[0] for statements in self.placed.values()),
            *(statement for statements in self.placed.values() for statement in statements[1:]),
            *(self._copying(self.symmetries[index]) for index in self.placed if index in self.symmetries),
        ]

    def _waiting(self) -> list[int]:
        """From the floor up, then from the left and the back."""
        copies = {copy for symmetry in self.symmetries.values() for copy in symmetry.copies}
        left = [index for index in range(len(self.members)) if index not in copies and index not in self.placed]
        return sorted(left, key=lambda index: self.boxes[index].bounds[0, [1, 0, 2]].round(1).tolist())

    def _place(self, index: int, *given: Joint) -> bool:
        box, symmetry = self.boxes[index], self.symmetries.get(index)
        joints = [
            joint
            for other in self.placed
            if other in self.regions[index]
            for joint in joints_with(box, str(other), self._made(other), self.regions[index][other])
        ]
        joints = [*joints[:6], *joints_with_bounds(box, self.bounds), *given]
        best, least = None, np.inf
        ways = ways_to_place(str(index), box, joints, self.bounds, not self.members[index].children)
        for cost, statements in sorted(ways, key=lambda way: way[0]):
            if cost < least and (total := cost + self._error(index, statements, symmetry)) < least:
                best, least = statements, total
        if best:
            self.placed[index] = best
            self._run(best)
        return best is not None

    def _made(self, index: int) -> Boxes:
        return Boxes.of_cuboids([self.cuboids[str(index)]])

    def _run(self, statements: list[Statement]) -> Boxes:
        return Boxes.of_cuboids(
            [cuboid for statement in statements for cuboid in run_statement(statement, self.cuboids)]
        )

    def _error(self, index: int, statements: list[Statement], symmetry: Symmetry | None) -> float:
        """How far a corner ends from its place. Infinite if a copy goes astray."""
        made = self._run(statements + ([self._copying(symmetry)] if symmetry else []))
        wanted = Boxes.join(self.boxes[member] for member in (index, *(symmetry.copies if symmetry else ())))
        errors = np.diagonal(made.differences(wanted))
        return float(errors.mean() if errors.max() <= errors[0] + ALIKE else np.inf)

    def _copying(self, symmetry: Symmetry) -> Statement:
        names = (str(symmetry.source),)
        if symmetry.shift is None:
            return Statement("reflect", names, (), symmetry.axis)
        share = rounded(symmetry.shift / self.bounds.sizes[:, symmetry.axis])
        return Statement("translate", names, share, symmetry.axis, len(symmetry.copies))


def _regions(members: list[Group], centre: Array) -> dict[int, dict[int, Array]]:
    """Where each member touches each other one. Groups touch where their leaves do."""
    owners = np.repeat(np.arange(len(members)), [len(member.leaves) for member in members]).tolist()
    regions: dict[int, dict[int, Array]] = defaultdict(dict)
    for (first, second), region in find_contacts(Boxes.join(m.leaves for m in members).moved(-centre)).items():
        if owners[first] != owners[second]:
            regions[owners[first]].setdefault(owners[second], region)
    return regions
