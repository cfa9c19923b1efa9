"""Making a program's objects, and keeping them up to date without losing what the user has done to them."""

import re
from collections import defaultdict

import bpy
import numpy as np
from bpy.types import Context, Mesh, Object
from mathutils import Matrix

from vrsketch.assembly import parse
from vrsketch.assembly.boxes import QUADS, Boxes
from vrsketch.assembly.names import part_names
from vrsketch.assembly.parts import Parts
from vrsketch.geometry.arrays import Array

from ..scene import ownership
from ..scene.buffers import is_same_place
from ..scene.results import link_object
from ..scene.temporary import world_matrix
from ..stubs import mesh_of
from .cage import CAGE, SOLID, cage_modifiers, show_as_cage
from .follower import bake, follow, release, space_with_follower
from .layout import PROGRAM_AXES, Layout, check_editable, from_program
from .placement import ALIKE, CORNERS, fitted_frame, frame_of, in_holder, program_box, seen_box, space_of
from .records import FORMAT_VERSION, part_of, parts_of, program_of
from .upgrade import upgrade_assembly

# The empty's size, in the program's units: easy to click, and smaller than the parts.
EMPTY_SIZE = 0.25
# Changes of a mesh that are the same to this many decimals are one change.
DECIMALS = 5


def add_assembly(context: Context, name: str, parts: Parts) -> Object:
    unit = abs(np.linalg.det(parts.placement[:3, :3])) ** (1 / 3)
    # A program that does not run must leave nothing behind.
    Layout.of(parts.text, unit)
    holder = bpy.data.objects.new(name, None)
    link_object(context, holder)
    holder.matrix_world = Matrix((parts.placement @ np.linalg.inv(from_program(parts.program.size[1], unit))).tolist())
    holder.empty_display_size = unit * EMPTY_SIZE
    record = program_of(holder)
    record.version, record.unit, record.space, record.label = FORMAT_VERSION, unit, Matrix(), ownership.label(holder)
    apply_program(holder, parts.text)
    return holder


def stored_parts(holder: Object) -> Parts:
    """As the text now reads, and where the empty now is."""
    upgrade_assembly(holder)
    text, matrix = text_of(holder).as_string(), np.array(world_matrix(bpy.context, holder)) @ space_of(holder)
    return Parts(text, matrix @ from_program(parse(text).size[1], program_of(holder).unit))


def seen_boxes(context: Context, holder: Object) -> Boxes:
    """In world space, with the user's own moves, in the order of `parts_of`."""
    upgrade_assembly(holder)
    world, space = np.array(world_matrix(context, holder)), space_of(holder)
    matrices = np.array([world @ seen_box(obj, space) for obj in parts_of(holder)])
    return Boxes(matrices[:, :3, [3, 0, 1, 2]].transpose(0, 2, 1))


def text_of(holder: Object) -> bpy.types.Text:
    """The program's text. One that has been deleted comes back as it last ran."""
    record = program_of(holder)
    if not record.text:
        record.text = bpy.data.texts.new(f"{holder.name}.txt")
        record.text.from_string(record.applied)
        record.text.cursor_set(0)
    return record.text


