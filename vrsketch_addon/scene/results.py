"""Putting generated meshes into the scene, in place of the last ones unless the user has made those their own."""

from dataclasses import dataclass

import bpy
import numpy as np
from bpy.types import Context, Object
from mathutils import Matrix

from vrsketch import VRSketchError

from ..client import Job
from ..edit_records import edits_of
from ..properties import FORMAT_VERSION, record_of
from ..stubs import mesh_of
from . import ownership, undo
from .buffers import is_same_place
from .identity import Roster, digest
from .looks import GIVEN, give_groups, give_materials, has_only_given_materials
from .meshes import MeshBuilder
from .precheck import fingerprint_of
from .targets import LAYER, Target, current_part
from .temporary import world_matrix
from .upgrade import upgrade_result
from .used_strokes import remember


@dataclass(frozen=True, eq=False)
class Shape:
    """The mesh of one object in a drawing, and the digest and the roster of that object's strokes."""

    builder: MeshBuilder
    digest: str
    marks: Roster


def shapes_of(target: Target, job: Job, preview: bool) -> list[Shape]:
    strokes = (np.array(own, dtype=np.int64) for own in job.strokes)
    # The model's drafts are too coarse for their edges to mean anything.
    is_sharp = not preview or bool(target.sketch.is_exact.any())
    return [
        Shape(MeshBuilder(mesh, is_sharp), digest(target.sketch.take(own)), target.marks.take(own))
        for mesh, own in zip(job.result, strokes, strict=True)
    ]


def place_results(
    context: Context, target: Target, shapes: list[Shape], preview: bool = False, only_changed: bool = False
) -> list[Object]:
    """Give each shape an object. Returns the earlier results that stay beside them because they are the user's.

    With `only_changed`, a result whose own strokes are the same stays as it is.
    """
    in_scene = {obj.session_uid: obj for obj in context.scene.objects}
    if not all(source in in_scene for source in target.sources):
        for shape in shapes:
            shape.builder.discard()
        raise VRSketchError("The sketch was deleted while its shape was being made")
    sources, earlier = [in_scene[source] for source in target.sources], results_of(context, target)
    free = [obj for obj in earlier if is_replaceable(context, obj)]
    replaced = _pair(shapes, free)
    beside = _pair([shape for shape in shapes if shape not in replaced], [obj for obj in earlier if obj not in free])
    asked = {_nearest(shapes, obj) for obj in earlier if obj.session_uid in target.only}
    kept = []
    for shape in shapes:
        before = replaced.get(shape) or beside.get(shape)
        is_current = only_changed and before and record_of(before).own_digest == shape.digest
        if is_current or (target.only and before and shape not in asked):
            shape.builder.discard()
            continue
        _place(context, target, sources, shape, replaced.get(shape), preview)
        kept += [beside[shape]] if shape in beside else []
    for obj in earlier:
        if obj.is_editable:
            record_of(obj).digest = target.digest
    for obj in free:
        if obj not in replaced.values() and not _remove(obj):
            kept.append(obj)
    return kept


def remove_previews(context: Context, sources: list[Object]) -> None:
    """Remove the drafts of these sketches, unless the user has put work into them."""
    for obj in results_from(context, {source.session_uid for source in sources}):
        if record_of(obj).is_preview and is_replaceable(context, obj):
            _remove(obj)


def link_object(context: Context, obj: Object) -> None:
    active = context.view_layer.active_layer_collection
    usable = active.collection.is_editable and not active.collection.override_library and active.is_visible
    (active.collection if usable else context.scene.collection).objects.link(obj)


def all_results(context: Context) -> list[Object]:
    """Selected ones first, then newer ones."""
    found = [obj for obj in context.scene.objects if obj.type == "MESH" and record_of(obj).version]
    for obj in found:
        upgrade_result(obj)
    selected = set(context.view_layer.objects.selected)
    readable = (obj for obj in found if record_of(obj).version == FORMAT_VERSION)
    return sorted(readable, key=lambda obj: (obj not in selected, -obj.session_uid))


def results_from(context: Context, sources: set[int]) -> list[Object]:
    """The objects that were generated from any part of the sketches with these session ids."""
    return [
        obj
        for obj in all_results(context)
        if {source.object and source.object.session_uid for source in record_of(obj).sources} == sources
    ]


def results_of(context: Context, target: Target, locked_too: bool = False) -> list[Object]:
    found = [obj for obj in results_from(context, set(target.sources)) if locked_too or not edits_of(obj).is_locked]
    return [obj for obj in found if current_part(record_of(obj), target.roster) == target.part]


def is_finished(context: Context, target: Target) -> bool:
    """Whether these very strokes have their full shapes."""
    records = [record_of(obj) for obj in results_of(context, target)]
    return any(record.digest == target.digest for record in records) and not any(r.is_preview for r in records)


