"""Scoring models by category and by how much of each sketch they are given."""

import io
import json
import time
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import asdict, dataclass, replace
from functools import partial
from pathlib import Path

import numpy as np
from PIL import Image
from tqdm import tqdm

from vrsketch import Mesh, Options, Sketch, VRSketchError
from vrsketch.formats.atomic import write_atomically
from vrsketch.models.base import Model
from vrsketch.models.load import load_model
from vrsketch.models.paper.sampler import PaperModel
from vrsketch.pipeline import Rules, make_mesh

from ..data.augment import first_part
from .cases import Case
from .metrics import NO_MESH, score_mesh
from .pictures import Camera, contact_sheet

MAX_PICTURED = 120
NOTHING = Mesh(np.zeros((0, 3)), np.zeros((0, 3), dtype=np.int64))


@dataclass(frozen=True)
class Trial:
    model: str
    steps: int | None
    fraction: float


@dataclass(frozen=True)
class Row:
    trial: int
    model: str
    steps: int | None
    fraction: float
    category: str
    count: int
    scores: dict[str, float]


def attempt(generate: Callable[[Sketch, Options], Mesh], sketch: Sketch, options: Options) -> Mesh:
    """A young model may find no shape at all, which is a result like any other."""
    try:
        return generate(sketch, options)
    except VRSketchError:
        return NOTHING


def _result(model: Model, sketch: Sketch, options: Options, units: float | None, rules: Rules) -> Mesh:
    """On the authors' data their model runs just as they run it, so that the figures can be set beside theirs."""
    if not (units and isinstance(model, PaperModel)):
        return attempt(partial(make_mesh, model, rules=rules), sketch, options)
    mesh = attempt(model.generate_as_released, sketch.moved(sketch.points * units), options)
    return Mesh(mesh.vertices / units, mesh.faces)


def compare(sketch: Sketch, result: Mesh, truth: Mesh) -> list[Image.Image]:
    camera = Camera(truth.vertices, 192)
    return [camera.sketch(sketch), camera.mesh(result), camera.mesh(truth)]


def evaluate_models(
    cases: Callable[[], Iterable[Case]],
    trials: Sequence[Trial],
    options: Options,
    rules: Rules,
    device: str,
    out: Path | None,
) -> list[Row]:
    """With `out`, also write the rows, and a contact sheet for each trial."""
    rows = []
    for number, trial in enumerate(trials, 1):
        model = load_model(trial.model, device)
        groups, columns = defaultdict(list), list[list[Image.Image]]()
        for case in tqdm(cases(), f"{number} of {len(trials)}", unit="shape", leave=False):
            sketch, start = first_part(case.sketch, trial.fraction), time.perf_counter()
            mesh = _result(model, sketch, replace(options, steps=trial.steps), case.units, rules)
            seconds = {"seconds": time.perf_counter() - start}
            scores = (score_mesh(mesh, case.surface) if len(mesh.faces) else NO_MESH) | seconds
            for group in dict.fromkeys(("all", case.category)):
                groups[group].append(scores)
            if out and len(columns) < MAX_PICTURED:
                columns.append(compare(sketch, mesh, case.picture()))
        for group, found in groups.items():
            means = {key: float(np.mean([scores[key] for scores in found])) for key in found[0]}
            rows.append(Row(number, trial.model, trial.steps, trial.fraction, group, len(found), means))
        if out:
            save_picture(contact_sheet(columns, 10), out / f"trial-{number}.png")
            write_atomically(out / "scores.json", json.dumps([asdict(row) for row in rows], indent=1).encode())
    return rows


def save_picture(picture: Image.Image, path: Path) -> None:
    buffer = io.BytesIO()
    picture.save(buffer, "png")
    write_atomically(path, buffer.getvalue())


def format_table(rows: list[Row]) -> str:
    table = [["trial", "model", "steps", "given", "category", "n", *rows[0].scores]]
    for row in rows:
        scores = (f"{score:.2f}" for score in row.scores.values())
        table.append(
            [
                *map(str, (row.trial, row.model, row.steps or "", f"{row.fraction:.0%}", row.category, row.count)),
                *scores,
            ]
        )
    widths = [max(map(len, column)) for column in zip(*table, strict=True)]
    return "\n".join("  ".join(cell.rjust(width) for cell, width in zip(line, widths, strict=True)) for line in table)
