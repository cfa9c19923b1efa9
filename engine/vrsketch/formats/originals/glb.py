"""A GLB file, patched primitive by primitive. Its nodes, materials, textures, skins and animations stay."""

import copy
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from scipy.spatial.transform import Rotation

from ...errors import VRSketchError
from ...geometry.arrays import Array, unit
from ...geometry.mesh import Mesh
from ...geometry.patch import Patch
from ..conventions import check_face_count
from .gltf_data import GltfData
from .rows import alike, like

# glTF's own number for a list of triangles.
TRIANGLES = 4
# Mixing the numbers of bones would make no sense, so a new vertex takes those of the nearest corner, and their weights.
UNMIXED = ("JOINTS", "WEIGHTS")


@dataclass(frozen=True)
class _Placed:
    """One primitive of one node. `faces` counts the primitive's own vertices, and is wound as it is in the scene."""

    node: dict[str, Any]
    index: int
    matrix: Array
    vertices: Array
    faces: Array


class GlbFile:
    def __init__(self, data: GltfData) -> None:
        self.data, self.placed = data, list(_placed(data))
        self.mesh = Mesh.join([Mesh(own.vertices, own.faces) for own in self.placed])

    def patched(self, patch: Patch, target: Path) -> bytes:
        data = copy.deepcopy(self.data)
        placed, counts = list(_placed(data)), [len(own.faces) for own in self.placed]
        owners, firsts = np.repeat(np.arange(len(counts)), counts), np.cumsum([0, *counts])
        vertices = np.concatenate([self.mesh.vertices, patch.vertices])
        normals = patch.corner_normals(vertices, np.zeros((len(patch.faces), 3, 3)))
        touched = np.unique(owners[patch.removed])
        _unshare(data.document, [placed[index].node for index in touched])
        for index in touched:
            own, removed, is_own = placed[index], patch.removed, owners[patch.sources] == index
            part = Patch(
                removed[owners[removed] == index] - firsts[index],
                vertices,
                patch.faces[is_own],
                patch.sources[is_own] - firsts[index],
                patch.weights[is_own],
                patch.is_new[is_own],
            )
            _replace(data, own, part, normals[is_own])
        _drop_empty(data.document)
        return data.packed()


def open_glb(path: Path) -> GlbFile | None:
    """None for a file that is compressed or refers to others, or has no plain triangles."""
    try:
        data = GltfData.of(path.read_bytes())
        return GlbFile(data) if data and any(_placed(data)) else None
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError) as error:
        raise VRSketchError("this is not a readable GLB mesh") from error


def _placed(data: GltfData) -> Iterator[_Placed]:
    document, seen, total = data.document, set(), 0
    waiting = [(index, np.eye(4)) for index in document["scenes"][document.get("scene", 0)].get("nodes", ())]
    while waiting:
        index, parent = waiting.pop()
        if index in seen:
            raise ValueError("a node has two parents")
        seen.add(index)
        node = document["nodes"][index]
        matrix = parent @ _matrix(node)
        waiting += [(child, matrix) for child in node.get("children", ())]
        for number, primitive in enumerate(document["meshes"][node["mesh"]]["primitives"] if "mesh" in node else ()):
            if primitive.get("mode", TRIANGLES) == TRIANGLES and (handedness := np.linalg.det(matrix)):
                points = data.read(primitive["attributes"]["POSITION"])
                corners = data.read(primitive["indices"]) if "indices" in primitive else np.arange(len(points))
                faces = corners.astype(np.int64).reshape(-1, 3)[:, :: 1 if handedness > 0 else -1]
                check_face_count(total := total + len(faces))
                mesh = Mesh(points @ matrix[:3, :3].T + matrix[:3, 3], faces).checked()
                yield _Placed(node, number, matrix, mesh.vertices, faces)


def _matrix(node: dict[str, Any]) -> Array:
    if "matrix" in node:
        return np.array(node["matrix"], float).reshape(4, 4).T
    matrix = np.eye(4)
    matrix[:3, :3] = Rotation.from_quat(node.get("rotation", (0, 0, 0, 1))).as_matrix() * node.get("scale", 1)
    matrix[:3, 3] = node.get("translation", 0)
    return matrix


def _unshare(document: dict[str, Any], nodes: list[dict[str, Any]]) -> None:
    """An edit of one instance leaves the others as they are."""
    for node in nodes:
        if sum(other.get("mesh") == node["mesh"] for other in document["nodes"]) > 1:
            document["meshes"].append(copy.deepcopy(document["meshes"][node["mesh"]]))
            node["mesh"] = len(document["meshes"]) - 1


def _replace(data: GltfData, own: _Placed, patch: Patch, normals: Array) -> None:
    """`patch` counts this primitive's faces, and has all vertices of the scene. `normals` are for its new surface."""
    primitive = data.document["meshes"][own.node["mesh"]]["primitives"][own.index]
    linear, sources = own.matrix[:3, :3], own.faces[patch.sources]
    points = patch.vertices[patch.faces]
    nearest = np.take_along_axis(sources, patch.weights.argmax(axis=2), axis=1)
    is_old = (own.vertices[nearest] == points).all(axis=2) & ~patch.is_new[:, None]

    columns = []
    for table in (primitive["attributes"], *primitive.get("targets", ())):
        for name, accessor in table.items():
            old = data.read(accessor)
            values = old[nearest] if name.startswith(UNMIXED) else patch.corner_values(old[sources])
            if table is primitive["attributes"] and name == "POSITION":
                values = (points - own.matrix[:3, 3]) @ np.linalg.inv(linear).T
                # Through the scene's matrix and back, an old vertex could move in its last digit.
                is_there = (own.vertices[nearest] == points).all(axis=2, keepdims=True)
                values = np.where(is_there, old[nearest], values)
            elif table is primitive["attributes"] and name == "NORMAL":
                values = unit(np.where(patch.is_new[:, None, None], normals @ linear, values))
            elif table is primitive["attributes"] and name == "TANGENT":
                values = np.concatenate([unit(values[..., :3]), old[nearest, 3:]], axis=2)
            columns.append((table, name, old, like(values[~is_old], old.dtype)))

    # Positions are told apart by their vertex, as rounding would merge those of a small model.
    others = (values for table, name, _, values in columns if name != "POSITION")
    first, kind = alike(patch.faces[~is_old], *others)
    nearest[~is_old] = len(own.vertices) + kind
    used, faces = np.unique(np.concatenate([np.delete(own.faces, patch.removed, axis=0), nearest]), return_inverse=True)
    if not len(used):
        primitive.clear()
        return
    for table, name, old, values in columns:
        table[name] = data.add(np.concatenate([old, values[first]])[used], table[name])
    faces = faces.reshape(-1, 3)[:, :: 1 if np.linalg.det(linear) > 0 else -1]
    primitive["indices"] = data.add(faces.reshape(-1, 1).astype(np.uint32), None)


def _drop_empty(document: dict[str, Any]) -> None:
    """glTF allows no primitive without faces, and no mesh without primitives."""
    for mesh in document["meshes"]:
        mesh["primitives"] = list(filter(None, mesh["primitives"]))
    numbers = np.cumsum([bool(mesh["primitives"]) for mesh in document["meshes"]]).tolist()
    for node in document["nodes"]:
        if "mesh" in node and document["meshes"][node["mesh"]]["primitives"]:
            node["mesh"] = numbers[node["mesh"]] - 1
        else:
            for key in ("mesh", "skin", "weights"):
                node.pop(key, None)
    document["meshes"] = [mesh for mesh in document["meshes"] if mesh["primitives"]]