def apply_program(holder: Object, program: str) -> None:
    """Run a program, and make it the one in the text. If it fails, nothing changes."""
    upgrade_assembly(holder)
    check_editable(holder)
    record = program_of(holder)
    layout, text = Layout.of(program, record.unit), text_of(holder)
    if text.as_string() != program:
        # A duplicate of the empty shares its text until either changes.
        if _shares_text(holder):
            text = record.text = text.copy()
        line = text.current_line_index
        text.from_string(program)
        text.cursor_set(line)
    by_key = defaultdict(list)
    for obj in parts_of(holder):
        by_key[part_of(obj).key].append(obj)
    deleted = _deleted_keys(holder, layout, set(by_key))
    record.applied, record.message = text.as_string(), ""

    space, changes = space_with_follower(holder), defaultdict(list)
    record.space = Matrix(space.tolist())
    names = part_names(layout.boxes) if set(layout.keys) - set(by_key) - deleted else layout.keys
    for key, name, pose, size in zip(
        layout.keys, names, layout.poses(), layout.boxes.sizes[:, PROGRAM_AXES], strict=True
    ):
        if key not in by_key and key not in deleted:
            _add_part(holder, key, name, space, pose, size)
        for obj in by_key.pop(key, ()):
            change = _move_part(obj, space, pose, size)
            changes[mesh_of(obj), (change.round(DECIMALS) + 0.0).tobytes()].append((obj, change))
    for (data, _), alike in changes.items():
        _change_mesh(data, [obj for obj, _ in alike], alike[0][1])
    for obj in (obj for left in by_key.values() for obj in left):
        _retire(obj)
    follow(holder, layout, space)


def is_as_generated(holder: Object) -> bool:
    """Whether nothing would be lost if it were replaced. See `scene.ownership`."""
    record, parts = program_of(holder), parts_of(holder)
    text, follower = record.text, record.follower
    if not (record.version == FORMAT_VERSION and text and text.as_string() == record.applied == record.generated):
        return False
    return (
        not (record.bound_key or holder.parent)
        and record.label == ownership.label(holder)
        and text.name.startswith(holder.name)
        and is_same_place(holder.matrix_basis, record.generated_matrix)
        and ownership.is_bare(holder, but=["empty_display_size"])
        and np.isclose(holder.empty_display_size, record.unit * EMPTY_SIZE)
        and sorted(part_of(obj).key for obj in parts) == sorted(Layout.of(record.applied, record.unit).keys)
        and all(map(_is_plain, parts))
        and not ownership.users_of(parts)
        and ownership.users_of([holder]) <= {*parts, follower}
    )


def remove_assembly(holder: Object) -> None:
    release(holder)
    parts, text = parts_of(holder), program_of(holder).text
    texts = [] if ownership.users_of([text]) - {holder} else [text]
    bpy.data.batch_remove([holder, *parts, *(obj.data for obj in parts), *texts])


def apply_assembly(holder: Object) -> list[Object]:
    """Leave ordinary objects in the place of the parts, and return them. Only boxes that are just boxes are deleted."""
    upgrade_assembly(holder)
    check_editable(holder)
    record, parts = program_of(holder), parts_of(holder)
    follower = record.follower if record.follower and part_of(record.follower).leader == holder else None
    cages = [obj for obj in parts if follower and _is_box(obj) and not ownership.users_of([obj])]
    kept = [obj for obj in parts if obj not in cages]
    if follower:
        bake(holder)
    release(holder)
    for obj in kept:
        show_as_cage(obj, False)
        part_of(obj).key = ""
    # The program stays if someone has written in it, which sliders never do.
    text = record.text
    is_spent = text and not _shares_text(holder) and _words(text.as_string()) == _words(record.generated)
    bpy.data.batch_remove([*cages, *(obj.data for obj in cages), *([text] if is_spent else [])])
    holder.property_unset("vrsketch_assembly")
    if not ownership.users_of([holder]) and ownership.is_bare(holder, but=["empty_display_size"]):
        bpy.data.objects.remove(holder)
    return [follower] if follower else kept


def _words(program: str) -> str:
    return re.sub(r"[-+.\d]|(?<=\d)e", "", program)


def _shares_text(holder: Object) -> bool:
    text = program_of(holder).text
    return any(obj != holder and program_of(obj).text == text for obj in bpy.data.objects)


def _deleted_keys(holder: Object, layout: Layout, present: set[str]) -> set[str]:
    """Those of the last run's parts that the user has deleted. An empty that has none left gets them all again."""
    record = program_of(holder)
    if not present or present.issuperset(layout.keys):
        return set()
    return set(Layout.of(record.applied, record.unit).keys) - present


