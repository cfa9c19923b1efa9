"""Programs to learn from: a folder of them, or those of our own procedural furniture."""

from collections import Counter
from collections.abc import Iterator
from itertools import count
from pathlib import Path
from typing import Any

import numpy as np

from vrsketch import VRSketchError
from vrsketch.assembly import Program
from vrsketch.assembly.boxes import Boxes
from vrsketch.assembly.extract.builder import extract_parts
from vrsketch.assembly.extract.checks import bodies, fault_of, is_balanced
from vrsketch.assembly.extract.tree import Group
from vrsketch.assembly.files import read_parts
from vrsketch.assembly.jacobian import boxes_of
from vrsketch.assembly.language.program import Statement
from vrsketch.formats.conventions import naming
from vrsketch.geometry.arrays import Array, unit

from ..procedural import furniture
from ..procedural.dice import Dice
from ..procedural.parts import Loft, Part, Plate, Tube

# The kinds of furniture that boxes suit, and how often each is drawn.
FAMILIES = {furniture.chair: 12, furniture.table: 5, furniture.rack: 1.5, furniture.sofa: 2}
# A shape with more seldom fits the paper's limit of declared parts.
MOST_BOXES = 20
# A program is used only if each of its blocks has a pattern that this share of all programs have.
RAREST_SHARE = 0.002


def read_programs(folder: Path, names: Path | None = None) -> list[Program]:
    """All `.txt` programs of a folder, or those whose names, without extension, are the lines of a file."""
    if not folder.is_dir():
        raise VRSketchError(f"{folder}: there is no such folder")
    paths = sorted(path for path in folder.iterdir() if path.suffix.lower() == ".txt" and not path.name.startswith("."))
    if names:
        with naming(names):
            paths = [
                folder / f"{line.strip()}.txt" for line in names.read_text("utf-8-sig").splitlines() if line.strip()
            ]
    if not paths:
        raise VRSketchError(f"{names or folder}: there are no programs")
    return [read_parts(path).program for path in paths]


def procedural_programs(seed: int) -> Iterator[Program]:
    """Endless programs that the paper would keep, that are in one piece and stand, and that have only common blocks.

    A small model cannot learn a block from a few examples, and writes loose boxes in its place.
    """
    dice, seen = Dice(seed), Counter[Any]()
    for tried in count(1):
        (family,) = dice.choices(list(FAMILIES), list(FAMILIES.values()))
        parts = family(dice)
        pieces = [_boxes(part) for part in parts if not part.cut]
        if len(pieces) == len(parts) and all(map(len, pieces)) and len(pieces) <= MOST_BOXES:
            program = extract_parts(_around_the_broadest(Boxes.join(pieces)))[0].program
            patterns = [_pattern(block) for block in program.blocks.values()]
            seen.update(patterns)
            is_common = min(seen[pattern] for pattern in patterns) >= max(2, RAREST_SHARE * tried)
            if (
                is_common
                and not fault_of(program)
                and is_balanced(made := boxes_of(program))
                and len(bodies(made)) == 1
            ):
                yield program


def _pattern(block: tuple[Statement, ...]) -> tuple[Any, ...]:
    names = [statement.names[0] for statement in block if statement.command == "Cuboid"]
    return tuple((s.command, s.choice, *map(names.index, s.names)) for s in block)


def _around_the_broadest(boxes: Boxes) -> Group:
    """What is below the seat or the top, that part, and what is above it, as in the authors' programs."""
    hub = np.prod(np.ptp(boxes.corners, axis=1)[:, :2], axis=1).argmax()
    is_hub, is_above = np.arange(len(boxes)) == hub, boxes.centres[:, 2] > boxes.centres[hub, 2]
    return Group.of([Group.flat(boxes[some]) for some in (~is_above & ~is_hub, is_hub, is_above) if some.any()])


def _boxes(part: Part) -> Boxes:
    """No boxes for a part that boxes do not suit."""
    if isinstance(part, Loft):
        ends = part.world(part.profile[[0, -1], 2], part.profile[[0, -1], 3], np.array([0, part.length]))
        return _bar(ends[0], ends[1], part.basis[0], 2 * part.profile[:, :2].mean(axis=0))
    if isinstance(part, Plate):
        (u0, v0), (u1, v1) = part.outline.min(axis=0), part.outline.max(axis=0)
        lean, middle = part.bend[1], part.bend[2] * u1 * u1 * 0.5
        ends = part.world(np.full(2, (u0 + u1) / 2), np.array([v0, v1]), middle + lean * np.array([v0, v1]))
        return _bar(ends[0], ends[1], part.basis[0], np.array([u1 - u0, 2 * part.half_thickness]))
    assert isinstance(part, Tube)
    start, end = part.path[[0, -1]]
    bar = _bar(start, end, np.eye(3)[np.abs(end - start).argmin()], np.full(2, 2 * part.radii.mean()))
    return bar if len(part.path) == 2 else Boxes.join([])


def _bar(start: Array, end: Array, side: Array, section: Array) -> Boxes:
    along = unit(end - start)
    side = unit(side - along * (side @ along))
    frame, size = np.stack([side, np.cross(along, side), along]), np.append(section, np.linalg.norm(end - start))
    return Boxes.of((start + end)[None] / 2, frame[None], size[None])
