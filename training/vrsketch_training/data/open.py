"""Opening a folder of shapes, in our layout or in the authors'."""

from pathlib import Path

from .authors_data import AuthorsData
from .dataset import DataSet, Shapes


def open_shapes(path: Path) -> Shapes:
    return AuthorsData(path) if (path / "sketch").is_dir() and (path / "sdf").is_dir() else DataSet(path)
