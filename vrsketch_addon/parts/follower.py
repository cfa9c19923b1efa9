"""A detailed mesh that follows the parts. It moves with their empty, and a shape key bends it."""

import json
import zlib
from typing import Any

import bpy
import numpy as np
from bpy.types import Object, ShapeKey
from mathutils import Matrix

from vrsketch.assembly.boxes import Boxes
from vrsketch.assembly.edit.binding import Binding
from vrsketch.geometry.arrays import Array

from ..scene.buffers import is_same_place, read, transform
from ..scene.temporary import world_matrix
from ..stubs import mesh_of, untyped
from .cage import show_as_cage
from .layout import Layout
from .placement import ALIKE, best_fitting, hand_move, in_holder, space_of
from .records import VRSKETCH_Assembly, part_of, parts_of, program_of

# The constraint that carries a follower along if it has a parent of its own.
CONSTRAINT = "Follow Parts"
# Moves are stored to this many decimals, which drops the noise of single precision.
DECIMALS = 5

# The last binding, by what it was made from. A drag needs the same one again and again.
_bindings: dict[Any, Binding] = {}


def bind(holder: Object) -> None:
    """Take the parts as they are now for the follower's rest shape."""
    record = program_of(holder)
    record.bound_text, record.bound_key = record.applied, ""
    release(holder)
    if record.follower:
        if other := part_of(record.follower).leader:
            release(other)
        space = space_of(holder)
        record.space, record.bound_matrix = (
            Matrix(space.tolist()),
            Matrix(_to_layout(holder, record.follower, space).tolist()),
        )
        record.bound_moves = record.moves = moves_of(holder, space)
        lead(holder, record.follower)
    for obj in parts_of(holder):
        show_as_cage(obj, record.follower is not None)


def lead(holder: Object, obj: Object) -> None:
    """Make the mesh move with the empty, from where it is now."""
    if not obj.is_editable:
        return
    part_of(obj).leader = holder
    inverse = world_matrix(bpy.context, holder).inverted_safe()
    if _is_below(holder, obj) or _is_below(obj, holder):
        return
    if obj.parent:
        constraint = untyped(obj.constraints.new("CHILD_OF"))
        constraint.name, constraint.target, constraint.inverse_matrix = CONSTRAINT, holder, inverse
        constraint.set_inverse_pending = False
    else:
        obj.parent, obj.matrix_parent_inverse = holder, inverse


def release(holder: Object) -> None:
    """Leave the mesh that moves with the empty where it is."""
    for obj in bpy.data.objects:
        if part_of(obj).leader == holder and obj.is_editable:
            matrix, part_of(obj).leader = world_matrix(bpy.context, obj), None
            if CONSTRAINT in obj.constraints:
                obj.constraints.remove(obj.constraints[CONSTRAINT])
            elif obj.parent == holder:
                obj.parent = None
            else:
                continue
            if not is_same_place(world_matrix(bpy.context, obj), matrix):
                obj.matrix_world = matrix


def space_with_follower(holder: Object) -> Array:
    """Like `space_of`, but if most boxes have been moved and the mesh has not, that is an edit and no new space."""
    record, agreed = program_of(holder), space_of(holder)
    obj, stored = record.follower, np.array(record.space)
    if not (obj and obj.type == "MESH" and mesh_of(obj).vertices) or np.array_equal(agreed, stored):
        return agreed
    keys = mesh_of(obj).shape_keys
    points = _points(keys.reference_key) if keys else read(mesh_of(obj).vertices, "co", np.float32, 3)
    matrices = [_to_layout(holder, obj, space) for space in (stored, agreed)]
    best = best_fitting(matrices, points, Layout.of(record.bound_text, record.unit).boxes.bounds)
    return stored if best is matrices[0] else agreed


def moves_of(holder: Object, space: Array) -> str:
    """JSON with a matrix in the layout's space for each box that the user has moved. A deleted box keeps its last."""
    moves = json.loads(program_of(holder).moves)
    # Of a box and its duplicates, the first by name counts.
    for obj in sorted(parts_of(holder), key=lambda obj: obj.name, reverse=True):
        moves.pop(part_of(obj).key, None)
        if (move := hand_move(obj, space)) is not None:
            moves[part_of(obj).key] = (move.round(DECIMALS) + 0.0).tolist()
    return json.dumps(moves, sort_keys=True)


def is_at_rest(holder: Object) -> bool:
    """Whether the boxes were, when it last followed, as the follower found them."""
    record = program_of(holder)
    before, now = json.loads(record.bound_moves), json.loads(record.moves)
    is_unmoved = before.keys() == now.keys() and all(np.allclose(before[key], now[key], atol=ALIKE) for key in now)
    return record.applied == record.bound_text and is_unmoved


