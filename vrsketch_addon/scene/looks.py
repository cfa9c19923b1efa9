"""A result's materials and vertex groups."""

import json
from typing import Any

import bpy
import numpy as np
from bpy.types import Material, Object

from vrsketch.geometry.arrays import Array
from vrsketch.geometry.colors import from_hex, to_linear
from vrsketch.geometry.mesh import Mesh

from ..properties import record_of
from ..stubs import mesh_of

COLORS = "Color"
# The properties of an object that these functions set.
GIVEN = ("vertex_groups", "material_slots", "active_material", "active_material_index")
# The custom property by which a material that was made for strokes is found again, whatever it is called by then.
_MADE_FOR = "vrsketch_ink"


def give_materials(obj: Object, mesh: Mesh, before: list[Material | None]) -> None:
    """`before` is the slots of the object's last mesh. What the user has put there stays."""
    record, slots = record_of(obj), mesh_of(obj).materials
    given = json.loads(record.materials or "[]")
    own = {at: old for at, old in enumerate(before) if not (old and old.get(_MADE_FOR) in given)}
    materials: list[Any] = []
    if mesh.materials is not None:
        used = np.unique(mesh.materials)
        materials = list(map(_material, mesh.material_names[used].tolist(), mesh.material_colors[used].tolist()))
    record.materials = json.dumps([material[_MADE_FOR] for material in materials]) if materials else ""
    if len(given) == len(materials):
        materials = [own.pop(at, material) for at, material in enumerate(materials)]
    for material in (*materials, *own.values()):
        slots.append(material)


def has_only_given_materials(obj: Object) -> bool:
    slots = [slot.material and slot.material.get(_MADE_FOR) for slot in obj.material_slots]
    return slots == json.loads(record_of(obj).materials or "[]")


def give_groups(obj: Object, mesh: Mesh) -> Array:
    """A vertex group for each layer. Vertices on a border are in both. Returns a vertex, a group and a weight a row."""
    obj.vertex_groups.clear()
    if mesh.layers is None or len(layers := np.flatnonzero(np.bincount(mesh.layers))) < 2:
        return np.zeros((0, 3))
    is_in = np.zeros((len(mesh.vertices), len(layers)), bool)
    is_in[mesh.polygons, layers.searchsorted(mesh.layers)[:, None]] = True
    for layer, members in zip(layers, is_in.T, strict=True):
        obj.vertex_groups.new(name=str(mesh.layer_names[layer])).add(np.flatnonzero(members).tolist(), 1, "REPLACE")
    return np.c_[np.argwhere(is_in), np.ones(is_in.sum())]


def _material(name: str, color: str) -> Material:
    """Without a colour, it shows the mesh's own."""
    key = f"{name} {color}"
    if found := next((own for own in bpy.data.materials if own.get(_MADE_FOR) == key), None):
        return found
    # A Grease Pencil material has the name already, and meshes cannot use it.
    material: Any = bpy.data.materials.new(f"{name} Surface" if name in bpy.data.materials else name)
    material[_MADE_FOR] = key
    if bpy.app.version < (5, 0):
        material.use_nodes = True
    tree = material.node_tree
    base = next(node for node in tree.nodes if node.type == "BSDF_PRINCIPLED").inputs[0]
    if color:
        material.diffuse_color = base.default_value = (*to_linear(from_hex(np.array([color]))[0] / 255), 1)
    else:
        paint = tree.nodes.new("ShaderNodeVertexColor")
        paint.layer_name, paint.location = COLORS, (-300, 300)
        tree.links.new(paint.outputs[0], base)
    return material
