"""A detailed mesh that follows the parts. It is bent by a shape key, so its own vertices never change."""

import zlib
from typing import Any

import numpy as np
from bpy.types import Object, ShapeKey

from vrsketch.assembly.edit.binding import Binding
from vrsketch.geometry.arrays import Array

from ..scene.buffers import read, transform
from .layout import Layout, parts_of

# The last binding, by what it was made from. A drag needs the same one again and again.
_bindings: dict[Any, Binding] = {}


def bind(holder: Object) -> None:
    """Take the parts as they are now for the follower's rest shape."""
    record = holder.vrsketch_assembly
    record.bound_text, record.bound_key = record.applied, ""
    if record.follower:
        record.bound_matrix = holder.matrix_world.inverted_safe() @ record.follower.matrix_world
    for obj in parts_of(holder):
        show_as_cage(obj, record.follower is not None)


def show_as_cage(obj: Object, on: bool) -> None:
    obj.display_type, obj.show_in_front, obj.hide_render = "WIRE" if on else "TEXTURED", on, on


def follow(holder: Object, layout: Layout) -> None:
    record = holder.vrsketch_assembly
    obj = record.follower
    if not (obj and obj.type == "MESH" and obj.data.vertices) or (
        record.applied == record.bound_text and not record.bound_key
    ):
        return
    rest = Layout.of(record.bound_text, record.unit)
    keys = tuple(key for key in rest.keys if key in layout.keys)
    if not keys:
        return
    ours = _shape_key(obj, record)
    shape = _shape_without(obj, ours)
    identity = (zlib.crc32(shape.tobytes()), record.bound_text, record.unit, keys, record.bound_matrix.copy().freeze())
    if identity not in _bindings:
        _bindings.clear()
        _bindings[identity] = Binding(
            transform(shape, record.bound_matrix), rest.boxes[[rest.keys.index(key) for key in keys]]
        )
    bent = _bindings[identity].points_on(layout.boxes[[layout.keys.index(key) for key in keys]])
    moved = _points(ours.relative_key) + transform(bent, record.bound_matrix.inverted_safe()) - shape
    ours.points.foreach_set("co", moved.astype(np.float32).ravel())
    obj.data.update()


def _shape_key(obj: Object, record: Any) -> ShapeKey:
    if not obj.data.shape_keys:
        obj.shape_key_add(name="Basis")
    found = obj.data.shape_keys.key_blocks.get(record.bound_key)
    if not found:
        found = obj.shape_key_add(name="Parts", from_mix=False)
        found.value, record.bound_key = 1, found.name
    return found


def _shape_without(obj: Object, ours: ShapeKey) -> Array:
    basis, *keys = obj.data.shape_keys.key_blocks
    others = [key for key in keys if key != ours and key.value and not key.mute]
    return sum((key.value * (_points(key) - _points(key.relative_key)) for key in others), _points(basis))


def _points(key: ShapeKey) -> Array:
    return read(key.points, "co", np.float32, 3)
