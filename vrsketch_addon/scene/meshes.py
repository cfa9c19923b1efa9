"""Meshes between arrays and Blender."""

import bpy
import numpy as np
from bpy.types import Context, Object

from vrsketch import Mesh, VRSketchError

from .buffers import read, transform


def new_mesh(name: str, mesh: Mesh) -> bpy.types.Mesh:
    data = bpy.data.meshes.new(name)
    data.vertices.add(len(mesh.vertices))
    data.attributes["position"].data.foreach_set("vector", mesh.vertices.astype(np.float32).ravel())
    data.loops.add(mesh.faces.size)
    data.attributes[".corner_vert"].data.foreach_set("value", np.ascontiguousarray(mesh.faces, np.int32).ravel())
    data.polygons.add(len(mesh.faces))
    data.polygons.foreach_set("loop_start", np.arange(0, mesh.faces.size, 3, dtype=np.int32))
    data.update(calc_edges=True)
    return data


def read_meshes(context: Context, objects: list[Object]) -> Mesh:
    """The objects as one mesh in world space, with their modifiers."""
    vertices, faces, count = [], [], 0
    for obj in objects:
        obj.update_from_editmode()
        evaluated = obj.evaluated_get(context.evaluated_depsgraph_get())
        data = evaluated.to_mesh()
        vertices.append(transform(read(data.vertices, "co", np.float32, 3), obj.matrix_world))
        faces.append(read(data.loop_triangles, "vertices", np.int32, 3) + count)
        count += len(data.vertices)
        evaluated.to_mesh_clear()
    if not sum(map(len, faces)):
        raise VRSketchError("Select a mesh that has faces")
    return Mesh(np.concatenate(vertices), np.concatenate(faces)).checked()
