"""Writing meshes."""

from dataclasses import replace
from os import PathLike
from pathlib import Path

import numpy as np

from ..errors import VRSketchError
from ..geometry.arrays import Array, bounds
from ..geometry.mesh import Mesh
from .atomic import write_together
from .conventions import file_axes, known_suffix, naming
from .glb_writer import glb_bytes
from .obj_writer import obj_files

# As a share of the shape's size. Rounding by more than this can merge the corners of the smallest faces.
HARMLESS_ROUNDING = 1e-5
# As a share of the shape's size. Rounding by more than this shows as steps in the surface.
VISIBLE_ROUNDING = 1e-3


def write_mesh(mesh: Mesh, path: str | PathLike[str], up: str | None = None) -> None:
    """An OBJ with materials gets a `.mtl` of the same name beside it."""
    path = Path(path)
    with naming(path):
        suffix = known_suffix(path, MESH_SUFFIXES)
        mesh = replace(mesh, vertices=mesh.vertices @ file_axes(suffix, up).T)
        write_together(obj_files(mesh, path) if suffix == ".obj" else {path: _WRITERS[suffix](mesh)})


def _rounding(vertices: Array) -> float:
    """The step of single precision at these vertices, as a share of their size. It is large far from the origin."""
    low, high = bounds(vertices)
    size = (high - low).max()
    return float(np.finfo(np.float32).eps * np.abs([low, high]).max() / size) if size else 0.0


def _ply(mesh: Mesh) -> bytes:
    # Imported here, as in each writer, because Blender imports this package without these libraries.
    from plyfile import PlyData, PlyElement

    number = "<f8" if _rounding(mesh.vertices) > HARMLESS_ROUNDING else "<f4"
    columns, kinds = list(mesh.vertices.T), [(axis, number) for axis in "xyz"]
    if mesh.colors is not None:
        columns, kinds = [*columns, *mesh.colors.T], [*kinds, *((name, "u1") for name in ("red", "green", "blue"))]
    vertices, sides = np.rec.fromarrays(columns, dtype=kinds), mesh.polygons.shape[1]
    faces = np.zeros(len(mesh.polygons), [("vertex_indices", "<i4", (sides,))])
    header = PlyData([PlyElement.describe(vertices, "vertex"), PlyElement.describe(faces, "face")], byte_order="<")
    # plyfile would write the faces one by one.
    rows = np.zeros(len(faces), [("count", "u1"), ("corners", "<i4", (sides,))])
    rows["count"], rows["corners"] = sides, mesh.polygons
    return f"{header.header}\n".encode() + vertices.tobytes() + rows.tobytes()


def _stl(mesh: Mesh) -> bytes:
    import trimesh

    rounding, model = _rounding(mesh.vertices), trimesh.Trimesh(mesh.vertices, mesh.faces, process=False)
    if rounding > VISIBLE_ROUNDING:
        raise VRSketchError(
            "the shape is too far from the origin for the single precision of STL: write .obj, .ply or .glb"
        )
    if rounding > HARMLESS_ROUNDING:
        return trimesh.exchange.stl.export_stl_ascii(model).encode()
    return trimesh.exchange.stl.export_stl(model)


def _glb(mesh: Mesh) -> bytes:
    # Vertices have single precision, but an object's position has double.
    return glb_bytes(mesh, mesh.vertices.mean(axis=0) if _rounding(mesh.vertices) > HARMLESS_ROUNDING else np.zeros(3))


_WRITERS = {".ply": _ply, ".stl": _stl, ".glb": _glb}
MESH_SUFFIXES = (".ply", ".obj", ".stl", ".glb")
