"""Scoring models by category and by how much of each sketch they are given."""

import io
import json
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path

import numpy as np
from PIL import Image
from tqdm import tqdm

from vrsketch import Mesh, Options, Sketch, VRSketchError
from vrsketch.files import write_atomically
from vrsketch.generation import Generator, load_generator

from .augment import first_part
from .cases import Case
from .metrics import NO_MESH, score_mesh
from .rendering import Camera, contact_sheet

MAX_PICTURED = 120
NOTHING = Mesh(np.zeros((0, 3)), np.zeros((0, 3), dtype=np.int64))


@dataclass(frozen=True)
class Row:
    model: str
    fraction: float
    category: str
    count: int
    scores: dict[str, float]


def attempt(generator: Generator, sketch: Sketch, options: Options) -> Mesh:
    """A young model may find no shape at all, which is a result like any other."""
    try:
        return generator.generate(sketch, options)
    except VRSketchError:
        return NOTHING


def compare(sketch: Sketch, result: Mesh, truth: Mesh) -> list[Image.Image]:
    camera = Camera(truth.vertices, 192)
    return [camera.sketch(sketch), camera.mesh(result), camera.mesh(truth)]


def evaluate_models(
    cases: Callable[[], Iterable[Case]],
    models: Sequence[str],
    fractions: Sequence[float],
    options: Options,
    device: str,
    out: Path | None,
) -> list[Row]:
    """With `out`, also write the rows and a contact sheet for each model and fraction."""
    rows = []
    for number, model in enumerate(models, 1):
        generator = load_generator(model, device)
        for fraction in fractions:
            groups, columns = defaultdict(list), list[list[Image.Image]]()
            for case in tqdm(cases(), f"{model} at {fraction:.0%}", unit="shape", leave=False):
                sketch = first_part(case.sketch.resample(case.sketch.travel[-1] / 5000), fraction)
                sketch = case.sketch if fraction == 1 else sketch
                mesh = attempt(generator, sketch, options)
                scores = score_mesh(mesh, case.surface) if len(mesh.faces) else NO_MESH
                for group in dict.fromkeys(("all", case.category)):
                    groups[group].append(scores)
                if out and len(columns) < MAX_PICTURED:
                    columns.append(compare(sketch, mesh, case.picture()))
            for group, found in groups.items():
                means = {key: float(np.mean([scores[key] for scores in found])) for key in NO_MESH}
                rows.append(Row(model, fraction, group, len(found), means))
            if out:
                save_picture(contact_sheet(columns, 10), out / f"model-{number}-at-{round(100 * fraction)}.png")
    if out:
        write_atomically(out / "scores.json", json.dumps([asdict(row) for row in rows], indent=1).encode())
    return rows


def save_picture(picture: Image.Image, path: Path) -> None:
    buffer = io.BytesIO()
    picture.save(buffer, "png")
    write_atomically(path, buffer.getvalue())


def format_table(rows: list[Row]) -> str:
    table = [["model", "given", "category", "n", *NO_MESH]]
    for row in rows:
        scores = (f"{score:.1f}" for score in row.scores.values())
        table.append([row.model, f"{row.fraction:.0%}", row.category, str(row.count), *scores])
    widths = [max(map(len, column)) for column in zip(*table, strict=True)]
    return "\n".join("  ".join(cell.rjust(width) for cell, width in zip(line, widths, strict=True)) for line in table)
