"""Meshes as binary glTF: an object for each layer, with a primitive for each material.

trimesh writes neither several materials on one object nor vertex colours beside a material.
"""

import json
import struct
from typing import Any

import numpy as np

from ..geometry.arrays import Array
from ..geometry.colors import from_hex, to_linear
from ..geometry.edges import corner_normals
from ..geometry.mesh import Mesh

# glTF's own numbers.
COMPONENT_TYPES = {"float32": 5126, "uint32": 5125}
VERTEX_BUFFER = 34962
INDEX_BUFFER = 34963
# Blender's default, so that a shape looks the same from there as from the command line.
ROUGHNESS = 0.5


def glb_bytes(mesh: Mesh, origin: Array) -> bytes:
    file, corners = _File(), _corner_attributes(mesh, origin)
    primitives: dict[int, list[dict[str, Any]]] = {}
    for layer, material, polygons in mesh.groups():
        is_plain = mesh.material_colors is not None and mesh.material_colors[material]
        own = {name: values[polygons] for name, values in corners.items() if not (is_plain and name == "COLOR_0")}
        primitives.setdefault(layer, []).append(
            file.primitive(own) | ({} if mesh.materials is None else {"material": material})
        )
    names = ["Shape" if mesh.layer_names is None else mesh.layer_names[layer] for layer in primitives]
    document: dict[str, Any] = {
        "asset": {"version": "2.0", "generator": "VRSketch"},
        "scene": 0,
        "scenes": [{"nodes": list(range(len(names)))}],
        "nodes": [{"name": name, "mesh": at, "translation": origin.tolist()} for at, name in enumerate(names)],
        "meshes": [{"name": name, "primitives": own} for name, own in zip(names, primitives.values(), strict=True)],
    }
    if mesh.material_names is not None and mesh.material_colors is not None:
        document["materials"] = list(map(_material, mesh.material_names, mesh.material_colors))
    return packed_glb(document | {"bufferViews": file.views, "accessors": file.accessors}, file.binary)


def packed_glb(document: dict[str, Any], binary: bytearray) -> bytes:
    text = json.dumps(document | {"buffers": [{"byteLength": len(binary)}]}).encode()
    text += b" " * (-len(text) % 4)
    chunks = struct.pack("<I4s", len(text), b"JSON") + text + struct.pack("<I4s", len(binary), b"BIN")
    return struct.pack("<4sII", b"glTF", 2, 12 + len(chunks) + len(binary)) + chunks + binary


def _corner_attributes(mesh: Mesh, origin: Array) -> dict[str, Array]:
    """Each has a row for each corner of each polygon."""
    polygons = mesh.polygons
    points = (mesh.vertices - origin)[polygons]
    attributes = {"POSITION": points, "NORMAL": corner_normals(mesh)}
    if mesh.uvs is not None:
        attributes["TEXCOORD_0"] = mesh.uvs * (1, -1) + (0, 1)
    if mesh.colors is not None:
        attributes["COLOR_0"] = to_linear(mesh.colors / 255)[polygons]
    return attributes


def _material(name: str, color: str) -> dict[str, Any]:
    base = [*to_linear(from_hex(np.array([color or "#ffffff"]))[0] / 255).clip(0, 1), 1]
    surface = {"baseColorFactor": base, "metallicFactor": 0, "roughnessFactor": ROUGHNESS}
    return {"name": name, "pbrMetallicRoughness": surface}


class _File:
    def __init__(self) -> None:
        self.binary = bytearray()
        self.views: list[dict[str, Any]] = []
        self.accessors: list[dict[str, Any]] = []

    def primitive(self, corners: dict[str, Array]) -> dict[str, Any]:
        """Corners that are alike in all attributes become one vertex."""
        rows: Array = np.concatenate(list(corners.values()), axis=-1, dtype=np.float32)
        _, first, vertex = np.unique(rows.view(f"V{rows[0, 0].nbytes}"), return_index=True, return_inverse=True)
        polygons: Array = vertex.reshape(len(rows), -1).astype(np.uint32)
        triangles = polygons if polygons.shape[1] == 3 else polygons[:, [0, 1, 2, 0, 2, 3]]
        attributes = {
            name: self._add(values.reshape(-1, values.shape[-1])[first].astype(np.float32), VERTEX_BUFFER)
            for name, values in corners.items()
        }
        return {"attributes": attributes, "indices": self._add(triangles.reshape(-1, 1), INDEX_BUFFER)}

    def _add(self, rows: Array, target: int) -> int:
        self.views.append({"buffer": 0, "byteOffset": len(self.binary), "byteLength": rows.nbytes, "target": target})
        self.binary += rows.tobytes()
        self.accessors.append(
            {
                "bufferView": len(self.views) - 1,
                "componentType": COMPONENT_TYPES[rows.dtype.name],
                "count": len(rows),
                "type": "SCALAR" if rows.shape[1] == 1 else f"VEC{rows.shape[1]}",
                "min": rows.min(axis=0).tolist(),
                "max": rows.max(axis=0).tolist(),
            }
        )
        return len(self.accessors) - 1
