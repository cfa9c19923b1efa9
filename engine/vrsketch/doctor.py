"""A report on this installation, with a short self-test, for users to send with a fault."""

import os
import platform
import sys
import time
from collections.abc import Iterator
from importlib import metadata
from os import PathLike
from pathlib import Path

from . import __version__
from .errors import VRSketchError
from .options import Options
from .startup import LIBRARIES, importing_libraries

FAILED = "FAILED"
# Without these, some formats and tools do not work.
FURTHER_LIBRARIES = ("manifold3d",)
# The self-test draws the edges of a box with these sides.
SIDES = (2.0, 1.2, 1.0)
# Share of the box's volume. Devices differ by far less, and a wrong kernel by far more.
VOLUME_ERROR = 0.15


def diagnose(model: str | PathLike[str] | None, device: str) -> Iterator[str]:
    """Lines of the report, each as soon as it is known, in case the next step crashes. Faults say FAILED."""
    yield from map(without_home, _lines(model, device))


def without_home(text: str) -> str:
    """Reports get posted in public, and a home folder has its user's name."""
    home = os.path.expanduser("~")  # noqa: PTH111
    return text.replace(home, "~") if len(home) > 1 else text


def _lines(model: str | PathLike[str] | None, device: str) -> Iterator[str]:
    yield f"VRSketch: {__version__}, in {Path(__file__).parent}"
    yield f"System: {platform.platform()}, {os.cpu_count()} cores"
    yield f"Python: {platform.python_version()}, {sys.executable}"
    yield "Libraries: " + ", ".join(f"{name} {_version(name)}" for name in (*LIBRARIES.values(), *FURTHER_LIBRARIES))
    try:
        with importing_libraries():
            from .models.device import choose_device
            from .models.load import find_model
        yield from _hardware()
        yield f"Model: {find_model(model)}"
        chosen = str(choose_device(device))
    except VRSketchError as error:
        yield f"Start: {FAILED}. {error}"
        return
    for name in dict.fromkeys(["cpu", chosen]):
        yield f"Self-test on {name}: {_self_test(model, name)}"


def _version(package: str) -> str:
    try:
        return metadata.version(package)
    except metadata.PackageNotFoundError:
        return "missing"


def _hardware() -> Iterator[str]:
    import torch

    from .models.unused_gpu import nvidia_card, why_unused

    abilities = torch.backends.cpu.get_cpu_capability() + ", oneDNN" * torch.backends.mkldnn.is_available()
    yield f"CPU: {torch.cpu.get_capabilities().get('cpu_name')}, {abilities}, {torch.get_num_threads()} threads"
    if card := nvidia_card():
        yield f"GPU: {card.name}, driver {card.driver}, PyTorch for CUDA {torch.version.cuda}"
        yield from filter(None, [why_unused()])
    elif torch.accelerator.is_available():
        yield f"GPU: {torch.accelerator.current_accelerator()}"
    else:
        yield "GPU: none is used. Only NVIDIA's, with their own driver, and Apple's can be"


def _self_test(model: str | PathLike[str] | None, device: str) -> str:
    import numpy as np

    from .engine import Engine
    from .geometry.sketch import Sketch

    corners = np.indices((2, 2, 2)).reshape(3, -1).T
    edges = [np.array([low, low + step]) * SIDES for low in corners for step in np.eye(3) if not low @ step]
    try:
        engine, seconds = Engine(model, device, lambda notice: None), []
        for _ in range(2):
            start = time.perf_counter()
            mesh = engine.generate(Sketch.from_strokes(edges), Options())
            seconds.append(time.perf_counter() - start)
    except Exception as error:  # finding out what goes wrong is the purpose
        return f"{FAILED}. {type(error).__name__}: {error}"
    share = np.linalg.det(mesh.vertices[mesh.faces]).sum() / 6 / np.prod(SIDES)
    verdict = "passed" if abs(share - 1) < VOLUME_ERROR else FAILED
    precision = str(engine.loaded().precision).removeprefix("torch.")
    return f"{verdict}. A box is {share:.0%} full, in {precision}, after {seconds[0]:.2f} s and then {seconds[1]:.2f} s"
