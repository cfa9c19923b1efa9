"""What an edit changes in a mesh. Whoever holds the mesh applies it, so that all else stays as it is."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from .arrays import Array, unit
from .edges import corner_normals
from .mesh import Mesh


@dataclass(frozen=True, eq=False)
class Patch:
    """The indices of the triangles that are `removed`, and the `faces` that take their place.

    `faces` numbers the mesh's own vertices first, and then the new `vertices`. Each takes its material from the old
    triangle in `sources`, and each of its corners is a mix of that triangle's corners, by `weights`, (k, 3, 3).
    `is_new` is False for what is left of an old face, and True for new surface.
    """

    removed: Array
    vertices: Array
    faces: Array
    sources: Array
    weights: Array
    is_new: Array

    def moved(self, vertices: Array) -> Patch:
        return replace(self, vertices=vertices)

    def by_polygons(self, triangles: Array, owners: Array) -> Patch:
        """For a mesh whose `triangles` belong to these polygons. One that loses a triangle gives way to its others."""
        is_hit = np.zeros(owners.max() + 1, bool)
        is_hit[owners[self.removed]] = True
        removed = np.flatnonzero(is_hit[owners])
        rest = np.setdiff1d(removed, self.removed)
        return Patch(
            removed,
            self.vertices,
            np.concatenate([self.faces, triangles[rest]]),
            np.concatenate([self.sources, rest]),
            np.concatenate([self.weights, np.broadcast_to(np.eye(3), (len(rest), 3, 3))]),
            np.concatenate([self.is_new, np.zeros(len(rest), bool)]),
        )

    def corner_values(self, values: Array) -> Array:
        """(k, 3, n) values for the corners of `faces`, from those of the corners of their sources."""
        return np.asarray(np.einsum("fcs,fsn->fcn", self.weights, values))

    def corner_normals(self, vertices: Array, normals: Array) -> Array:
        """What is left of an old face keeps its shading. `vertices` has the old and the new ones."""
        own = corner_normals(Mesh(vertices, self.faces))
        return np.where(self.is_new[:, None, None], own, unit(self.corner_values(normals)))

    def first_corners(self, vertex_count: int) -> Array:
        """For each new vertex, a place in the flattened `faces` that has it, on an old face if there is one."""
        corners = np.flatnonzero(self.faces.ravel() >= vertex_count)
        corners = corners[np.argsort(self.is_new[corners // 3], kind="stable")]
        return np.asarray(corners[np.unique(self.faces.ravel()[corners], return_index=True)[1]])

    def vertex_mixes(self, triangles: Array, vertex_count: int) -> tuple[Array, Array]:
        """For each new vertex, three old ones and their weights."""
        corners = self.first_corners(vertex_count)
        return triangles[self.sources[corners // 3]], self.weights.reshape(-1, 3)[corners]

    def kept_vertices(self, triangles: Array, vertex_count: int) -> Array:
        """A mask of the old and the new vertices, False for those that only removed faces used."""
        kept = np.ones(vertex_count + len(self.vertices), bool)
        kept[triangles[self.removed]] = False
        kept[np.delete(triangles, self.removed, axis=0)] = kept[self.faces] = True
        return kept

    def applied(self, mesh: Mesh) -> Mesh:
        """What stays keeps its order, and comes first. A mesh of quads becomes one of their triangles."""
        count, staying = len(mesh.vertices), np.delete(np.arange(len(mesh.faces)), self.removed)
        kept = self.kept_vertices(mesh.faces, count)
        faces = (np.cumsum(kept) - 1)[np.concatenate([mesh.faces[staying], self.faces])]
        result = replace(mesh, vertices=np.concatenate([mesh.vertices, self.vertices])[kept], faces=faces, quads=None)
        polygons = np.concatenate([staying, self.sources]) % len(mesh.polygons)
        for name in ("materials", "layers"):
            if (values := getattr(mesh, name)) is not None:
                result = replace(result, **{name: values[polygons]})
        if mesh.uvs is not None:
            uvs = mesh.uvs if mesh.quads is None else _halved(mesh, mesh.quads, mesh.uvs)
            result = replace(result, uvs=np.concatenate([uvs[staying], self.corner_values(uvs[self.sources])]))
        if mesh.colors is not None:
            old, weights = self.vertex_mixes(mesh.faces, count)
            mixed = np.einsum("vs,vsn->vn", weights, mesh.colors[old]).round().astype(mesh.colors.dtype)
            result = replace(result, colors=np.concatenate([mesh.colors, mixed])[kept])
        return result


def _halved(mesh: Mesh, quads: Array, values: Array) -> Array:
    """The values at the quads' corners, for the corners of their triangles."""
    quad = np.arange(len(mesh.faces)) % len(quads)
    return np.asarray(values[quad[:, None], (mesh.faces[:, :, None] == quads[quad, None]).argmax(axis=2)])