def is_replaceable(context: Context, obj: Object) -> bool:
    """Whether a new mesh in this object would lose nothing. See `ownership`."""
    record = record_of(obj)
    return (
        ownership.is_at_hand(obj)
        and not edits_of(obj).is_locked
        and is_in_place(context, obj)
        and record.fingerprint == fingerprint_of(context, obj)
        and ownership.has_bare_mesh(obj, with_groups=True)
        and not any(ownership.holds_vertices_of(user, obj) for user in ownership.users_of([obj]))
    )


def is_in_place(context: Context, obj: Object) -> bool:
    """A result that was moved, by whatever means, has been set aside, unless its sketch went with it."""
    record, now = record_of(obj), world_matrix(context, obj)
    if is_same_place(now, record.matrix):
        return True
    sketch = record.sources[0].object if record.sources else None
    return bool(sketch) and is_same_place(now, world_matrix(context, sketch) @ record.matrix_in_sketch)


def _is_as_it_came(obj: Object) -> bool:
    """For a replaceable result: whether the object, too, has nothing of the user's."""
    is_alone = not obj.parent and not ownership.users_of([obj])
    is_bare = has_only_given_materials(obj) and ownership.is_bare(obj, but=GIVEN)
    return is_alone and record_of(obj).label == ownership.label(obj) and is_bare


def _remove(obj: Object) -> bool:
    if can := _is_as_it_came(obj):
        bpy.data.batch_remove([obj, obj.data])
    return can


def _distance(shape: Shape, obj: Object) -> float:
    """How far apart the boxes are in which the two were generated, or zero if they come from the same strokes."""
    record = record_of(obj)
    return 0 if record.own_digest == shape.digest else np.abs(shape.builder.bounds.ravel() - record.bounds[:]).sum()


def _nearest(shapes: list[Shape], obj: Object) -> Shape:
    return min(shapes, key=lambda shape: _distance(shape, obj))


def _pair(shapes: list[Shape], results: list[Object]) -> dict[Shape, Object]:
    """Nearest first, so that the mug's material stays on the mug whatever else is drawn or erased."""
    pairs: dict[Shape, Object] = {}
    for shape, obj in sorted(((shape, obj) for shape in shapes for obj in results), key=lambda pair: _distance(*pair)):
        if shape not in pairs and obj not in pairs.values():
            pairs[shape] = obj
    return pairs


def _place(
    context: Context, target: Target, sources: list[Object], shape: Shape, obj: Object | None, preview: bool
) -> None:
    builder = shape.builder
    data = builder.finish(into=mesh_of(obj) if obj and preview else None)
    matrix = Matrix.Translation(builder.origin.tolist())
    # The origin goes where the shape stands, unless something may depend on it.
    keeps_origin = obj and (
        obj.parent or obj.modifiers or obj.constraints or obj.animation_data or ownership.users_of([obj])
    )
    if keeps_origin:
        own = world_matrix(context, obj)
        data.transform(own.inverted_safe() @ matrix)
        if own.is_negative:
            data.flip_normals()
        matrix = own

    before = list(mesh_of(obj).materials) if obj else []
    if obj and not preview:
        _swap_mesh(obj, data)
    elif not obj:
        layer = target.part.removeprefix(LAYER) if target.part.startswith(LAYER) else ""
        obj = bpy.data.objects.new(f"{layer or (sources[0].name if sources else 'Sketch')} Shape", data)
        data.name = obj.name
        link_object(context, obj)
        record_of(obj).label = ownership.label(obj)
    if not keeps_origin:
        obj.matrix_world = matrix
    weights = give_groups(obj, builder.mesh)
    if not preview:
        give_materials(obj, builder.mesh, before)

    record = record_of(obj)
    of_mesh = builder.fingerprint if builder.fingerprint and not keeps_origin else ownership.fingerprint(data)
    last, record.fingerprint = record.fingerprint, ownership.with_weights(of_mesh, obj, [weights])
    record.version, record.is_preview = FORMAT_VERSION, preview
    undo.note_mesh(obj, {last, record.fingerprint}, is_draft=preview)
    record.part, record.roster = target.part, target.roster.to_text() if target.roster else ""
    record.digest, record.own_digest, record.bounds = target.digest, shape.digest, builder.bounds.ravel().tolist()
    record.matrix = matrix
    record.matrix_in_sketch = world_matrix(context, sources[0]).inverted_safe() @ matrix if sources else matrix
    record.sources.clear()
    for source in sources:
        record.sources.add().object = source
    record.settings.restore(target.settings)
    remember(obj, sources, shape.marks)


def _swap_mesh(obj: Object, data: bpy.types.Mesh) -> None:
    old, name = mesh_of(obj), obj.data.name
    obj.data = data
    bpy.data.batch_remove([old])
    data.name = name
