"""The lines that `vrsketch bench` prints, each as soon as it is measured."""

import platform
from collections.abc import Iterator
from importlib.metadata import entry_points
from importlib.util import find_spec
from pathlib import Path
from statistics import median

import torch

from ...geometry.sketch import Sketch
from ...models.base import Model
from ...options import Options
from ...pipeline import make_mesh
from . import processes
from .paper import time_paper
from .slider import slider_milliseconds
from .stages import standard_sketches, time_stages

QUALITIES = {"default": Options(), "preview": Options(preview=True), "variation": Options(seed=1)}
# A typical game asset has about this many.
DATASET_FACES = 2000


def report(
    model: Model, path: Path | None, given: dict[str, Sketch], repeats: int, quick: bool, paper: bool
) -> Iterator[str]:
    """The first sketch is the one that the others, the other ways to run, and the paper's model are compared on."""
    standard = standard_sketches()
    sketches = given or standard
    if not quick:
        sketches = sketches | {"ball": sketches.get("ball", standard["ball"])}
    (first, sketch), totals = next(iter(sketches.items())), {}
    yield f"Median milliseconds on {_hardware(model)}, with PyTorch {torch.__version__}"
    for name, strokes in sketches.items():
        for quality, options in QUALITIES.items():
            times = time_stages(model, strokes, options, repeats)
            totals[name, quality] = total = times["Total"]
            stages = ", ".join(f"{stage.lower()} {ms:.0f}" for stage, ms in times.items())
            yield f"{name}, {quality}: {stages}" + f", {total / totals[first, quality]:.2f} times {first}" * (
                name != first
            )
    if not quick:
        if model.device.type == "cpu":
            yield from _on_other_cpus(path, first, sketch, repeats, totals[first, "default"])
        yield from _other_work(model, path, sketches, repeats)
    if paper:
        yield time_paper(sketch, model.device).describe(first, {each: totals[first, each] / 1000 for each in QUALITIES})


def _hardware(model: Model) -> str:
    cpu = f"{torch.get_num_threads()} threads of {torch.cpu.get_capabilities().get('cpu_name')}"
    gpu = torch.cuda.get_device_name(model.device) if model.device.type == "cuda" else model.device.type
    return f"{gpu} and " * (gpu != "cpu") + f"{cpu}, in {str(model.precision).removeprefix('torch.')}"


def _on_other_cpus(path: Path | None, name: str, sketch: Sketch, repeats: int, usual: float) -> Iterator[str]:
    ways = {"without oneDNN": ({}, False), "with AVX2": (processes.AVX2, True)}
    if platform.machine().lower() not in ("x86_64", "amd64"):
        del ways["with AVX2"]
    for way, (settings, onednn) in ways.items():
        total = processes.in_fresh_process(settings, processes.float32_milliseconds, path, sketch, repeats, onednn)
        yield f"{name}, in float32 {way}: {total:.0f}, {total / usual:.2f} times the default"


def _other_work(model: Model, path: Path | None, sketches: dict[str, Sketch], repeats: int) -> Iterator[str]:
    (name, sketch), device = next(iter(sketches.items())), str(model.device)
    cold = processes.cold_milliseconds(path, device, sketch, repeats)
    yield f"{name}, a cold `vrsketch generate`: {cold:.0f}"
    moves = slider_milliseconds(make_mesh(model, sketch, Options()))
    yield f"{name}, a move of a part's slider: {median(moves):.0f}, and at worst {max(moves):.0f}"
    if find_spec("numba") and entry_points(group="vrsketch.commands", name="dataset"):
        mesh = make_mesh(model, sketch, Options(faces=DATASET_FACES))
        yield f"{name}, its mesh in `vrsketch dataset` on one core: {processes.dataset_milliseconds(mesh):.0f}"
    if processes.STATUS.exists():
        peak = processes.in_fresh_process({}, processes.peak_megabytes, path, device, list(sketches.values()))
        yield f"The engine's peak memory: {peak:.0f} MB"
