"""glTF and STL files, through trimesh. All objects of a file are put in their places."""

import io
import json
import struct
from itertools import pairwise
from pathlib import Path
from typing import Any
from urllib.parse import unquote

import numpy as np

from ..errors import VRSketchError
from .contents import Contents
from .conventions import MAX_MESH_BYTES, check_face_count, check_size, naming
from .polygons import Polygons

# trimesh would skip these or read them wrongly, without an error.
UNREAD_EXTENSIONS = {
    "EXT_meshopt_compression",
    "KHR_meshopt_compression",
    "KHR_mesh_quantization",
    "EXT_mesh_gpu_instancing",
}
UNREAD_MODES = {2: "line loops", 3: "line strips", 6: "triangle fans"}


def read_gltf(path: Path) -> Contents:
    content = path.read_bytes()
    is_binary = content.startswith(b"glTF")
    try:
        document = json_chunk(content) if is_binary else json.loads(content)
        if unread := UNREAD_EXTENSIONS.intersection(document.get("extensionsUsed", ())):
            raise VRSketchError(f"{min(unread)} cannot be read: export without it")
        for mesh in document.get("meshes", ()):
            if modes := {primitive.get("mode") for primitive in mesh["primitives"]} & set(UNREAD_MODES):
                raise VRSketchError(f"its {UNREAD_MODES[min(modes)]} cannot be read: export an OBJ or PLY file")
        addresses = [buffer["uri"] for buffer in document.get("buffers", ()) if "uri" in buffer]
        buffers = {uri: _buffer(path, unquote(uri)) for uri in addresses if not uri.startswith("data:")}
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError, struct.error) as error:
        raise VRSketchError("this is not a readable glTF 2 file") from error
    return _load(content, "glb" if is_binary else "gltf", buffers)


def json_chunk(content: bytes) -> Any:
    version, length, json_length = struct.unpack_from("<4xIII", content)
    if version != 2:
        raise VRSketchError(f"this is glTF {version}, and only glTF 2 can be read")
    if len(content) < length:
        raise VRSketchError("the file is cut short")
    return json.loads(content[20 : 20 + json_length])


def _buffer(path: Path, name: str) -> bytes:
    """A file must not be able to pull in others from anywhere on the disk."""
    file = path.parent / name
    if Path(name).anchor or ".." in Path(name).parts:
        raise VRSketchError(f"its buffer {name!r} must lie in its folder")
    with naming(file):
        check_size(file, MAX_MESH_BYTES)
        return file.read_bytes()


def read_stl(path: Path) -> Contents:
    content = path.read_bytes()
    # A binary file has 80 bytes of title, a count, and 50 bytes for each face.
    length = 84 + 50 * int.from_bytes(content[80:84], "little")
    if len(content) >= length:
        # Some exporters pad their files.
        return _load(content[:length], "stl", {})
    if b"endsolid" not in content[-1000:].lower():
        raise VRSketchError("this STL file is damaged or cut short")
    return _load(content.decode("ascii", "ignore").replace("\r", "\n").encode(), "stl", {})


def _load(content: bytes, kind: str, buffers: dict[str, bytes]) -> Contents:
    # Blender imports this module, and has no trimesh.
    import trimesh

    vertices, faces, edges = [np.zeros((0, 3))], [np.zeros((0, 3), np.int64)], [np.zeros((0, 2), np.int64)]
    try:
        scene = trimesh.load_scene(io.BytesIO(content), kind, buffers, process=False, skip_materials=True)
        placed = [(matrix, scene.geometry[name]) for matrix, name in map(scene.graph.get, scene.graph.nodes_geometry)]
        check_face_count(sum(len(getattr(shape, "faces", ())) for _, shape in placed))
        offset = 0
        for matrix, shape in placed:
            vertices.append(shape.vertices @ matrix[:3, :3].T + matrix[:3, 3])
            own = np.array(getattr(shape, "faces", ()), dtype=np.int64).reshape(-1, 3) + offset
            # A mirrored object would be inside out.
            faces.append(own[:, ::-1] if np.linalg.det(matrix) < 0 else own)
            edges += [np.array(list(pairwise(line.points))) + offset for line in getattr(shape, "entities", ())]
            offset += len(shape.vertices)
    except VRSketchError:
        raise
    except Exception as error:  # trimesh's readers raise whatever their parsing happens to hit
        raise VRSketchError(f"this is not a readable {kind.upper()} mesh") from error
    return Contents(np.concatenate(vertices), Polygons.of_rows(np.concatenate(faces)), np.concatenate(edges))
