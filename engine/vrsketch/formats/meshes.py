"""Reading meshes and point clouds, by the file's extension."""

from collections.abc import Callable
from os import PathLike
from pathlib import Path

import numpy as np

from ..errors import VRSketchError
from ..geometry.arrays import Array
from ..geometry.mesh import Mesh
from . import obj, off, ply, scenes, xyz
from .contents import Contents
from .conventions import MAX_MESH_BYTES, check_size, file_axes, known_suffix, naming
from .text import read_text

_READERS: dict[str, Callable[[Path], Contents]] = {
    ".ply": ply.read,
    ".obj": lambda path: obj.parse(read_text(path)),
    ".stl": scenes.read_stl,
    ".glb": scenes.read_gltf,
    ".gltf": scenes.read_gltf,
    ".off": lambda path: off.parse(read_text(path)),
    ".xyz": lambda path: xyz.parse(read_text(path)),
}
READABLE_POINTS = tuple(_READERS)
READABLE_MESHES = tuple(suffix for suffix in _READERS if suffix != ".xyz")
# Fewer cannot even outline two boxes with a few points to spare.
FEWEST_POINTS = 20


def read_mesh(path: str | PathLike[str], up: str | None = None) -> Mesh:
    """All objects of the file as one mesh."""
    path = Path(path)
    with naming(path):
        axes = file_axes(known_suffix(path, READABLE_MESHES), up)
        return upright_mesh(read_contents(path), axes)


def read_points(path: Path, up: str | None, count: int) -> Array:
    """Samples of a mesh, or at most `count` points of a cloud, in random order."""
    rng = np.random.default_rng(0)
    with naming(path):
        axes = file_axes(known_suffix(path, READABLE_POINTS), up)
        contents = read_contents(path)
        if len(contents.polygons):
            return upright_mesh(contents, axes).sample(0, count, rng)[0]
        if len(contents.vertices) < FEWEST_POINTS or not np.isfinite(contents.vertices).all():
            raise VRSketchError(f"a point cloud needs at least {FEWEST_POINTS} points, all with finite coordinates")
        return np.asarray(rng.permutation(contents.vertices)[:count] @ axes)


def read_contents(path: Path) -> Contents:
    check_size(path, MAX_MESH_BYTES)
    return _READERS[path.suffix.lower()](path)


def upright_mesh(contents: Contents, axes: Array) -> Mesh:
    mesh = contents.mesh().checked()
    return Mesh(mesh.vertices @ axes, mesh.faces)
