"""Collecting training pairs, as in "Order Matters", section 3.1: strokes snap to a reference mesh."""

import io
import zlib
from itertools import count
from pathlib import Path

import bpy
from bpy.props import PointerProperty
from bpy.types import Context, Operator

from vrsketch import VRSketchError

from .. import backend
from ..scene.pencil import reference_of, snap_sketch
from ..stubs import attach, untyped
from .base import reporting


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

        from ..scene.shown import read_meshes
        from ..scene.targets import whole_sketch

        reference = reference_of(context.scene)
        folder = backend.full_path(backend.preferences().pairs)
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
        snap_sketch(obj, reference_of(scene))


CLASSES = (VRSKETCH_OT_save_training_pair,)


def register() -> None:
    attach(
        bpy.types.Scene,
        "vrsketch_reference",
        PointerProperty,
        name="Reference",
        description="Snap the active sketch, and new ones, to this mesh",
        type=bpy.types.Object,
        poll=lambda _, obj: obj.type == "MESH",
        update=_reference_changed,
    )


def unregister() -> None:
    del untyped(bpy.types.Scene).vrsketch_reference
