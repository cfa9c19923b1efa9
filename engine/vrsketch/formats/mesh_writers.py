"""Writing meshes."""

from os import PathLike
from pathlib import Path

import numpy as np

from ..errors import VRSketchError
from ..geometry.arrays import Array, bounds
from ..geometry.mesh import Mesh
from .atomic import write_atomically
from .conventions import file_axes, known_suffix, naming

# As a share of the shape's size. Rounding by more than this can merge the corners of the smallest faces.
HARMLESS_ROUNDING = 1e-5
# As a share of the shape's size. Rounding by more than this shows as steps in the surface.
VISIBLE_ROUNDING = 1e-3
# OBJ has a fixed number of decimals, which is chosen to resolve the shape's size to this many digits.
OBJ_DIGITS = 7


def write_mesh(mesh: Mesh, path: str | PathLike[str], up: str | None = None) -> None:
    path = Path(path)
    with naming(path):
        suffix = known_suffix(path, MESH_SUFFIXES)
        write_atomically(path, _WRITERS[suffix](Mesh(mesh.vertices @ file_axes(suffix, up).T, mesh.faces)))


def _rounding(vertices: Array) -> float:
    """The step of single precision at these vertices, as a share of their size. It is large far from the origin."""
    low, high = bounds(vertices)
    size = (high - low).max()
    return float(np.finfo(np.float32).eps * np.abs([low, high]).max() / size) if size else 0.0


def _ply(mesh: Mesh) -> bytes:
    # Imported here, as in each writer, because Blender imports this package without these libraries.
    from plyfile import PlyData, PlyElement

    number = "<f8" if _rounding(mesh.vertices) > HARMLESS_ROUNDING else "<f4"
    vertices = np.rec.fromarrays(list(mesh.vertices.T), dtype=[(axis, number) for axis in "xyz"])
    faces = np.zeros(len(mesh.faces), [("vertex_indices", "<i4", (3,))])
    header = PlyData([PlyElement.describe(vertices, "vertex"), PlyElement.describe(faces, "face")], byte_order="<")
    # plyfile would write the faces one by one.
    rows = np.rec.fromarrays([np.full(len(faces), 3), mesh.faces], dtype=[("count", "u1"), ("corners", "<i4", (3,))])
    return f"{header.header}\n".encode() + vertices.tobytes() + rows.tobytes()


def _obj(mesh: Mesh) -> bytes:
    import trimesh

    model = trimesh.Trimesh(mesh.vertices, mesh.faces, process=False)
    decimals = max(1, OBJ_DIGITS - int(np.log10(model.extents.max())))
    return trimesh.exchange.obj.export_obj(model, digits=decimals, header=None).encode()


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
    import trimesh

    # Vertices have single precision, but an object's position has double.
    centre = mesh.vertices.mean(axis=0) if _rounding(mesh.vertices) > HARMLESS_ROUNDING else np.zeros(3)
    scene = trimesh.Scene()
    scene.add_geometry(
        trimesh.Trimesh(mesh.vertices - centre, mesh.faces, process=False),
        transform=trimesh.transformations.translation_matrix(centre),
    )
    return bytes(trimesh.exchange.gltf.export_glb(scene, include_normals=True))


_WRITERS = {".ply": _ply, ".obj": _obj, ".stl": _stl, ".glb": _glb}
MESH_SUFFIXES = tuple(_WRITERS)
