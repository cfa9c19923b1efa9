"""Reads a data set in the layout of the one that the authors of "Order Matters" publish."""

from functools import cached_property
from pathlib import Path

import numpy as np

from vrsketch import Sketch, VRSketchError, read_sketch
from vrsketch.formats import sketch_json
from vrsketch.formats.conventions import naming
from vrsketch.geometry.arrays import Array
from vrsketch.geometry.field import FINE_BAND, FineField
from vrsketch.geometry.frame import Frame
from vrsketch.models.paper import release
from vrsketch.models.paper.sampler import field_of_volume

from ..field import BAND, Field, grid_axes
from .dataset import Entry, Shapes
from .samples import sample_surface

CATEGORIES = {"02691156": "airplane", "02933112": "cabinet", "03001627": "chair", "04379243": "table"}


class AuthorsData(Shapes):
    """`sketch/CLASS/SPLIT/ID/Detail_*/Strokes.curves` and `sdf/CLASS/ID/ori_sample_grid.h5`. `test` validates."""

    def __init__(self, path: Path) -> None:
        self.path = path

    @cached_property
    def _folders(self) -> dict[str, Path]:
        folders = (folder for folder in sorted(self.path.glob("sketch/*/*/*")) if self._sdf_file(folder).exists())
        return {"/".join((CATEGORIES.get(f.parts[-3], f.parts[-3]), *f.parts[-2:])): f for f in folders}

    def all_names(self) -> list[str]:
        return list(self._folders)

    def is_validation(self, name: str) -> bool:
        return name.split("/")[1] == "test"

    def load(self, name: str) -> Entry:
        folder = self._folders[name]
        volume = _read_volume(self._sdf_file(folder))
        drawn = [_read_strokes(path) for path in sorted(folder.glob("Detail_*/Strokes.curves"))]
        if not drawn:
            raise VRSketchError(f"{folder} has no Detail_*/Strokes.curves")
        with naming(self._sdf_file(folder)):
            corners = field_of_volume(volume, release.GENERATED_LEVEL).pieces().mesh.vertices
            frame = Frame.around(corners)
            corners = frame.to_model(corners)
            shape, truth = (
                FineField(field_of_volume(volume, level).values, frame.to_model(np.zeros(3)), 1 / frame.scale)
                for level in (release.GENERATED_LEVEL, release.TRUE_LEVEL)
            )
            surface = sample_surface(truth.pieces().mesh)
        # The files do not say where a sketch lies on its shape, so their boxes are made to agree.
        units = [np.linalg.norm(np.ptp(s.points, axis=0)) / np.linalg.norm(np.ptp(corners, axis=0)) for s, _ in drawn]
        sketches = [
            s.moved((s.points - Frame.around(s.points).centre) / u) for (s, _), u in zip(drawn, units, strict=True)
        ]
        return Entry(_resampled(shape, corners), surface, sketches, drawn[0][1], volume, float(units[0]))

    def _sdf_file(self, folder: Path) -> Path:
        return self.path / "sdf" / folder.parts[-3] / folder.name / "ori_sample_grid.h5"


def _read_volume(path: Path) -> Array:
    import h5py

    try:
        with h5py.File(path) as file:
            values = np.asarray(file["pc_sdf_sample"], dtype=np.float32).reshape((release.VOLUME,) * 3)
    except (OSError, KeyError, ValueError) as error:
        raise VRSketchError(f"{path}: this is not an HDF5 file with 64³ values in pc_sdf_sample") from error
    return values.clip(-release.CLAMP, release.CLAMP)


def _read_strokes(path: Path) -> tuple[Sketch, bool]:
    """The sketch, and whether a person drew it. Synthetic ones share the name, but are JSON in the model's frame."""
    with naming(path):
        text = path.read_text("utf-8-sig")
        if not text.lstrip().startswith("["):
            return read_sketch(path), True
        sketch = sketch_json.parse(text).checked()
        return sketch.moved(sketch.points @ release.AXES), False


def _resampled(shape: FineField, corners: Array) -> Field:
    axes = grid_axes(corners.min(axis=0), corners.max(axis=0))
    padded = FineField(np.pad(shape.values, 4, "edge"), shape.origin - 4 * shape.cell, shape.cell)
    values = padded(np.stack(np.meshgrid(*axes, indexing="ij"), axis=-1)) * FINE_BAND
    return Field(values.clip(-BAND, BAND).astype(np.float32), np.array([axis[0] for axis in axes]))
