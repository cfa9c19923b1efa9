"""Opening shapes: a data set, a pack of meshes, or the authors' data."""

from pathlib import Path

from .authors_data import AuthorsData
from .dataset import DataSet, Shapes
from .mesh_pack import MeshPack


def open_shapes(path: Path) -> Shapes:
    if path.suffix.lower() == ".npz":
        return MeshPack(path)
    return AuthorsData(path) if (path / "sketch").is_dir() and (path / "sdf").is_dir() else DataSet(path)
