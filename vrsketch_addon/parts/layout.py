"""A program's boxes in the space of its empty, which stands on the program's floor with Z up."""

from collections import Counter
from dataclasses import dataclass

import numpy as np
from bpy.types import Object

from vrsketch import VRSketchError
from vrsketch.assembly import parse, run
from vrsketch.assembly.boxes import Boxes
from vrsketch.formats.conventions import Y_UP
from vrsketch.geometry.arrays import Array

from .records import FORMAT_VERSION, part_of, parts_of, program_of

# Each is an object, and Blender gets slow with many.
MOST_PARTS = 1000
# The program's axis for each of a part's own axes in Blender.
PROGRAM_AXES = (0, 2, 1)


@dataclass(frozen=True)
class Layout:
    """A key stays the same when other parts are added or removed."""

    keys: list[str]
    boxes: Boxes

    @classmethod
    def of(cls, text: str, unit: float) -> "Layout":
        program = parse(text)
        cuboids, seen, keys = run(program), Counter[tuple[str, str]](), []
        if not 0 < len(cuboids) <= MOST_PARTS:
            raise VRSketchError(f"The program makes {len(cuboids):,} parts, and Blender takes 1 to {MOST_PARTS:,}")
        for cuboid in cuboids:
            keys.append(f"{cuboid.block} {cuboid.name} {seen[cuboid.block, cuboid.name]}")
            seen[cuboid.block, cuboid.name] += 1
        matrix = from_program(program.size[1], unit)
        boxes = Boxes.of_cuboids(cuboids).transformed(matrix[:3, :3], matrix[:3, 3])
        if not ((boxes.sizes > 1e-9 * unit).all() and (np.abs(boxes.poses) < 1e30).all()):
            raise VRSketchError("A part has lost its size, or grown without bound")
        return cls(keys, boxes)

    def poses(self) -> Array:
        """(n, 4, 4), without scale, and each as nearly unturned as its axes allow."""
        frames = self.boxes.frames[:, PROGRAM_AXES]
        frames = frames * np.where(np.diagonal(frames, axis1=1, axis2=2) < -1e-6, -1, 1)[..., None]
        frames[:, 1] *= np.where(np.linalg.det(frames) < 0, -1, 1)[:, None]
        poses = np.tile(np.eye(4), (len(frames), 1, 1))
        poses[:, :3, :3], poses[:, :3, 3] = frames.transpose(0, 2, 1), self.boxes.centres
        return poses


def from_program(height: float, unit: float) -> Array:
    """The matrix from the space of a program of this height."""
    matrix = np.eye(4)
    matrix[:3, :3], matrix[2, 3] = Y_UP.T * unit, unit * height / 2
    return matrix


def check_editable(holder: Object) -> None:
    record = program_of(holder)
    if record.version > FORMAT_VERSION:
        raise VRSketchError(f"{holder.name} was made by a newer VRSketch")
    follower = record.follower if record.follower and part_of(record.follower).leader == holder else None
    for obj in filter(None, (holder, *parts_of(holder), follower)):
        if not obj.is_editable or obj.override_library or (obj.data and not obj.data.is_editable):
            raise VRSketchError(f"{obj.name} is linked from another file. Make it local first")
        if obj.mode != "OBJECT":
            raise VRSketchError(f"Put {obj.name} in Object Mode first")
