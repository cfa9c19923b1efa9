"""Timing generation, stage by stage."""

import time
from collections import defaultdict
from itertools import pairwise
from statistics import median

import numpy as np

from ...geometry.sketch import Sketch
from ...models.base import Model
from ...options import Options
from ...pipeline import make_mesh


def standard_sketches() -> dict[str, Sketch]:
    """A table of five strokes, and the most work there is: a ball of 1,000 strokes that fills the grid."""
    corners = np.array([(-1, -0.6), (1, -0.6), (1, 0.6), (-1, 0.6), (-1, -0.6)])
    table = [np.c_[corners, np.ones(5)], *([(x, y, 1), (x, y, 0)] for x, y in 0.9 * corners[:4])]
    start, heading = np.random.default_rng(0).normal(size=(2, 1000, 1, 3))
    arcs = start / np.linalg.norm(start, axis=2, keepdims=True) + heading * np.linspace(0, 0.3, 100)[:, None]
    ball = arcs / np.linalg.norm(arcs, axis=2, keepdims=True)
    return {"table": Sketch.from_strokes(table), "ball": Sketch.from_strokes(ball)}


def time_stages(model: Model, sketch: Sketch, options: Options, repeats: int) -> dict[str, float]:
    """The median milliseconds of each stage and of the whole, after one run that is not counted."""
    runs = [_time_once(model, sketch, options) for _ in range(repeats + 1)][1:]
    return {stage: 1000 * median(run[stage] for run in runs) for stage in runs[0]}


def _time_once(model: Model, sketch: Sketch, options: Options) -> dict[str, float]:
    marks = []

    def mark(stage: str, done: float) -> None:
        model.wait_for_device()
        marks.append((stage, time.perf_counter()))

    make_mesh(model, sketch.moved(sketch.points), options, mark)
    mark("", 1)
    seconds: dict[str, float] = defaultdict(float)
    for (stage, start), (_, end) in pairwise(marks):
        seconds[stage] += end - start
    return {**seconds, "Total": sum(seconds.values())}
