"""The pieces of a split mesh as objects, with the look of the mesh that they came from."""

import re

import bpy
import numpy as np
from bpy.types import Context, Object
from mathutils import Matrix
from mathutils.bvhtree import BVHTree

from vrsketch import Mesh
from vrsketch.geometry.arrays import Array
from vrsketch.geometry.edges import with_edges

from ..scene.buffers import read, transform
from ..scene.meshes import MeshBuilder
from ..scene.temporary import evaluated, world_matrix
from ..stubs import mesh_of, untyped

# A corner is looked up this share of the way to its face's middle, which finds the right side of a seam.
INWARD = 0.05


def add_pieces(context: Context, split: Mesh, names: list[str], source: Object) -> list[Object]:
    """`split` is in world space, with a layer for each of the names. Each piece has its origin in its middle."""
    collection = bpy.data.collections.new(f"{source.name} Pieces")
    context.scene.collection.children.link(collection)
    pieces = []
    for layer, _, polygons in split.groups():
        used, faces = np.unique(split.faces[polygons], return_inverse=True)
        builder = MeshBuilder(with_edges(Mesh(split.vertices[used], faces.reshape(-1, 3), is_exact=True)), True)
        data, middle = builder.finish(), builder.bounds.mean(axis=0)
        data.transform(Matrix.Translation((builder.origin - middle).tolist()))
        piece = bpy.data.objects.new(re.sub(r"\.\d{3,}$", "", names[layer]), data)
        piece.location, data.name = middle.tolist(), piece.name
        collection.objects.link(piece)
        pieces.append(piece)
    _take_colors(context, pieces, source)
    _take_uvs(context, pieces, source)
    _take_materials(context, pieces, source)
    return pieces


def _take_uvs(context: Context, pieces: list[Object], source: Object) -> None:
    """Each corner's, from the source's triangle under it. Blender's Data Transfer misplaces those near a seam."""
    original = mesh_of(evaluated(context, source))
    maps = {layer.name: read(layer.uv, "vector", np.float32, 2) for layer in original.uv_layers}
    if not maps:
        return
    vertices = transform(read(original.vertices, "co", np.float32, 3), world_matrix(context, source))
    triangles, loops = (read(original.loop_triangles, name, np.int32, 3) for name in ("vertices", "loops"))
    tree = untyped(BVHTree).FromPolygons(vertices.tolist(), triangles.tolist())
    for piece in pieces:
        mesh = mesh_of(piece)
        points = transform(read(mesh.vertices, "co", np.float32, 3), piece.matrix_basis)
        corners = points[read(mesh.loops, "vertex_index", np.int32)].reshape(-1, 3, 3)
        probes = corners + INWARD * (corners.mean(axis=1, keepdims=True) - corners)
        under = np.array([tree.find_nearest(at)[2] for at in probes.reshape(-1, 3).tolist()])
        first, sides = vertices[triangles[under, :1]], np.diff(vertices[triangles[under]], axis=1)
        steps = (corners.reshape(-1, 1, 3) - first) @ np.linalg.pinv(sides)
        for name, uvs in maps.items():
            found = uvs[loops[under, :1]] + steps @ np.diff(uvs[loops[under]], axis=1)
            mesh.uv_layers.new(name=name).uv.foreach_set("vector", found.astype(np.float32).ravel())


def _take_colors(context: Context, pieces: list[Object], source: Object) -> None:
    """From the nearest place on the source."""
    original = mesh_of(source)
    if not original.color_attributes:
        return
    for piece in pieces:
        for colors in original.color_attributes:
            untyped(mesh_of(piece).color_attributes).new(colors.name, colors.data_type, colors.domain)
        modifier = untyped(piece.modifiers.new("Transfer", "DATA_TRANSFER"))
        modifier.object, modifier.use_vert_data, modifier.use_loop_data = source, True, True
        modifier.data_types_verts, modifier.data_types_loops = {"COLOR_VERTEX"}, {"COLOR_CORNER"}
        modifier.vert_mapping = modifier.loop_mapping = "POLYINTERP_NEAREST"
    made = [bpy.data.meshes.new_from_object(evaluated(context, piece)) for piece in pieces]
    for piece, data in zip(pieces, made, strict=True):
        piece.modifiers.clear()
        bare, piece.data = mesh_of(piece), data
        bpy.data.meshes.remove(bare)
        data.name = piece.name


def _take_materials(context: Context, pieces: list[Object], source: Object) -> None:
    materials = [slot.material for slot in source.material_slots]
    for piece in pieces:
        for material in materials:
            mesh_of(piece).materials.append(material)
    if len(materials) < 2:
        return
    indices = read(mesh_of(evaluated(context, source)).polygons, "material_index", np.int32)
    tree = untyped(BVHTree).FromObject(source, context.evaluated_depsgraph_get())
    to_source = world_matrix(context, source).inverted_safe()
    for piece in pieces:
        polygons = mesh_of(piece).polygons
        centres: Array = transform(read(polygons, "center", np.float32, 3), to_source @ piece.matrix_basis)
        polygons.foreach_set("material_index", indices[[tree.find_nearest(at)[2] for at in centres.tolist()]])
