"""Putting a generated mesh into the scene, in place of the last one unless the user has made that their own."""

import zlib

import bpy
import numpy as np
from bpy.types import Context, Object
from mathutils import Matrix

from vrsketch import VRSketchError

from ..properties import FORMAT_VERSION
from .buffers import read
from .meshes import MeshBuilder
from .targets import LAYER, Target


def place_result(context: Context, target: Target, builder: MeshBuilder, preview: bool = False) -> Object:
    in_scene = {obj.session_uid: obj for obj in context.scene.objects}
    if not all(source in in_scene for source in target.sources):
        raise VRSketchError("The sketch was deleted while its shape was being made")
    sources = [in_scene[source] for source in target.sources]
    obj = next((obj for obj in results_of(context, target) if is_untouched(obj)), None)

    data, matrix = builder.finish(), Matrix.Translation(builder.origin.tolist())
    # Modifiers and children depend on the origin. Otherwise it goes where the shape stands.
    if obj and (obj.modifiers or obj.children or obj.parent):
        data.transform(obj.matrix_world.inverted() @ matrix)
        matrix = obj.matrix_world.copy()
    part = (
        target.part.removeprefix(LAYER) if target.part.startswith(LAYER) else sources[0].name if sources else "Sketch"
    )
    name = f"{part} Shape"

    if obj:
        _swap_mesh(obj, data)
    else:
        obj = bpy.data.objects.new(name, data)
        data.name = obj.name
        link_object(context, obj)
    obj.matrix_world = matrix
    _record(obj, target, sources)
    obj.vrsketch.is_preview = preview
    return obj


def remove_previews(context: Context, sources: list[Object]) -> None:
    """Remove the live previews of these sketches, unless the user has put work into them."""
    for obj in list(context.view_layer.objects):
        ours = obj.vrsketch.is_preview and [source.object for source in obj.vrsketch.sources] == sources
        if (
            ours
            and is_untouched(obj)
            and not (obj.modifiers or obj.material_slots or obj.children or obj.data.users > 1)
        ):
            bpy.data.batch_remove([obj, obj.data])


def link_object(context: Context, obj: Object) -> None:
    active = context.view_layer.active_layer_collection
    usable = active.collection.is_editable and not active.collection.override_library and active.is_visible
    (active.collection if usable else context.scene.collection).objects.link(obj)


def results_of(context: Context, target: Target) -> list[Object]:
    """The objects that were generated from this target, with selected ones first."""

    def matches(record: bpy.types.PropertyGroup) -> bool:
        sources = {source.object and source.object.session_uid for source in record.sources}
        return record.version == FORMAT_VERSION and record.part == target.part and sources == set(target.sources)

    found = [obj for obj in context.view_layer.objects if obj and obj.type == "MESH" and matches(obj.vrsketch)]
    return sorted(found, key=lambda obj: not obj.select_get())


def is_untouched(obj: Object) -> bool:
    """A result that was moved or hidden has been set aside on purpose, and counts as edited."""
    free = obj.is_editable and not obj.override_library and obj.mode == "OBJECT" and obj.visible_get()
    return free and obj.vrsketch.fingerprint == _fingerprint(obj)


def _fingerprint(obj: Object) -> str:
    """Covers all that a new mesh would lose."""
    data = obj.data
    names = sorted(name for name in data.attributes.keys() if not name.startswith("."))  # noqa: SIM118
    sculpted = any(modifier.type == "MULTIRES" for modifier in obj.modifiers)
    extras = (names, len(obj.vertex_groups), bool(data.shape_keys), data.has_custom_normals, sculpted)
    arrays = [read(data.attributes["position"].data, "vector", np.float32, 3), np.array(obj.matrix_basis, float)]
    arrays += [read(data.attributes[".corner_vert"].data, "value", np.int32)] if data.loops else []
    arrays += [read(data.attributes[name].data, "value", bool) for name in ("sharp_edge",) if name in names]
    arrays += [read(data.edges, "use_seam", bool)] if ".uv_seam" in data.attributes else []
    return " ".join(f"{zlib.crc32(part):08x}" for part in (repr(extras).encode(), *(a.tobytes() for a in arrays)))


def _swap_mesh(obj: Object, data: bpy.types.Mesh) -> None:
    old, name = obj.data, obj.data.name
    data.materials.clear()
    for material in old.materials:
        data.materials.append(material)
    obj.data = data
    if not old.users:
        bpy.data.batch_remove([old])
        data.name = name


def _record(obj: Object, target: Target, sources: list[Object]) -> None:
    record = obj.vrsketch
    record.version, record.part, record.fingerprint = FORMAT_VERSION, target.part, _fingerprint(obj)
    record.sources.clear()
    for source in sources:
        record.sources.add().object = source
    for name, value in target.settings.items():
        setattr(record.settings, name, value)
