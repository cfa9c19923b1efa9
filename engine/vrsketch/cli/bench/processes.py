"""Measures that need a fresh process. PyTorch is imported late, as it reads its settings from the environment."""

import os
import re
import shutil
import subprocess
import sys
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import Any

from ...formats import write_mesh, write_sketch
from ...geometry.mesh import Mesh
from ...geometry.sketch import Sketch
from ...options import Options

# What a laptop without AVX-512 and bfloat16 has, as PyTorch, oneDNN and MKL each are told.
AVX2 = {"ATEN_CPU_CAPABILITY": "avx2", "ONEDNN_MAX_CPU_ISA": "AVX2", "MKL_ENABLE_INSTRUCTIONS": "AVX2"}
# Only Linux has this file.
STATUS = Path("/proc/self/status")
# `dataset` runs on one mesh and on this many more. The difference leaves out its start.
FURTHER_MESHES = 4


def in_fresh_process(settings: dict[str, str], work: Callable[..., float], *arguments: Any) -> float:
    with ProcessPoolExecutor(1, get_context("spawn"), _set_environment, (settings,)) as pool:
        return pool.submit(work, *arguments).result()


def _set_environment(settings: dict[str, str]) -> None:
    os.environ.update(settings)


def float32_milliseconds(model: Path | None, sketch: Sketch, repeats: int, onednn: bool) -> float:
    import torch

    from ...models.device import keep_freed_memory
    from ...models.load import load_model
    from .stages import time_stages

    keep_freed_memory()
    torch.backends.mkldnn.set_flags(onednn)
    return time_stages(load_model(model, "cpu"), sketch, Options(), repeats)["Total"]


def peak_megabytes(model: Path | None, device: str, sketches: list[Sketch]) -> float:
    """Of a process that has what the worker has, and makes drafts, meshes and variations."""
    from ...engine import Engine
    from ...geometry.edges import with_edges
    from ...models.device import keep_freed_memory

    keep_freed_memory()
    engine = Engine(model, device, lambda notice: None)
    for sketch in sketches:
        for options in (Options(preview=True), Options(), Options(seed=1)):
            with_edges(engine.generate(sketch, options))
    return int(re.findall(r"VmHWM:\s*(\d+)", STATUS.read_text())[0]) / 1000


def cold_milliseconds(model: Path | None, device: str, sketch: Sketch, repeats: int) -> float:
    choices = ["--device", device, *(["--model", str(model)] if model else [])]
    with TemporaryDirectory() as folder:
        write_sketch(sketch, source := Path(folder, "sketch.curves"))
        seconds = []
        for _ in range(repeats):
            start = time.perf_counter()
            _run("generate", source, "-o", source.with_suffix(".glb"), *choices)
            seconds.append(time.perf_counter() - start)
    return 1000 * median(seconds)


def dataset_milliseconds(mesh: Mesh) -> float:
    """The time that one process takes for each mesh."""
    with TemporaryDirectory() as folder:
        write_mesh(mesh, first := Path(folder, "meshes", "0.obj"))
        seconds = []
        for copies in (0, FURTHER_MESHES):
            for copy in range(copies):
                shutil.copy(first, first.with_stem(f"copy-{copy}"))
            start = time.perf_counter()
            _run("dataset", first.parent, "-o", Path(folder, f"data-{copies}"), "--workers", "1")
            seconds.append(time.perf_counter() - start)
    return 1000 * (seconds[1] - seconds[0]) / FURTHER_MESHES


def _run(*arguments: str | Path) -> None:
    subprocess.run([sys.executable, "-m", "vrsketch", *arguments], check=True, capture_output=True)
