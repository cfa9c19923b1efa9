"""Mesh files and point clouds, through trimesh."""

import io
from os import PathLike
from pathlib import Path

import numpy as np

from ..errors import VRSketchError
from ..geometry.arrays import Array
from ..geometry.mesh import Mesh
from .conventions import check_size, file_axes, known_suffix, naming
from .mesh_writers import MESH_SUFFIXES

READABLE_MESHES = (*MESH_SUFFIXES, ".off")
READABLE_POINTS = (*READABLE_MESHES, ".xyz")
MAX_BYTES, FEWEST_POINTS = 2**30, 20


def read_mesh(path: str | PathLike[str], up: str | None = None) -> Mesh:
    """All objects of the file as one mesh."""
    with naming(Path(path)):
        return _read_geometry(Path(path), up, READABLE_MESHES)[0].checked()


def read_points(path: Path, up: str | None, count: int) -> Array:
    """Samples of a mesh, or at most `count` points of a cloud, in random order."""
    rng = np.random.default_rng(0)
    with naming(path):
        mesh, cloud = _read_geometry(path, up, READABLE_POINTS)
        if len(mesh.faces):
            return mesh.checked().sample(0, count, rng)[0]
        if len(cloud) < FEWEST_POINTS or not np.isfinite(cloud).all():
            raise VRSketchError(f"a point cloud needs at least {FEWEST_POINTS} points, all with finite coordinates")
        return np.asarray(rng.permutation(cloud)[:count])


def _read_geometry(path: Path, up: str | None, suffixes: tuple[str, ...]) -> tuple[Mesh, Array]:
    """The file's faces, and the points of its objects that have none."""
    # Blender imports this package, and has no trimesh.
    import trimesh

    suffix = known_suffix(path, suffixes)
    check_size(path, MAX_BYTES)
    content = path.read_bytes()
    if suffix in (".obj", ".off", ".xyz"):
        # Only names and comments can be other than ASCII, and they are not needed.
        content = io.TextIOWrapper(io.BytesIO(content), "utf-8-sig", "replace").read().encode()
    try:
        # Given no path, trimesh cannot follow a file's references to other files.
        scene = trimesh.load_scene(io.BytesIO(content), suffix[1:], process=False, skip_materials=True)
        placed = [
            (
                trimesh.transform_points(scene.geometry[name].vertices, matrix),
                getattr(scene.geometry[name], "faces", ()),
            )
            for matrix, name in (scene.graph[node] for node in scene.graph.nodes_geometry)
        ]
        meshes = [(vertices, faces) for vertices, faces in placed if len(faces)]
        model = trimesh.Trimesh(
            *trimesh.util.append_faces([v for v, _ in meshes], [f for _, f in meshes]), process=False
        )
        cloud = np.concatenate([np.zeros((0, 3)), *(vertices for vertices, faces in placed if not len(faces))])
    except Exception as error:  # trimesh's readers raise whatever their parsing happens to hit
        raise VRSketchError(f"this is not a readable {suffix[1:].upper()} mesh") from error
    axes = file_axes(suffix, up)
    return Mesh(np.reshape(model.vertices, (-1, 3)) @ axes, np.array(model.faces)), cloud @ axes
