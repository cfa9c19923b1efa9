"""Collecting training pairs, as in "Order Matters", section 3.1: strokes snap to a reference mesh."""

import io
import zlib
from itertools import count
from pathlib import Path

import bpy
from bpy.props import PointerProperty
from bpy.types import Context, Object, Operator
from mathutils import Vector

from vrsketch import VRSketchError

from .. import engine
from .base import reporting

RESAMPLE, SNAP = "Reference Spacing", "Reference Snap"


def snap_sketch(sketch: Object, reference: Object | None) -> None:
    """Modifiers do the snapping, so it applies to every tool and can be taken off again."""
    for name in (RESAMPLE, SNAP):
        if name in sketch.modifiers:
            sketch.modifiers.remove(sketch.modifiers[name])
    if reference:
        spacing = sketch.modifiers.new(RESAMPLE, "GREASE_PENCIL_SIMPLIFY")
        spacing.mode, spacing.length = "SAMPLE", max(reference.dimensions[:]) / 100
        snap = sketch.modifiers.new(SNAP, "GREASE_PENCIL_SHRINKWRAP")
        snap.target, snap.offset, snap.smooth_factor = reference, 0, 0


def snap_point(context: Context, point: Vector) -> Vector:
    reference = context.scene.vrsketch_reference
    if not (reference and reference.visible_get() and reference.data.polygons):
        return point
    found, nearest, _, _ = reference.closest_point_on_mesh(reference.matrix_world.inverted_safe() @ point)
    return reference.matrix_world @ nearest if found else point


class VRSKETCH_OT_save_training_pair(Operator):
    """Save the selected sketch and the reference mesh, in the form that `vrsketch dataset` takes"""

    bl_idname = "vrsketch.save_training_pair"
    bl_label = "Save Training Pair"

    @reporting
    def execute(self, context: Context) -> set[str]:
        import numpy as np

        from vrsketch import write_sketch
        from vrsketch.formats.atomic import write_atomically
        from vrsketch.formats.conventions import naming

        from ..scene.meshes import read_meshes
        from ..scene.targets import whole_sketch

        reference = context.scene.vrsketch_reference
        folder = engine.full_path(engine.preferences().pairs)
        if not (reference and folder):
            raise VRSketchError("Choose a reference mesh and a folder first, under Training Pairs")
        sketch, mesh = whole_sketch(context), read_meshes(context, [reference])
        text = io.BytesIO()
        np.savetxt(text, mesh.vertices, "%.9g", header=f"OFF\n{len(mesh.vertices)} {len(mesh.faces)} 0", comments="")
        np.savetxt(text, mesh.faces, "3 %d %d %d")
        # The content is in the name, so sketches of one mesh share its file and a changed mesh gets its own.
        stem = f"{bpy.path.clean_name(reference.name)}-{zlib.crc32(text.getvalue()):08x}"
        with naming(Path(folder)):
            write_atomically(Path(folder, f"{stem}.off"), text.getvalue())
        path = next(path for number in count(1) if not (path := Path(folder, f"{stem}.{number}.json")).exists())
        write_sketch(sketch, path)
        self.report({"INFO"}, f"Saved {path}")
        return {"FINISHED"}


def _reference_changed(scene: bpy.types.Scene, context: Context) -> None:
    obj = context.view_layer.objects.active
    if obj and obj.type == "GREASEPENCIL" and obj.is_editable:
        snap_sketch(obj, scene.vrsketch_reference)


CLASSES = (VRSKETCH_OT_save_training_pair,)


def register() -> None:
    bpy.types.Scene.vrsketch_reference = PointerProperty(
        name="Reference",
        description="Snap the active sketch, and new ones, to this mesh",
        type=bpy.types.Object,
        poll=lambda _, obj: obj.type == "MESH",
        update=_reference_changed,
    )


def unregister() -> None:
    del bpy.types.Scene.vrsketch_reference