def bake(holder: Object) -> None:
    """Make the bend the mesh's own shape."""
    obj = program_of(holder).follower
    keys = mesh_of(obj).shape_keys
    ours: ShapeKey = keys.key_blocks.get(program_of(holder).bound_key) if keys else None
    if not ours:
        return
    if obj.data.users > 1:
        obj.data = obj.data.copy()
        return bake(holder)
    bend = (_points(ours) - _points(ours.relative_key)) * ours.value * (not ours.mute)
    for key in keys.key_blocks:
        key.points.foreach_set("co", (_points(key) + bend).astype(np.float32).ravel())
    mesh_of(obj).vertices.foreach_set("co", _points(keys.reference_key).ravel())
    drop_shape_key(holder)


def drop_shape_key(holder: Object) -> None:
    record = program_of(holder)
    blocks = mesh_of(record.follower).shape_keys.key_blocks
    record.follower.shape_key_remove(blocks[record.bound_key])
    if len(blocks) == 1:
        record.follower.shape_key_clear()
    record.bound_key = ""
    mesh_of(record.follower).update()


def follow(holder: Object, layout: Layout, space: Array) -> None:
    record = program_of(holder)
    obj = record.follower
    if obj and part_of(obj).leader != holder:
        record.follower = obj = None
    if not (obj and obj.type == "MESH" and mesh_of(obj).vertices):
        return
    record.moves = moves_of(holder, space)
    if is_at_rest(holder) and not record.bound_key:
        return
    rest = Layout.of(record.bound_text, record.unit)
    keys = tuple(key for key in rest.keys if key in layout.keys)
    if not keys:
        return
    if obj.data.users > 1:
        obj.data = obj.data.copy()
    ours = _shape_key(obj, record)
    shape = _shape_without(obj, ours)
    # The first is right if the mesh has been moved aside, and the second after Apply or Set Origin.
    matrix = best_fitting([np.array(record.bound_matrix), _to_layout(holder, obj, space)], shape, rest.boxes.bounds)
    record.bound_matrix = Matrix(matrix.tolist())
    identity = (zlib.crc32(shape.tobytes()), record.bound_text, record.bound_moves, record.unit, keys, matrix.tobytes())
    if identity not in _bindings:
        _bindings.clear()
        _bindings[identity] = Binding(transform(shape, matrix), _moved(rest, keys, record.bound_moves))
    bent = _bindings[identity].points_on(_moved(layout, keys, record.moves))
    moved = _points(ours.relative_key) + transform(bent, np.linalg.pinv(matrix)) - shape
    ours.points.foreach_set("co", moved.astype(np.float32).ravel())
    mesh_of(obj).update()


def _moved(layout: Layout, keys: tuple[str, ...], moves: str) -> Boxes:
    matrices = json.loads(moves)
    pairs = ((layout.boxes[layout.keys.index(key)], np.array(matrices.get(key, np.eye(4)))) for key in keys)
    return Boxes.join(box.transformed(matrix[:3, :3], matrix[:3, 3]) for box, matrix in pairs)


def _is_below(obj: Object, ancestor: Object) -> bool:
    return bool(obj.parent) and (obj.parent == ancestor or _is_below(obj.parent, ancestor))


def _to_layout(holder: Object, obj: Object, space: Array) -> Array:
    """From the mesh's coordinates to the layout's, as both lie now."""
    if obj.parent == holder and not obj.constraints:
        return np.linalg.pinv(space) @ in_holder(obj)
    return np.linalg.pinv(np.array(world_matrix(bpy.context, holder)) @ space) @ np.array(
        world_matrix(bpy.context, obj)
    )


def _shape_key(obj: Object, record: VRSKETCH_Assembly) -> ShapeKey:
    if not mesh_of(obj).shape_keys:
        obj.shape_key_add(name="Basis")
    found: ShapeKey = mesh_of(obj).shape_keys.key_blocks.get(record.bound_key)
    if not found:
        found = obj.shape_key_add(name="Parts", from_mix=False)
        found.value, record.bound_key = 1, found.name
    return found


def _shape_without(obj: Object, ours: ShapeKey) -> Array:
    basis, *keys = mesh_of(obj).shape_keys.key_blocks
    others = [key for key in keys if key != ours and key.value and not key.mute]
    return sum((key.value * (_points(key) - _points(key.relative_key)) for key in others), _points(basis))


def _points(key: ShapeKey) -> Array:
    return read(key.points, "co", np.float32, 3)
