"""The tables of numbers in a GLB file. trimesh would lose skins, morph targets and animations on the way."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from ...geometry.arrays import Array
from ..glb_writer import INDEX_BUFFER, VERTEX_BUFFER, packed_glb
from ..scenes import UNREAD_EXTENSIONS, json_chunk

# glTF's own numbers and names.
NUMBER_TYPES = {5120: "i1", 5121: "u1", 5122: "<i2", 5123: "<u2", 5125: "<u4", 5126: "<f4"}
WIDTHS = {"SCALAR": 1, "VEC2": 2, "VEC3": 3, "VEC4": 4}
UNPATCHED_EXTENSIONS = {*UNREAD_EXTENSIONS, "KHR_draco_mesh_compression"}
# The header of the file and that of its first chunk.
JSON_START = 20


@dataclass
class GltfData:
    """`views` has the bytes of each of the document's buffer views."""

    document: dict[str, Any]
    views: list[bytes]

    @classmethod
    def of(cls, content: bytes) -> GltfData | None:
        """None if the numbers are compressed or lie in other files."""
        if not content.startswith(b"glTF") or len(content) < JSON_START:
            return None
        document = json_chunk(content)
        is_elsewhere = any("uri" in buffer for buffer in document.get("buffers", ()))
        if is_elsewhere or "scenes" not in document or UNPATCHED_EXTENSIONS & set(document.get("extensionsUsed", ())):
            return None
        binary = content[JSON_START + int.from_bytes(content[12:16], "little") + 8 :]
        spans = ((view.get("byteOffset", 0), view["byteLength"]) for view in document.get("bufferViews", ()))
        return cls(document, [binary[start : start + length] for start, length in spans])

    def read(self, index: int) -> Array:
        """An accessor's rows, in their own type."""
        accessor = self.document["accessors"][index]
        kind, shape = accessor["componentType"], (accessor["count"], WIDTHS[accessor["type"]])
        if "bufferView" in accessor:
            rows = self._rows(accessor, kind, shape)
        elif shape[0] <= sum(map(len, self.views)):
            rows = np.zeros(shape, NUMBER_TYPES[kind])
        else:
            raise ValueError("an accessor has more rows than the file has vertices")
        if sparse := accessor.get("sparse"):
            places = self._rows(sparse["indices"], sparse["indices"]["componentType"], (sparse["count"], 1))
            rows[places[:, 0]] = self._rows(sparse["values"], kind, (sparse["count"], shape[1]))
        return rows

    def _rows(self, place: dict[str, Any], kind: int, shape: tuple[int, int]) -> Array:
        view, number = place["bufferView"], np.dtype(NUMBER_TYPES[kind])
        stride = self.document["bufferViews"][view].get("byteStride", shape[1] * number.itemsize)
        if stride <= 0:
            raise ValueError("rows lie on top of each other")
        return np.ndarray(shape, number, self.views[view], place.get("byteOffset", 0), (stride, number.itemsize)).copy()

    def add(self, rows: Array, model: int | None) -> int:
        """A new accessor like the attribute `model`, or else of indices."""
        old = {} if model is None else self.document["accessors"][model]
        accessor = {"componentType": 5125, "type": "SCALAR"}
        accessor |= {key: old[key] for key in ("componentType", "type", "normalized") if key in old}
        if "min" in old:
            accessor |= {"min": rows.min(axis=0).tolist(), "max": rows.max(axis=0).tolist()}
        # Each row of an attribute starts on a multiple of four bytes.
        raw = np.ascontiguousarray(rows).view(np.uint8)
        raw = np.pad(raw, ((0, 0), (0, -raw.shape[1] % 4)))
        view = {"target": VERTEX_BUFFER, "byteStride": raw.shape[1]} if old else {"target": INDEX_BUFFER}
        self.document["bufferViews"].append(view)
        self.views.append(raw.tobytes())
        self.document["accessors"].append(accessor | {"bufferView": len(self.views) - 1, "count": len(rows)})
        return len(self.document["accessors"]) - 1

    def packed(self) -> bytes:
        """Without the tables that nothing uses any more, so that a file does not grow with each edit."""
        document, binary = self.document, bytearray()
        document["accessors"] = [document["accessors"][at] for at in _renumbered(list(_accessor_uses(document)))]
        views = []
        for index in _renumbered([(user, "bufferView") for user in _objects(document) if "bufferView" in user]):
            place = {"buffer": 0, "byteOffset": len(binary), "byteLength": len(self.views[index])}
            views.append(document["bufferViews"][index] | place)
            binary += self.views[index] + bytes(-len(self.views[index]) % 4)
        return packed_glb(document | {"bufferViews": views}, binary)


def _renumbered(uses: list[tuple[dict[str, Any], str]]) -> list[int]:
    """The indices that are in use. Each use is changed to its index's place among them."""
    used = sorted({user[key] for user, key in uses})
    places = {index: place for place, index in enumerate(used)}
    for user, key in uses:
        user[key] = places[user[key]]
    return used


def _accessor_uses(document: dict[str, Any]) -> Iterator[tuple[dict[str, Any], str]]:
    for primitive in (primitive for mesh in document["meshes"] for primitive in mesh["primitives"]):
        for table in (primitive["attributes"], *primitive.get("targets", ())):
            yield from ((table, name) for name in table)
        if "indices" in primitive:
            yield primitive, "indices"
    yield from ((skin, "inverseBindMatrices") for skin in document.get("skins", ()) if "inverseBindMatrices" in skin)
    for animation in document.get("animations", ()):
        yield from ((sampler, key) for sampler in animation["samplers"] for key in ("input", "output"))


def _objects(value: Any) -> Iterator[dict[str, Any]]:
    if isinstance(value, dict):
        yield value
    for inner in value.values() if isinstance(value, dict) else value if isinstance(value, list) else ():
        yield from _objects(inner)
