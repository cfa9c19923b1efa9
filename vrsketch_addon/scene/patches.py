"""Applying a patch to Blender's mesh. BMesh carries every layer of data across, whatever the user has added."""

import bmesh
import bpy
import numpy as np
from bmesh.types import BMesh, BMFace, BMVert
from mathutils import Matrix, Vector

from vrsketch.geometry.arrays import Array, unit
from vrsketch.geometry.edges import with_edges
from vrsketch.geometry.mesh import Mesh
from vrsketch.geometry.patch import Patch

from ..stubs import untyped
from .buffers import read, transform

# A corner with less than this share of an old one lies on the side opposite to it.
ON_SIDE = 1e-6


def triangles_of(data: bpy.types.Mesh, matrix: Matrix | Array) -> Mesh:
    vertices = transform(read(data.vertices, "co", np.float32, 3), matrix)
    return Mesh(vertices, read(data.loop_triangles, "vertices", np.int32, 3))


def write_patched(before: bpy.types.Mesh, patch: Patch | None, matrix: Matrix, into: bpy.types.Mesh) -> None:
    """`patch` is one of `triangles_of(before, matrix)`. The faces that stay keep their order, and come first."""
    work, normals = bmesh.new(), None
    try:
        work.from_mesh(before)
        if patch:
            mesh, owners = triangles_of(before, np.eye(4)), read(before.loop_triangle_polygons, "value", np.int32)
            patch = patch.by_polygons(mesh.faces, owners).moved(
                transform(patch.vertices, np.linalg.inv(np.array(matrix)))
            )
            is_made = _patch(work, mesh, patch, owners)
            normals = _custom_normals(before, patch, owners, is_made) if before.has_custom_normals else None
        work.to_mesh(into)
    finally:
        work.free()
    if normals is not None:
        into.normals_split_custom_set(untyped(normals))
    into.update()


def _patch(work: BMesh, mesh: Mesh, patch: Patch, owners: Array) -> Array:
    """Returns a mask of the patch's faces that were made. BMesh allows no two on the same vertices."""
    work.verts.ensure_lookup_table()
    work.faces.ensure_lookup_table()
    count = len(mesh.vertices)
    used = np.unique(np.append(mesh.faces[patch.sources], patch.faces[patch.faces < count]))
    vertices = {index: work.verts[index] for index in used.tolist()}
    sources = [work.faces[index] for index in owners[patch.sources].tolist()]
    removed = {work.faces[index] for index in np.unique(owners[patch.removed]).tolist()}
    # Blender mixes values by where a point lies on a face, so a new one visits its source before it goes to its place.
    on_source, first = patch.corner_values(mesh.vertices[mesh.faces[patch.sources]]), patch.first_corners(count)
    roots = on_source.reshape(-1, 3)[first]
    for index, (corner, root) in enumerate(zip(first.tolist(), roots.tolist(), strict=True), count):
        vertices[index] = work.verts.new(root)
        vertices[index].copy_from_face_interp(sources[corner // 3])

    made: list[BMFace | None] = []
    for corners, source, spots in zip(patch.faces.tolist(), sources, on_source.tolist(), strict=True):
        own = [vertices[corner] for corner in corners]
        if twin := work.faces.get(own):
            removed.discard(twin)
            made.append(None)
            continue
        for corner, vertex, spot in zip(corners, own, spots, strict=True):
            if corner >= count:
                vertex.co = spot
        made.append(face := work.faces.new(own, source))
        face.copy_from_face_interp(source, False)

    keys = work.verts.layers.shape.values()
    for index, (place, root) in enumerate(zip(patch.vertices.tolist(), roots.tolist(), strict=True), count):
        vertices[index].co = place
        for key in keys:
            vertices[index][key] += Vector(place) - Vector(root)
    if made:
        _mark_edges(work, made, mesh, patch, vertices)
    bmesh.ops.delete(work, geom=list(removed), context="FACES")
    return np.array([face is not None for face in made], bool)


def _mark_edges(work: BMesh, made: list[BMFace | None], mesh: Mesh, patch: Patch, vertices: dict[int, BMVert]) -> None:
    """Creases of new surface are sharp. What is left of an old edge keeps its seam, its crease and the like."""
    edged = with_edges(Mesh(np.concatenate([mesh.vertices, patch.vertices]), patch.faces))
    for index, side in np.argwhere(edged.sharp[edged.face_edges].reshape(-1, 3) & patch.is_new[:, None]).tolist():
        if own := made[index]:
            own.loops[side].edge.smooth = False
    is_off = (patch.weights < ON_SIDE) & (np.roll(patch.weights, -1, axis=1) < ON_SIDE) & ~patch.is_new[:, None, None]
    for face, side, opposite in np.argwhere(is_off).tolist():
        ends = [vertices[index] for index in np.delete(mesh.faces[patch.sources[face]], opposite).tolist()]
        if (own := made[face]) and (edge := work.edges.get(ends)) and edge != own.loops[side].edge:
            own.loops[side].edge.copy_from(edge)
            # Copying has made the earlier Python object of this edge invalid.
            new = own.loops[side].edge
            new.seam, new.smooth = edge.seam, edge.smooth


def _custom_normals(before: bpy.types.Mesh, patch: Patch, owners: Array, is_made: Array) -> Array:
    """Blender stores them relative to the faces around, so they must be set anew. Zero stands for its own."""
    normals = read(before.corner_normals, "vector", np.float32, 3)
    stays = np.ones(len(before.polygons), bool)
    stays[owners[patch.removed]] = False
    mixed = unit(patch.corner_values(normals[read(before.loop_triangles, "loops", np.int32, 3)[patch.sources]]))
    mixed[patch.is_new] = 0
    kept = normals[stays.repeat(read(before.polygons, "loop_total", np.int32))]
    return np.concatenate([kept, mixed[is_made].reshape(-1, 3)])
