"""A PLY file, patched row by row, with whatever properties its vertices and faces have."""

import io
from pathlib import Path
from typing import Any

import numpy as np

from ...geometry.arrays import Array
from ...geometry.mesh import Mesh
from ...geometry.patch import Patch
from .. import ply
from .rows import alike, like

# The names that exporters give to a vertex's UV. Such a file has a vertex for each side of a seam.
UV_NAMES = ("s", "t", "u", "v", "texture_u", "texture_v")
NORMAL_NAMES = ("nx", "ny", "nz")
# MeshLab's list of a face's UVs.
FACE_UVS = "texcoord"


class PlyFile:
    def __init__(self, path: Path) -> None:
        self.path, contents = path, ply.read(path)
        self.polygons, self.places = contents.polygons, contents.polygons.triangle_corners(contents.vertices)
        self.mesh = Mesh(contents.vertices, self.polygons.corners[self.places])

    def patched(self, patch: Patch, target: Path) -> bytes:
        file, owners = ply.load(self.path), self.polygons.owners(self.places[:, 0])
        patch, count = patch.by_polygons(self.mesh.faces, owners), len(self.mesh.vertices)
        added, faces = self._new_vertices(patch, file["vertex"].data)
        kept = np.append(patch.kept_vertices(self.mesh.faces, count)[:count], np.ones(len(added), bool))
        ends = [name for name in file["edge"].data.dtype.names if "vertex" in name] if "edge" in file else []
        edges = np.array(file["edge"].data) if ends else np.zeros(0)
        for name in ends:
            kept[edges[name]] = True
        numbers = np.cumsum(kept) - 1
        for name in ends:
            edges[name] = numbers[edges[name]]
            file["edge"].data = edges
        file["vertex"].data = np.concatenate([file["vertex"].data, added])[kept]
        self._replace_faces(file["face"], patch, faces, numbers)
        file.text, content = False, io.BytesIO()
        file.write(content)
        return content.getvalue()

    def _new_vertices(self, patch: Patch, table: Array) -> tuple[Array, Array]:
        """Their rows, and the patch's faces in terms of them."""
        names, count = table.dtype.names or (), len(table)
        sources, is_fresh = table[self.mesh.faces[patch.sources]], patch.faces >= count
        if not is_fresh.any():
            return table[:0], patch.faces
        vertex = patch.faces[is_fresh] - count
        uvs = {name: patch.corner_values(sources[name][..., None])[is_fresh, 0] for name in names if name in UV_NAMES}
        first, kind = alike(vertex, *uvs.values())

        old, weights = patch.vertex_mixes(self.mesh.faces, count)
        old, weights = table[old[vertex[first]]], weights[vertex[first]]
        added = old[np.arange(len(old)), weights.argmax(axis=1)]
        columns = {name: (old[name] * weights).sum(axis=1) for name in names if table.dtype[name].kind in "fu"}
        columns |= {name: values[first] for name, values in uvs.items()}
        columns |= dict(zip("xyz", patch.vertices[vertex[first]].T, strict=True))
        if set(NORMAL_NAMES) <= set(names):
            vertices = np.concatenate([self.mesh.vertices, patch.vertices])
            normals = patch.corner_normals(vertices, np.stack([sources[name] for name in NORMAL_NAMES], axis=-1))
            columns |= dict(zip(NORMAL_NAMES, normals[is_fresh][first].T, strict=True))
        for name, values in columns.items():
            added[name] = like(values, table.dtype[name])
        faces = patch.faces.copy()
        faces[is_fresh] = count + kind
        return added, faces

    def _replace_faces(self, element: Any, patch: Patch, faces: Array, numbers: Array) -> None:
        table, owners = element.data, self.polygons.owners(self.places[:, 0])
        name = next(name for name in ply.CORNER_NAMES if name in table.dtype.names)
        table = table[np.fromiter(map(len, table[name]), int) > 2]
        staying = np.delete(np.arange(len(table)), owners[patch.removed])
        rows = table[np.concatenate([staying, owners[patch.sources]])]
        lists = {name: [*(numbers[row] for row in table[name][staying]), *numbers[faces]]}
        if FACE_UVS in table.dtype.names:
            places = (self.places - self.polygons.starts[owners, None])[patch.sources]
            uvs = [row.reshape(-1, 2)[at] for row, at in zip(rows[FACE_UVS][len(staying) :], places, strict=True)]
            mixed = patch.corner_values(np.reshape(uvs, (-1, 3, 2))).reshape(-1, 6)
            lists[FACE_UVS] = [*table[FACE_UVS][staying], *mixed]
        made = np.empty(len(rows), [(key, object if key in lists else table.dtype[key]) for key in table.dtype.names])
        for key in table.dtype.names:
            made[key] = np.fromiter(lists[key], object) if key in lists else rows[key]
        element.data = made
        # The original may number its vertices with too few bits for the new ones.
        element.ply_property(name).val_dtype = "i4"
