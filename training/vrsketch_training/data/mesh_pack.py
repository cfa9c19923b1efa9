"""Many small meshes in one `.npz` file, which are traced as training comes to them."""

from __future__ import annotations

import zipfile
import zlib
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path

import numpy as np
from torch.utils.data import get_worker_info

from vrsketch import Mesh, VRSketchError

from ..procedural.draughtsman import Draughtsman
from ..procedural.shapes import CURVE_SPACING
from .dataset import Entry, Shapes, is_validation
from .pair import Pair, endlessly
from .traced_mesh import TracedMesh

# Traced meshes that a process keeps, at about 8 MB each.
KEPT_MESHES = 256
# The share of sketches that `vrsketch sketch` would draw. The draughtsman draws the others.
SKETCHER_SHARE = 0.4


class MeshPack(Shapes):
    """Meshes are named `author/pack/name`. Those of one pack look alike, so whole packs are held back."""

    def __init__(self, path: Path) -> None:
        self.path = path
        try:
            with np.load(path) as file:
                vertices = np.split(file["vertices"], np.cumsum(file["vertex_counts"])[:-1])
                faces = np.split(file["faces"], np.cumsum(file["face_counts"])[:-1])
                self.meshes = dict(zip(file["names"].tolist(), zip(vertices, faces, strict=True), strict=True))
                self.weights = dict(zip(self.meshes, file["weights"].tolist(), strict=True))
        except (OSError, ValueError, KeyError, TypeError, EOFError, zipfile.BadZipFile, zlib.error) as error:
            raise VRSketchError(f"{path} is not a pack of meshes") from error

    def all_names(self) -> list[str]:
        return list(self.meshes)

    def is_validation(self, name: str) -> bool:
        return is_validation(name.rpartition("/")[0])

    def load(self, name: str) -> Entry:
        rng, traced = np.random.default_rng(0), self._traced(name)
        return traced.entry([traced.sketch(rng)], rng, False)

    def pairs(self, split: str, rng: np.random.Generator, per_visit: int) -> Iterator[Pair]:
        """Meshes come by their weights. Each worker takes its own share of them, and so traces each only once."""
        names, worker, kept = self.names(split), get_worker_info(), lru_cache(KEPT_MESHES)(self._traced)
        if worker:
            names = names[worker.id :: worker.num_workers] or names
        weights = np.array([self.weights[name] for name in names])

        def visit() -> Iterator[Pair]:
            traced = kept(names[rng.choice(len(names), p=weights / weights.sum())])
            shape = traced.shape(rng)
            draughtsman = Draughtsman(shape, rng)
            for _ in range(per_visit):
                sketch = traced.sketch(rng) if rng.random() < SKETCHER_SHARE else draughtsman.draw()
                yield Pair(shape.field, sketch.resample(CURVE_SPACING), shape=shape)

        return endlessly(visit)

    def _traced(self, name: str) -> TracedMesh:
        vertices, faces = self.meshes[name]
        return TracedMesh(Mesh(vertices.astype(np.float64), faces.astype(np.int64)))
