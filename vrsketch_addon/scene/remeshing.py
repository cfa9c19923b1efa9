"""Fewer faces, or quads, from Blender's own remeshers."""

import bpy
from bpy.types import Context, Mesh, Object
from mathutils import Matrix

from vrsketch import VRSketchError

from .temporary import temporary

# The remeshers have absolute tolerances, so they get the shape at this size.
WORKING_SIZE = 20
VOXELS = 128


def remesh(context: Context, data: Mesh, size: float, topology: str, face_count: int) -> Mesh:
    """Use up `data`, whose longest side is `size`, and return its new version."""
    data.transform(Matrix.Scale(WORKING_SIZE / size, 4))
    with temporary(bpy.data.objects.new("Remeshing", data), context) as obj:
        if topology == "BUDGET":
            obj.modifiers.new("Decimate", "DECIMATE").ratio = face_count / len(data.polygons)
        elif topology == "QUADS":
            obj.modifiers.new("Remesh", "REMESH").voxel_size = WORKING_SIZE / VOXELS
        else:
            _quadriflow(context, obj, face_count)
        result = bpy.data.meshes.new_from_object(obj.evaluated_get(context.evaluated_depsgraph_get()))
    result.transform(Matrix.Scale(size / WORKING_SIZE, 4))
    result.shade_smooth()
    return result


def _quadriflow(context: Context, obj: Object, face_count: int) -> None:
    before = len(obj.data.polygons)
    context.view_layer.update()
    with context.temp_override(object=obj, active_object=obj):
        bpy.ops.object.quadriflow_remesh(target_faces=face_count, use_mesh_symmetry=False)
    if len(obj.data.polygons) == before:
        raise VRSketchError("QuadriFlow could not remesh this shape. Try another count, or Dense Quads")
