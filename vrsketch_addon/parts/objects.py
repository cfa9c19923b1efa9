"""Making a program's objects, and keeping them up to date without losing what the user has done to them."""

from collections import defaultdict
from typing import cast

import bpy
import numpy as np
from bpy.types import Context, Mesh, Object
from mathutils import Matrix, Vector

from vrsketch.assembly import parse
from vrsketch.assembly.boxes import QUADS, UNIT_CORNERS
from vrsketch.assembly.parts import Parts

from ..scene.buffers import read
from ..scene.results import link_object
from .follower import follow, show_as_cage
from .layout import PROGRAM_AXES, Layout, check_editable, from_program, parts_of
from .version import FORMAT_VERSION


def add_assembly(context: Context, name: str, parts: Parts) -> Object:
    unit = abs(np.linalg.det(parts.placement[:3, :3])) ** (1 / 3)
    # A program that does not run must leave nothing behind.
    Layout.of(parts.text, unit)
    holder = bpy.data.objects.new(name, None)
    link_object(context, holder)
    holder.matrix_world = Matrix((parts.placement @ np.linalg.inv(from_program(parts.program.size[1], unit))).tolist())
    holder.empty_display_size = unit / 4
    holder.vrsketch_assembly.version, holder.vrsketch_assembly.unit = FORMAT_VERSION, unit
    apply_program(holder, parts.text)
    return holder


def stored_parts(holder: Object) -> Parts:
    """As the text now reads, and where the empty now is."""
    text = text_of(holder).as_string()
    return Parts(text, np.array(holder.matrix_world) @ from_program(parse(text).size[1], holder.vrsketch_assembly.unit))


def text_of(holder: Object) -> bpy.types.Text:
    """The program's text. One that has been deleted comes back as it last ran."""
    record = holder.vrsketch_assembly
    if not record.text:
        record.text = bpy.data.texts.new(f"{holder.name}.txt")
        record.text.from_string(record.applied)
        record.text.cursor_set(0)
    return record.text


def apply_program(holder: Object, program: str) -> None:
    """Run a program, and make it the one in the text. If it fails, nothing changes."""
    check_editable(holder)
    record = holder.vrsketch_assembly
    layout, text = Layout.of(program, record.unit), text_of(holder)
    if text.as_string() != program:
        # A duplicate of the empty shares its text until either changes.
        if _shares_text(holder):
            text = record.text = text.copy()
        line = text.current_line_index
        text.from_string(program)
        text.cursor_set(line)
    record.applied, record.message = text.as_string(), ""

    by_key, scaled = defaultdict(list), set()
    for obj in parts_of(holder):
        by_key[obj.vrsketch_part.key].append(obj)
    for key, pose, size in zip(
        layout.keys, layout.poses().tolist(), layout.boxes.sizes[:, PROGRAM_AXES].tolist(), strict=True
    ):
        for obj in by_key.pop(key, None) or [_new_part(holder, key)]:
            part = obj.vrsketch_part
            obj.matrix_basis = Matrix(pose) @ part.pose.inverted_safe() @ obj.matrix_basis
            if obj.data not in scaled:
                scaled.add(obj.data)
                cast(Mesh, obj.data).transform(Matrix.Diagonal([*np.divide(size, part.size), 1]), shape_keys=True)
                obj.data.update()
            part.pose, part.size = Matrix(pose), size
    for obj in (obj for left in by_key.values() for obj in left):
        _retire(obj)
    follow(holder, layout)


def is_as_generated(holder: Object) -> bool:
    """Whether nothing would be lost if it were replaced."""
    record, parts = holder.vrsketch_assembly, parts_of(holder)
    is_free = holder.is_editable and not holder.override_library and record.version == FORMAT_VERSION
    is_alone = not (holder.parent or holder.constraints or holder.animation_data) and len(parts) == len(holder.children)
    is_in_place = holder.matrix_basis == record.generated_matrix and holder.visible_get()
    is_unedited = record.text and record.text.as_string() == record.applied == record.generated and not record.bound_key
    return bool(is_free and is_alone and is_in_place and is_unedited and all(map(_is_plain, parts)))


def remove_assembly(holder: Object) -> None:
    parts, text = parts_of(holder), holder.vrsketch_assembly.text
    bpy.data.batch_remove([holder, *parts, *(obj.data for obj in parts), *[text] * (not _shares_text(holder))])


def _shares_text(holder: Object) -> bool:
    text = holder.vrsketch_assembly.text
    return any(obj != holder and obj.vrsketch_assembly.text == text for obj in bpy.data.objects)


def _new_part(holder: Object, key: str) -> Object:
    name = key.split()[1]
    data = bpy.data.meshes.new(name)
    data.from_pydata((UNIT_CORNERS - 0.5).tolist(), [], QUADS.tolist())
    obj = bpy.data.objects.new(name, data)
    obj.parent = holder
    obj.vrsketch_part.key, obj.vrsketch_part.size, obj.vrsketch_part.pose = key, (1, 1, 1), Matrix()
    for collection in holder.users_collection:
        collection.objects.link(obj)
    show_as_cage(obj, holder.vrsketch_assembly.follower is not None)
    return obj


def _is_plain(obj: Object) -> bool:
    """Whether it is just the box that the program made."""
    part, data = obj.vrsketch_part, obj.data
    extras = (obj.modifiers, obj.material_slots, obj.children, obj.constraints, obj.animation_data, obj.vertex_groups)
    names = {name for name in data.attributes.keys() if not name.startswith(".")} - {"position", "sharp_face"}  # noqa: SIM118
    if any(extras) or names or data.shape_keys or data.users > 1 or (len(data.vertices), len(data.polygons)) != (8, 6):
        return False
    near = 1e-4 * Vector(part.size).length
    is_box = np.allclose(read(data.vertices, "co", np.float32, 3), (UNIT_CORNERS - 0.5) * part.size, atol=near)
    return is_box and np.allclose(np.array(obj.matrix_basis), part.pose, atol=1e-4)


def _retire(obj: Object) -> None:
    """A part that the program no longer makes goes, unless the user has put work into it."""
    if _is_plain(obj):
        bpy.data.batch_remove([obj, obj.data])
    else:
        obj.vrsketch_part.key = ""
