"""A triangle mesh."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import KW_ONLY, dataclass, replace
from typing import Any

import numpy as np

from ..errors import VRSketchError
from .arrays import Array, mirrored, unit
from .atlas import packed

# Reading a larger mesh would take several gigabytes.
MAX_FACES = 20_000_000


@dataclass(frozen=True, eq=False)
class Mesh:
    """`vertices` is (n, 3), with Z up. `faces` is (m, 3), anticlockwise when seen from outside.

    A mesh of quads has them in `quads`, (m / 2, 4), and quad `i` as triangles `i` and `i + m / 2` in `faces`.
    `uvs` has a (u, v) for each corner of each of the `polygons`, and `colors` three bytes of sRGB for each vertex.
    `materials` has for each polygon an index into `material_names` and `material_colors` ("#rrggbb", or empty if its
    colour varies). `layers` has for each polygon an index into `layer_names`.
    All these are None unless generating made them. `is_exact` says that its broad flat faces are meant to look flat.
    """

    vertices: Array
    faces: Array
    _: KW_ONLY
    quads: Array | None = None
    uvs: Array | None = None
    colors: Array | None = None
    materials: Array | None = None
    material_names: Array | None = None
    material_colors: Array | None = None
    layers: Array | None = None
    layer_names: Array | None = None
    is_exact: bool = False

    @property
    def polygons(self) -> Array:
        """The quads if there are any, and else the triangles."""
        return self.faces if self.quads is None else self.quads

    def groups(self) -> Iterator[tuple[int, int, Array]]:
        """Each layer and material that occur together, with their polygons. Where there are none, the index is 0."""
        layers, materials = (
            np.zeros(len(self.polygons), int) if v is None else v for v in (self.layers, self.materials)
        )
        keys = layers.astype(np.int64) << 32 | materials
        order = np.argsort(keys, kind="stable")
        for polygons in np.split(order, np.flatnonzero(np.diff(keys[order])) + 1):
            yield int(layers[polygons[0]]), int(materials[polygons[0]]), polygons

    @classmethod
    def join(cls, meshes: Sequence[Mesh]) -> Mesh:
        """All the meshes as one, without merging any vertices."""
        if len(meshes) == 1:
            return meshes[0]
        firsts = np.cumsum([0, *(len(mesh.vertices) for mesh in meshes[:-1])]).tolist()
        vertices = np.concatenate([mesh.vertices for mesh in meshes])
        polygons = [m.polygons + first for m, first in zip(meshes, firsts, strict=True)]
        if all(mesh.quads is None for mesh in meshes):
            is_exact = any(mesh.is_exact for mesh in meshes)
            return cls(vertices, np.concatenate(polygons), is_exact=is_exact, **_joined_looks(meshes))
        faces = [m.faces + first for m, first in zip(meshes, firsts, strict=True)]
        if any(mesh.quads is None for mesh in meshes):
            return cls(vertices, np.concatenate(faces))
        halves = np.concatenate([own.reshape(2, -1, 3) for own in faces], axis=1)
        return cls(vertices, halves.reshape(-1, 3), quads=np.concatenate(polygons), **_joined_looks(meshes))

    def image(self, axis: int, plane: float) -> Mesh:
        """The mesh mirrored across an axis, with its faces still outward."""
        quads = None if self.quads is None else self.quads[:, ::-1]
        return replace(self, vertices=mirrored(self.vertices, axis, plane), faces=self.faces[:, ::-1], quads=quads)

    def sample(self, spacing: float, most: int, rng: np.random.Generator) -> tuple[Array, Array]:
        """Random points of the surface, about `spacing` apart unless that takes more than `most`, and their normals."""
        a, b, c = self.vertices[self.faces.T]
        normals = np.cross(b - a, c - a)
        areas = np.cumsum(np.linalg.norm(normals, axis=1) / 2)
        if not areas[-1] > 0:
            raise VRSketchError("the mesh has no area")
        count = int(np.clip(areas[-1] / max(spacing**2, 1e-300), 100, most))
        face = np.searchsorted(areas, np.sort(rng.random(count)) * areas[-1])
        order, (u, v) = rng.permutation(count), rng.random((2, count, 1))
        face, u = face[order], np.sqrt(u)
        return a[face] * (1 - u) + (b[face] * (1 - v) + c[face] * v) * u, unit(normals[face])

    def checked(self) -> Mesh:
        """Return the mesh, or raise if it is empty, too large or broken."""
        if not len(self.faces):
            raise VRSketchError("the mesh has no faces")
        if len(self.faces) > MAX_FACES:
            raise VRSketchError(f"the mesh has {len(self.faces):,} faces, and the limit is {MAX_FACES:,}")
        if self.faces.min() < 0 or self.faces.max() >= len(self.vertices):
            raise VRSketchError("a face refers to a vertex that does not exist")
        if not np.isfinite(self.vertices.sum(axis=1))[self.faces].all():
            raise VRSketchError("a vertex has a coordinate that is not a finite number")
        return self

    def vertex_normals(self) -> tuple[Array, Array]:
        """Each vertex's normal, and its share of the area."""
        vertices, corners = self.vertices.astype(np.float32), self.faces.ravel()
        a, b, c = (vertices.take(corner, axis=0) for corner in self.faces.T)
        sums = np.stack([np.bincount(corners, axis.repeat(3), len(vertices)) for axis in np.cross(b - a, c - a).T], 1)
        lengths = np.sqrt(np.einsum("ij,ij->i", sums, sums)).clip(1e-20)
        return sums / lengths[:, None], lengths / 6


def _joined_looks(meshes: Sequence[Mesh]) -> dict[str, Any]:
    """What all the meshes have besides their shape. They must share their names, as the objects of one drawing do."""
    looks = {name: getattr(meshes[0], name) for name in ("material_names", "material_colors", "layer_names")}
    if not all(np.array_equal(getattr(mesh, name), names) for mesh in meshes for name, names in looks.items()):
        return {}
    for name in ("colors", "materials", "layers"):
        values = [getattr(mesh, name) for mesh in meshes]
        looks[name] = None if any(own is None for own in values) else np.concatenate(values)
    if len(maps := [mesh.uvs for mesh in meshes if mesh.uvs is not None]) == len(meshes):
        sides = np.array([np.linalg.norm(np.ptp(mesh.vertices, axis=0)) for mesh in meshes])
        corners, scale = packed(np.c_[sides, sides])
        placed = [uvs * side * scale + corner for uvs, side, corner in zip(maps, sides, corners, strict=True)]
        looks["uvs"] = np.concatenate(placed, dtype=np.float32)
    return looks