def _add_part(holder: Object, key: str, kind: str, space: Array, pose: Array, size: Array) -> None:
    """It is named after its `kind`, unless the program's author has given the cuboid a name of their own."""
    name = kind if re.fullmatch(r"cube\d+", key.split()[1]) else key.split()[1]
    data = bpy.data.meshes.new(name)
    data.from_pydata((CORNERS * size).tolist(), [], QUADS.tolist())
    obj = bpy.data.objects.new(name, data)
    obj.parent, obj.matrix_parent_inverse, obj.matrix_basis = holder, Matrix(space.tolist()), Matrix(pose.tolist())
    for collection in holder.users_collection:
        collection.objects.link(obj)
    show_as_cage(obj, program_of(holder).follower is not None)
    part = part_of(obj)
    part.key, part.size, part.pose, part.frame = key, size.tolist(), Matrix(pose.tolist()), Matrix.Diagonal([*size, 1])
    part.label, part.fingerprint = ownership.label(obj, numbered=False), ownership.fingerprint(data, moving=True)


def _move_part(obj: Object, space: Array, pose: Array, size: Array) -> Array:
    """Move the object as the program moves its box. Returns the change that its mesh needs."""
    part, frame = part_of(obj), frame_of(obj, space)
    motion = space @ pose @ np.linalg.pinv(space @ np.array(part.pose))
    wanted = motion @ in_holder(obj)
    obj.matrix_basis = obj.matrix_parent_inverse.inverted_safe() @ Matrix(wanted.tolist())
    # An object cannot hold a shear, so the mesh takes whatever it has not.
    new_frame = np.linalg.pinv(in_holder(obj)) @ wanted @ frame @ np.diag([*(size / part.size[:]), 1])
    part.pose, part.size, part.frame = Matrix(pose.tolist()), size.tolist(), Matrix(new_frame.tolist())
    return new_frame @ np.linalg.pinv(frame)


def _change_mesh(data: Mesh, objects: list[Object], change: Array) -> None:
    """Other objects that share the mesh, such as a linked duplicate, keep it as it is."""
    if np.allclose(change[:3, :3], np.eye(3), rtol=0, atol=10**-DECIMALS):
        return
    if data.users - data.use_fake_user > len(objects):
        data = data.copy()
        for obj in objects:
            obj.data = data
    data.transform(Matrix(change.tolist()), shape_keys=True)
    data.update()


def _is_plain(obj: Object) -> bool:
    """Whether it is just the box that the program made."""
    part, frame, record = part_of(obj), fitted_frame(obj), program_of(obj.parent)
    reach = ALIKE * min(part.size)
    return (
        frame is not None
        and np.allclose(in_holder(obj) @ frame, np.array(record.space) @ program_box(obj), rtol=ALIKE, atol=reach)
        and np.allclose(frame[:3, 3], 0, atol=reach)
        and _is_box(obj)
    )


def _is_box(obj: Object) -> bool:
    """Whether it has at most been moved, turned or scaled."""
    part, record = part_of(obj), program_of(obj.parent)
    return (
        fitted_frame(obj) is not None
        and len(mesh_of(obj).vertices) == len(CORNERS)
        and list(obj.modifiers) == cage_modifiers(obj)
        and part.label == ownership.label(obj, numbered=False)
        and part.fingerprint == ownership.fingerprint(mesh_of(obj), moving=True)
        and {name: getattr(obj, name) for name in CAGE} == (CAGE if record.follower else SOLID)
        and ownership.is_bare(obj, but=[*CAGE, "matrix_parent_inverse", "modifiers"])
        and ownership.has_bare_mesh(obj)
    )


def _retire(obj: Object) -> None:
    """A part that the program no longer makes goes, unless it is the user's by now."""
    if _is_plain(obj) and not ownership.users_of([obj]):
        bpy.data.batch_remove([obj, obj.data])
    else:
        part_of(obj).key = ""
