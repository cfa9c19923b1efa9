"""Where parts are as the user sees them.

Apply and Set Origin shift a transform between an object, its mesh and its children, and leave no trace of it. So the
boxes are measured each time, and stored matrices only help with a mesh that is no longer a box.
"""

import numpy as np
from bpy.types import Object

from vrsketch.assembly.boxes import UNIT_CORNERS
from vrsketch.geometry.arrays import Array

from ..scene.buffers import read, transform
from ..stubs import mesh_of
from .records import FORMAT_VERSION, part_of, parts_of, program_of

# A unit cube around the origin, in the order of a part's vertices.
CORNERS = UNIT_CORNERS - 0.5
# As a share of a box's or an assembly's size: more than rounding gives, and less than anyone moves a thing on purpose.
ALIKE = 1e-3
# Enough vertices to tell where a mesh lies.
SAMPLES = 2000
# Enough parts to find among them one that lies as most do.
CANDIDATES = 16


def in_holder(obj: Object) -> Array:
    """From a part's mesh to its empty."""
    return np.array(obj.matrix_parent_inverse) @ np.array(obj.matrix_basis)


def program_box(obj: Object) -> Array:
    """From a unit cube to the box that the program last gave the part."""
    return np.array(part_of(obj).pose) @ np.diag([*part_of(obj).size, 1])


def fitted_frame(obj: Object) -> Array | None:
    """From a unit cube to the mesh's first eight vertices, if they are still the corners of a box."""
    corners = np.array([vertex.co for vertex in mesh_of(obj).vertices[: len(CORNERS)]])
    if len(corners) < len(CORNERS):
        return None
    frame = np.eye(4)
    # The least-squares fit, as the squares of each coordinate of `CORNERS` sum to 2.
    frame[:3, :3], frame[:3, 3] = corners.T @ CORNERS / 2, corners.mean(axis=0)
    lengths = np.linalg.norm(frame[:3, :3], axis=0)
    is_box = np.abs(transform(CORNERS, frame) - corners).max() <= ALIKE * lengths.max()
    return frame if is_box and abs(np.linalg.det(frame)) > ALIKE * lengths.prod() else None


def frame_of(obj: Object, space: Array) -> Array:
    """From a unit cube to the part's box in its mesh's coordinates."""
    if (frame := fitted_frame(obj)) is not None:
        return frame
    stored = np.array(part_of(obj).frame)
    if not mesh_of(obj).vertices:
        return stored
    points, in_place = _points(obj), np.linalg.pinv(in_holder(obj)) @ space @ program_box(obj)
    to_cube = best_fitting([np.linalg.pinv(stored), np.linalg.pinv(in_place)], points, CORNERS[[0, -1]])
    return np.linalg.pinv(to_cube)


def seen_box(obj: Object, space: Array) -> Array:
    """From a unit cube to the part's box as it is seen, in its empty."""
    return in_holder(obj) @ frame_of(obj, space)


def hand_move(obj: Object, space: Array) -> Array | None:
    """In the layout's space: from where the program puts the box to where the user has put it, if elsewhere."""
    given, seen = program_box(obj), np.linalg.pinv(space) @ seen_box(obj, space)
    return None if np.abs(seen - given).max() < ALIKE * max(part_of(obj).size) else seen @ np.linalg.pinv(given)


def best_fitting(matrices: list[Array], points: Array, bounds: Array) -> Array:
    """The matrix that takes the points most nearly to these bounds. The first wins unless another is clearly better."""
    moved = [transform(points[:: 1 + len(points) // SAMPLES], matrix) for matrix in matrices]
    misfits = np.array([np.abs([some.min(axis=0), some.max(axis=0)] - bounds).sum() for some in moved])
    misfits[0] -= ALIKE * np.ptp(bounds, axis=0).max()
    return matrices[int(misfits.argmin())]


def space_of(holder: Object) -> Array:
    """From the layout's space to the empty's: the matrix that most of the parts agree on."""
    stored, parts = np.array(program_of(holder).space), [obj for obj in parts_of(holder) if mesh_of(obj).vertices]
    if not parts:
        return stored
    given = np.array([program_box(obj) for obj in parts])
    seen = np.array([in_holder(obj) @ _rough_frame(obj) for obj in parts])
    reach = ALIKE * np.abs(seen[:, :3, :3]).max()
    # Stout boxes give the most exact matrices.
    stout = np.argsort([-min(part_of(obj).size) for obj in parts])[:CANDIDATES]
    candidates = [stored, *(seen[stout] @ np.linalg.pinv(given[stout]))]
    votes = [(np.abs(space @ given - seen).max(axis=(1, 2)) <= reach).sum() for space in candidates]
    best = int(np.argmax(votes))
    return candidates[best] if votes[best] >= min(2, len(parts)) and np.linalg.det(candidates[best]) else stored


def seen_size(obj: Object, axis: int) -> float:
    """The length of the part's box along one of its own axes, in its empty's units."""
    size, holder = part_of(obj).size[axis], obj.parent
    if not (holder and obj.type == "MESH" and part_of(obj).key and program_of(holder).version == FORMAT_VERSION):
        return size
    frame = frame_of(obj, np.array(program_of(holder).space))
    return float(np.linalg.norm((in_holder(obj) @ frame)[:3, axis]))


def _rough_frame(obj: Object) -> Array:
    """Where the corners are lost, as to a bevel, the mesh's bounds may still be the box."""
    if (frame := fitted_frame(obj)) is None:
        points = _points(obj)
        frame = np.diag([*np.ptp(points, axis=0), 1.0])
        frame[:3, 3] = (points.min(axis=0) + points.max(axis=0)) / 2
    return frame


def _points(obj: Object) -> Array:
    return read(mesh_of(obj).vertices, "co", np.float32, 3)
