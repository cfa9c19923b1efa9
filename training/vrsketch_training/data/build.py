"""Making a data set from a folder of meshes, on all cores."""

import hashlib
import os
import sys
from collections import Counter, defaultdict
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from multiprocessing import get_context
from pathlib import Path

import numpy as np
from tqdm import tqdm

from vrsketch import Sketch, VRSketchError, read_mesh, read_sketch
from vrsketch.formats import READABLE_MESHES, READABLE_SKETCHES
from vrsketch.formats.conventions import naming
from vrsketch.synthesis.surface import Surface

from ..field import BAND, Field
from .dataset import DataSet, Entry
from .traced_mesh import TracedMesh


@dataclass(frozen=True)
class Task:
    data: DataSet
    name: str
    mesh: Path
    drawn: list[Path]
    sketches: int
    up: str | None

    def source(self) -> str:
        digests = [hashlib.sha256(path.read_bytes()).hexdigest() for path in (self.mesh, *self.drawn)]
        return " ".join([*digests, str(self.sketches), str(self.up)])


def build_dataset(folder: Path, out: Path, sketches: int, up: str | None, workers: int | None) -> Counter[str]:
    """Returns how many shapes were made, were kept from before, and failed."""
    found = list(_find_meshes(folder))
    if not found:
        raise VRSketchError(f"{folder} is not a folder with meshes ({', '.join(READABLE_MESHES)})")
    data = DataSet.create(out)
    tasks = [Task(data, mesh.relative_to(folder).as_posix(), mesh, drawn, sketches, up) for mesh, drawn in found]
    counts: Counter[str] = Counter()
    # Each process has a core of its own, so libraries must not start threads for all cores.
    os.environ.update(OMP_NUM_THREADS="1")
    pool = ProcessPoolExecutor(workers, get_context("spawn"))
    try:
        for outcome, message in tqdm(pool.map(_prepare, tasks), total=len(tasks), unit="mesh"):
            counts[outcome] += 1
            if message:
                tqdm.write(f"Skipped {message}", sys.stderr)
    finally:
        pool.shutdown(cancel_futures=True)
    return counts


def _find_meshes(folder: Path) -> Iterator[tuple[Path, list[Path]]]:
    """Each mesh, with the sketches beside it that are named NAME.curves or NAME.anything.curves."""
    files = sorted(path for path in folder.rglob("[!.]*") if path.is_file())
    stems = {path.with_suffix("") for path in files if path.suffix.lower() in READABLE_MESHES}
    drawn = defaultdict(list)
    for path in files:
        if path.suffix.lower() in set(READABLE_SKETCHES) - set(READABLE_MESHES) and _is_sketch(path):
            stem = path.with_suffix("")
            drawn[stem if stem in stems else stem.with_suffix("")].append(path)
    return ((path, drawn[path.with_suffix("")]) for path in files if path.suffix.lower() in READABLE_MESHES)


def _is_sketch(path: Path) -> bool:
    """Collections of meshes often keep other JSON beside them, such as ShapeNet's `model_normalized.json`."""
    if path.suffix.lower() != ".json":
        return True
    content = path.read_bytes()
    return b'"strokes"' in content or b"[[[" in b"".join(content[:200].split())[:6]


def _prepare(task: Task) -> tuple[str, str]:
    try:
        with naming(task.mesh):
            source = task.source()
            if task.data.source(task.name) == source:
                return "kept", ""
            _make_entry(task, int(source[:15], 16)).save(task.data.file(task.name), source)
    except VRSketchError as error:
        return "failed", str(error)
    return "made", ""


def _make_entry(task: Task, seed: int) -> Entry:
    rng, traced = np.random.default_rng(seed), TracedMesh(read_mesh(task.mesh, task.up))
    if task.drawn:
        return traced.entry(
            [_drawn_sketch(path, task.up, traced.surface, traced.field) for path in task.drawn], rng, True
        )
    return traced.entry([traced.sketch(rng) for _ in range(task.sketches)], rng, False)


def _drawn_sketch(path: Path, up: str | None, surface: Surface, field: Field) -> Sketch:
    sketch = read_sketch(path, up)
    sketch = sketch.moved(surface.frame.to_model(sketch.points))
    if np.mean(field(sketch.points) < 0.9 * BAND) < 0.7 or np.ptp(sketch.points, axis=0).max() < 0.2:
        raise VRSketchError(f"{path.name} does not lie on this mesh: both need the same units and axes (see --up)")
    return sketch
