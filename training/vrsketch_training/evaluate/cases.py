"""What a model is evaluated on: sketches with their true surfaces."""

import zipfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from vrsketch import Mesh, Sketch, VRSketchError, read_sketch
from vrsketch.formats import READABLE_SKETCHES
from vrsketch.geometry.arrays import Array, unit

from ..data import augment
from ..data.dataset import Shapes
from ..data.samples import sample_surface
from ..procedural.dice import Dice
from ..procedural.draughtsman import Draughtsman
from ..procedural.shapes import FAMILIES, build_shape

SHAPES_PER_FAMILY = 5


@dataclass(frozen=True)
class Case:
    """`surface` is (n, 6) points and normals. `picture` makes a mesh of the truth, for looking at."""

    name: str
    category: str
    sketch: Sketch
    surface: Array
    picture: Callable[[], Mesh]
    # For the authors' data: the sketch file's units in one of ours, in which the paper's model simplifies it.
    units: float | None = None


def procedural_cases() -> Iterator[Case]:
    """Always the same shapes. Training draws its seeds at random from 2**62, and so does not meet them."""
    for index in range(SHAPES_PER_FAMILY):
        for number, family in enumerate(FAMILIES):
            dice, rng = Dice(100 * index + number), np.random.default_rng([index, number])
            shape = build_shape(family(dice), dice)
            sketch = augment.redraw(Draughtsman(shape, rng).draw(), 0.4, rng)
            surface = sample_surface(shape.field.mesh())
            yield Case(f"{family.__name__}-{index}", family.__name__, sketch, surface, shape.field.mesh)


def dataset_cases(data: Shapes, split: str) -> Iterator[Case]:
    """Each shape's first sketch. A shape's category is its first folder."""
    for name in data.names(split):
        entry = data.load(name)
        yield Case(
            name,
            name.split("/")[0] if "/" in name else "all",
            entry.sketches[0],
            entry.surface,
            entry.field.mesh,
            entry.units,
        )


def surface_cases(folder: Path, surfaces: Path, up: str | None) -> Iterator[Case]:
    """Sketches named CATEGORY-NAME, and an .npz of their surfaces. Rows may be scaled as a whole, to store integers."""
    sketches = {path.stem: path for path in folder.glob("*") if path.suffix.lower() in READABLE_SKETCHES}
    try:
        with np.load(surfaces) as file:
            truths = {name: rows / np.linalg.norm(rows[:, 3:6] / 1.0, axis=1).mean() for name, rows in file.items()}
    except (OSError, ValueError, TypeError, IndexError, EOFError, zipfile.BadZipFile) as error:
        raise VRSketchError(f"{surfaces} is not an .npz file of (n, 6) arrays") from error
    for name, surface in truths.items():
        if name not in sketches:
            raise VRSketchError(f"{folder} has no sketch named {name}")
        yield Case(name, name.split("-")[0], read_sketch(sketches[name], up), surface, _patches_of(surface))


def _patches_of(surface: Array) -> Callable[[], Mesh]:
    def patches() -> Mesh:
        points, normals = surface[:, :3], surface[:, 3:]
        u = unit(np.cross(normals, (0.3, 0.5, 0.8))) * np.ptp(points, axis=0).max() / 40
        v = np.cross(normals, u)
        corners = np.stack([points + u, points - u / 2 + 0.87 * v, points - u / 2 - 0.87 * v], axis=1)
        return Mesh(corners.reshape(-1, 3), np.arange(3 * len(points)).reshape(-1, 3))

    return patches
