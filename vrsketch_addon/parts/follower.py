"""A detailed mesh that follows the parts. It moves with their empty, and a shape key bends it."""

import zlib
from typing import Any

import bpy
import numpy as np
from bpy.types import Object, ShapeKey
from mathutils import Matrix

from vrsketch.assembly.edit.binding import Binding
from vrsketch.geometry.arrays import Array

from ..scene.buffers import is_same_place, read, transform
from ..scene.temporary import world_matrix
from ..stubs import mesh_of, untyped
from .layout import Layout
from .placement import best_fitting, in_holder, space_of
from .records import VRSKETCH_Assembly, part_of, parts_of, program_of

# The constraint that carries a follower along if it has a parent of its own.
CONSTRAINT = "Follow Parts"
# What `show_as_cage` sets on a part.
CAGE = {"display_type": "WIRE", "show_in_front": True, "hide_render": True}
SOLID = {"display_type": "TEXTURED", "show_in_front": False, "hide_render": False}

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
        record.bound_matrix = Matrix(_to_layout(holder, record.follower, space_of(holder)).tolist())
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


def show_as_cage(obj: Object, on: bool) -> None:
    for name, value in (CAGE if on else SOLID).items():
        setattr(obj, name, value)


def follow(holder: Object, layout: Layout, space: Array) -> None:
    record = program_of(holder)
    obj = record.follower
    if obj and part_of(obj).leader != holder:
        record.follower = obj = None
    if not (obj and obj.type == "MESH" and mesh_of(obj).vertices) or (
        record.applied == record.bound_text and not record.bound_key
    ):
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
    identity = (zlib.crc32(shape.tobytes()), record.bound_text, record.unit, keys, matrix.tobytes())
    if identity not in _bindings:
        _bindings.clear()
        _bindings[identity] = Binding(transform(shape, matrix), rest.boxes[[rest.keys.index(key) for key in keys]])
    bent = _bindings[identity].points_on(layout.boxes[[layout.keys.index(key) for key in keys]])
    moved = _points(ours.relative_key) + transform(bent, np.linalg.pinv(matrix)) - shape
    ours.points.foreach_set("co", moved.astype(np.float32).ravel())
    mesh_of(obj).update()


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
