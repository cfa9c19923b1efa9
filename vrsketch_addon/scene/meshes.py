"""Meshes between arrays and Blender."""

from functools import cached_property

import bpy
import numpy as np

from vrsketch.geometry.arrays import Array
from vrsketch.geometry.colors import to_linear
from vrsketch.geometry.edges import EdgedMesh

from .buffers import fill
from .looks import COLORS


class MeshBuilder:
    """Makes Blender's mesh in short steps, so that the frames between them are not held up.

    Its origin is where the shape stands. It is valid after each step, as an undo step may store it then.
    """

    def __init__(self, mesh: EdgedMesh, sharp_edges: bool) -> None:
        self.mesh, self.sharp_edges = mesh, sharp_edges
        self._steps = [self._add_vertices, self._add_edges, self._add_faces]
        self._steps += [self._add_looks] * (mesh.uvs is not None)
        self._uid = 0
        # The finished mesh's, if it has been taken ahead.
        self.fingerprint = ""

    def step(self) -> bool:
        """Take the next step, if there is one. Returns whether there was none."""
        data = self._data()
        # The mesh itself says how far it is, because an undo may have taken it back.
        left = self._steps[sum(map(bool, (data.vertices, data.edges, data.polygons, data.uv_layers))) :]
        if left:
            left[0](data)
        return not left

    def finish(self, into: bpy.types.Mesh | None = None) -> bpy.types.Mesh:
        """`into` is a mesh to fill in place of a new one, before any step has been taken."""
        if into:
            into.clear_geometry()
            self._uid = into.session_uid
        while not self.step():
            pass
        return self._data()

    def discard(self) -> None:
        if self._uid:
            bpy.data.meshes.remove(self._data())

    @cached_property
    def bounds(self) -> Array:
        return np.array([[extreme(column) for column in self.mesh.vertices.T] for extreme in (np.min, np.max)])

    @property
    def origin(self) -> Array:
        return np.append(self.bounds[:, :2].mean(axis=0), self.bounds[0, 2])

    def _data(self) -> bpy.types.Mesh:
        found = next((data for data in bpy.data.meshes if data.session_uid == self._uid), None)
        data = found or bpy.data.meshes.new("Shape")
        self._uid = data.session_uid
        return data

    def _add_vertices(self, data: bpy.types.Mesh) -> None:
        data.vertices.add(len(self.mesh.vertices))
        local = (self.mesh.vertices - self.origin).astype(np.float32)
        fill(data.attributes["position"], "vector", local)

    def _add_edges(self, data: bpy.types.Mesh) -> None:
        data.edges.add(len(self.mesh.edges))
        fill(data.attributes[".edge_verts"], "value", self.mesh.edges)
        if self.sharp_edges:
            fill(data.attributes.new("sharp_edge", "BOOLEAN", "EDGE"), "value", self.mesh.sharp)
        if self.mesh.quads is not None:
            fill(data.attributes.new("crease_edge", "FLOAT", "EDGE"), "value", self.mesh.creases.astype(np.float32))

    def _add_faces(self, data: bpy.types.Mesh) -> None:
        faces = self.mesh.polygons.astype(np.int32, copy=False)
        data.loops.add(faces.size)
        fill(data.attributes[".corner_vert"], "value", faces)
        fill(data.attributes[".corner_edge"], "value", self.mesh.face_edges)
        data.polygons.add(len(faces))
        data.polygons.foreach_set("loop_start", np.arange(0, faces.size, faces.shape[1], dtype=np.uint32))
        data.update()

    def _add_looks(self, data: bpy.types.Mesh) -> None:
        mesh = self.mesh
        fill(data.attributes[data.uv_layers.new(name="UVMap", do_init=False).name], "vector", mesh.uvs)
        # Setting one seam makes their attribute, whose name depends on Blender's version, and which is quick to fill.
        data.edges[0].use_seam = True
        fill(data.attributes.get("uv_seam") or data.attributes[".uv_seam"], "value", mesh.seams)
        if mesh.materials is None:
            return
        used, slots = np.unique(mesh.materials, return_inverse=True)
        fill(data.attributes.new("material_index", "INT", "FACE"), "value", slots.astype(np.int32))
        # Beside materials that have a colour of their own, exporters would apply it twice.
        if (mesh.material_colors[used] == "").any():
            colors = np.c_[to_linear(mesh.colors / 255), np.ones(len(mesh.colors))].astype(np.float32)
            fill(data.color_attributes.new(COLORS, "FLOAT_COLOR", "POINT"), "color", colors)
