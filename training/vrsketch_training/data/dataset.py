"""A data set on disk: `dataset.json`, and one compressed file a shape under `shapes/`."""

from __future__ import annotations

import hashlib
import io
import json
import zipfile
import zlib
from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from vrsketch.errors import VRSketchError
from vrsketch.formats.atomic import write_atomically
from vrsketch.geometry.arrays import Array
from vrsketch.geometry.sketch import Sketch

from ..field import BAND, Field
from .pair import Pair

FORMAT_VERSION = 1
VALIDATION_SHARE = 0.1


@dataclass(frozen=True)
class Entry:
    """A shape and its sketches, with a longest side of 2. `surface` is (n, 6): visible points and their normals."""

    field: Field
    surface: Array
    sketches: list[Sketch]
    by_hand: bool
    # Only for the authors' data: their own volume, and the first sketch's units in one of ours.
    volume: Array | None = None
    units: float | None = None

    def save(self, path: Path, source: str) -> None:
        """`source` identifies what the entry was made from."""
        joined, buffer = Sketch.join(self.sketches), io.BytesIO()
        np.savez_compressed(
            buffer,
            field=(self.field.values * (127 / BAND)).round().astype(np.int8),
            origin=self.field.origin,
            surface=self.surface.astype(np.float32),
            points=joined.points.astype(np.float32),
            counts=joined.counts,
            strokes=[len(sketch) for sketch in self.sketches],
            by_hand=self.by_hand,
            source=source,
        )
        write_atomically(path, buffer.getvalue())


def is_validation(name: str) -> bool:
    """The name alone decides, so adding or removing shapes moves no other."""
    return int.from_bytes(hashlib.sha256(name.encode(errors="replace")).digest()[:4]) < VALIDATION_SHARE * 2**32


class Shapes(ABC):
    """Named shapes with sketches, read from disk one at a time."""

    path: Path

    @abstractmethod
    def all_names(self) -> list[str]: ...

    @abstractmethod
    def is_validation(self, name: str) -> bool: ...

    @abstractmethod
    def load(self, name: str) -> Entry: ...

    def names(self, split: str = "all") -> list[str]:
        """`split` is train, validation or all. A set with only one of the splits gives that for either."""
        names = self.all_names()
        if not names:
            raise VRSketchError(f"{self.path} has no shapes")
        return [
            name for name in names if split == "all" or self.is_validation(name) == (split == "validation")
        ] or names

    def pairs(self, split: str, rng: np.random.Generator, per_visit: int) -> Iterator[Pair]:
        """Go through the shapes in a new order each time round, for ever, with one in memory at a time."""
        names = self.names(split)
        while True:
            for index in rng.permutation(len(names)):
                entry = self.load(names[index])
                for choice in rng.integers(len(entry.sketches), size=per_visit):
                    yield Pair(entry.field, entry.sketches[choice].resample(0.03), entry.by_hand, entry.volume)


class DataSet(Shapes):
    """Shapes are named by their mesh's path in the source folder, such as `chair/tall.obj`."""

    def __init__(self, path: Path) -> None:
        self.path = path
        try:
            version = json.loads((path / "dataset.json").read_bytes())["version"]
        except (OSError, ValueError, KeyError, TypeError) as error:
            raise VRSketchError(f"{path} is not a data set: make one with `vrsketch dataset`") from error
        if version != FORMAT_VERSION:
            raise VRSketchError(f"{path} was made by a newer VRSketch")

    @classmethod
    def create(cls, path: Path) -> DataSet:
        """Start a data set, or open the one that is there."""
        if not (path / "dataset.json").exists():
            if path.is_file() or any(path.glob("[!.]*")):
                raise VRSketchError(f"{path} is not empty and holds no data set: choose another folder")
            write_atomically(path / "dataset.json", json.dumps({"version": FORMAT_VERSION}).encode())
        return cls(path)

    def file(self, name: str) -> Path:
        return self.path / "shapes" / f"{name}.npz"

    def all_names(self) -> list[str]:
        root = self.path / "shapes"
        return sorted(file.relative_to(root).as_posix().removesuffix(".npz") for file in root.rglob("*.npz"))

    def is_validation(self, name: str) -> bool:
        return is_validation(name)

    def source(self, name: str) -> str | None:
        """What the stored entry was made from, or None if there is no readable one."""
        try:
            return str(self._read(name, "source")[0])
        except VRSketchError:
            return None

    def load(self, name: str) -> Entry:
        values, origin, surface, points, counts, strokes, by_hand = self._read(
            name, "field", "origin", "surface", "points", "counts", "strokes", "by_hand"
        )
        joined = Sketch(points.astype(np.float64), counts)
        sketches = [joined.take(part) for part in np.split(np.arange(len(joined)), np.cumsum(strokes)[:-1])]
        return Entry(Field(values * np.float32(BAND / 127), origin), surface, sketches, bool(by_hand))

    def _read(self, name: str, *keys: str) -> list[Array]:
        try:
            with np.load(self.file(name)) as file:
                return [file[key] for key in keys]
        except (OSError, ValueError, KeyError, EOFError, zipfile.BadZipFile, zlib.error) as error:
            raise VRSketchError(f"{self.file(name)} is damaged: delete it and run `vrsketch dataset` again") from error
