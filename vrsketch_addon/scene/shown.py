"""The geometry that the viewport shows for an object, with its modifiers, nodes and instances."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import bpy
import numpy as np
from bpy.types import Context, Object
from mathutils import Matrix

from vrsketch import Mesh, VRSketchError
from vrsketch.geometry.arrays import Array
from vrsketch.geometry.mesh import MAX_FACES

from .buffers import read, transform
from .temporary import evaluated, in_sight


@dataclass(frozen=True)
class Shown:
    """An evaluated object or instance, valid only until the next is asked for."""

    object: Object
    matrix: Matrix

    @property
    def data(self) -> Any:
        return self.object.data


def is_procedural(obj: Object) -> bool:
    """Whether it may show more than its own data: instances, or geometry of another type."""
    making = (modifier for modifier in obj.modifiers if modifier.type in ("NODES", "PARTICLE_SYSTEM"))
    return obj.instance_type != "NONE" or any(modifier.show_viewport for modifier in making)


def shown_by(context: Context, obj: Object) -> Iterator[Shown]:
    """`obj` must be in sight."""
    if obj.type == "MESH" and not is_procedural(obj):
        # This spares going through the whole scene.
        own = evaluated(context, obj)
        return iter([Shown(own, own.matrix_world.copy())])
    return (
        Shown(item.object, item.matrix_world.copy())
        for item in context.evaluated_depsgraph_get().object_instances
        if (item.parent if item.is_instance else item.object).original == obj and item.show_self and item.object.data
    )


def surfaces_of(context: Context, obj: Object) -> Iterator[Shown]:
    return (item for item in shown_by(context, obj) if isinstance(item.data, bpy.types.Mesh) and item.data.polygons)


def read_meshes(context: Context, objects: list[Object]) -> Mesh:
    """The faces that the objects show, as one mesh in world space."""
    vertices: list[Array] = []
    faces: list[Array] = []
    vertex_count = face_count = 0
    for obj in objects:
        obj.update_from_editmode()
        with in_sight(context, obj) as shown:
            for item in surfaces_of(context, shown):
                face_count += len(item.data.loop_triangles)
                if face_count > MAX_FACES:
                    raise VRSketchError(f"The selection shows more than {MAX_FACES:,} faces, which is the limit")
                corners = read(item.data.loop_triangles, "vertices", np.int32, 3) + vertex_count
                faces.append(corners[:, ::-1] if item.matrix.is_negative else corners)
                vertices.append(transform(read(item.data.vertices, "co", np.float32, 3), item.matrix))
                vertex_count += len(vertices[-1])
    if not faces:
        raise VRSketchError("Select an object that has faces")
    return Mesh(np.concatenate(vertices), np.concatenate(faces)).checked()
