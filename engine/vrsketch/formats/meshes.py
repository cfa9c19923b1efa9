"""Mesh files, through trimesh."""

import io
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from ..arrays import Array
from ..errors import VRSketchError
from ..files import write_atomically
from ..mesh import Mesh
from .conventions import check_size, file_axes, known_suffix, naming

MESH_SUFFIXES = (".ply", ".obj", ".stl", ".glb")
READABLE_MESHES = (*MESH_SUFFIXES, ".off")
MAX_BYTES = 2**30


def read_mesh(path: str | PathLike[str], up: str | None = None) -> Mesh:
    """All objects of the file as one mesh."""
    # Blender imports this package, and has no trimesh.
    import trimesh

    path = Path(path)
    with naming(path):
        suffix = known_suffix(path, READABLE_MESHES)
        check_size(path, MAX_BYTES)
        content = path.read_bytes()
        if suffix in (".obj", ".off"):
            # Only names and comments can be other than ASCII, and they are not needed.
            content = io.TextIOWrapper(io.BytesIO(content), "utf-8-sig", "replace").read().encode()
        try:
            # Given no path, trimesh cannot follow a file's references to other files.
            scene = trimesh.load_scene(io.BytesIO(content), suffix[1:], process=False, skip_materials=True)
            model = trimesh.Trimesh(*trimesh.util.append_faces(*_placed_geometry(scene)), process=False)
        except Exception as error:  # trimesh's readers raise whatever their parsing happens to hit
            raise VRSketchError(f"this is not a readable {suffix[1:].upper()} mesh") from error
        return Mesh(np.reshape(model.vertices, (-1, 3)) @ file_axes(suffix, up), np.array(model.faces)).checked()


def _placed_geometry(scene: Any) -> tuple[list[Array], list[Array]]:
    placed = (scene.graph[node] for node in scene.graph.nodes_geometry)
    meshes = [(matrix, scene.geometry[name]) for matrix, name in placed if hasattr(scene.geometry[name], "faces")]
    return [mesh.vertices @ matrix[:3, :3].T + matrix[:3, 3] for matrix, mesh in meshes], [m.faces for _, m in meshes]


def write_mesh(mesh: Mesh, path: str | PathLike[str], up: str | None = None) -> None:
    import trimesh

    path = Path(path)
    with naming(path):
        suffix = known_suffix(path, MESH_SUFFIXES)
        model = trimesh.Trimesh(mesh.vertices @ file_axes(suffix, up).T, mesh.faces, process=False)
        settings: dict[str, dict[str, Any]] = {
            # OBJ has a fixed number of decimals, which must follow the shape's size.
            ".obj": {"digits": max(1, 7 - int(np.log10(model.extents.max()))), "header": None},
            ".glb": {"include_normals": True},
        }
        content: Any = model.export(file_type=suffix[1:], **settings.get(suffix, {}))
        write_atomically(path, content.encode() if isinstance(content, str) else content)
