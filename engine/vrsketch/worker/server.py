"""The process that runs PyTorch for a host program. See `protocol`. It ends when its standard input closes."""

import json
import shutil
import sys
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
import torch

from ..assembly.boxes import Boxes
from ..assembly.decompose.from_mesh import find_parts
from ..assembly.parts import Parts
from ..doctor import diagnose
from ..engine import Engine
from ..errors import VRSketchError
from ..geometry.edges import with_edges
from ..geometry.mesh import Mesh
from ..geometry.patch import Patch
from ..geometry.sketch import Sketch
from ..models.device import keep_freed_memory
from ..models.unused_gpu import nvidia_card
from ..options import Options, Style
from ..pipeline import one_mesh_a_seed
from ..recent import Recent
from ..startup import import_problem
from ..synthesis.sketcher import draw_mesh
from .protocol import REQUEST, RESULT, fetch, store

NO_CARD = "This PyTorch is for CUDA, but no NVIDIA GPU with its driver was found, so the CPU is used"


def reply(**message: Any) -> None:
    print(json.dumps(message), file=sys.__stdout__, flush=True)


def _warm_up(engine: Engine) -> None:
    """Load the model and run it once, which also finds a GPU that is present but does not work."""
    square = Sketch.from_strokes([[(-1, -1, 0), (1, -1, 0), (1, 1, 0), (-1, 1, 0), (-1, -1, 0)]])
    # A model that does not load fails again below. One that makes nothing of a square may still be of use.
    with suppress(VRSketchError):
        engine.generate(square, Options(steps=1, preview=True))
    device = engine.loaded().device.type
    if engine.device == "auto" and device == "cpu" and torch.version.cuda and not nvidia_card():
        reply(notice=NO_CARD)
    reply(device=device)


def _handle(
    engine: Engine, given: Sketch | Mesh, settings: dict[str, Any], parts_seed: int | None, apart: bool
) -> list[Sketch | Mesh | Parts]:
    """One result, or with `apart` a mesh for each object of a sketch."""
    if isinstance(given, Sketch):
        options = Options(**settings)
        objects, notes = engine.objects(
            given, options, [options.seed], lambda stage, done: reply(stage=stage, done=done)
        )
        reply(notes=notes)
        if apart and parts_seed is None:
            reply(strokes=[made.strokes.tolist() for made in objects])
            return [with_edges(made.meshes[0]) for made in objects]
        (given,) = one_mesh_a_seed(objects)
        if parts_seed is None:
            return [with_edges(given)]
    if parts_seed is not None:
        reply(stage="Finding parts", done=0.85)
        return [find_parts(given, parts_seed)]
    reply(stage="Tracing", done=0.3)
    return [draw_mesh(given, Style(**settings))]


def _edit(engine: Engine, sketch: Sketch, mesh: Mesh, settings: dict[str, Any], mode: str) -> Patch:
    patch, notes = engine.edit(
        mesh, sketch, mode, Options(**settings), lambda stage, done: reply(stage=stage, done=done)
    )
    reply(notes=notes)
    return patch


def _split(mesh: Mesh, boxes: list[Any]) -> Mesh:
    # Imported here, as the worker must start without the Manifold library.
    from ..assembly.pieces import split_mesh

    reply(stage="Splitting", done=0.3)
    return split_mesh(mesh, Boxes(np.array(boxes)))


def _report(model: str | None, device: str) -> None:
    reply(stage="Testing", done=0.5)
    lines: list[str] = []
    for line in diagnose(model, device):
        lines.append(line)
        reply(notes=lines)


def serve(folder: Path, model: str | None, device: str, cure: str) -> None:
    """`cure` tells the host's user how to get a library that is missing."""
    # Only replies may go to the real standard output.
    sys.stdout = sys.stderr
    keep_freed_memory()
    try:
        engine = Engine(model, device, lambda notice: reply(notice=notice), Recent())
        _warm_up(engine)
    except VRSketchError as error:
        reply(fatal=str(error))
        return
    for line in sys.stdin:
        try:
            given, request = fetch(folder / REQUEST), json.loads(line)
            if len(given) > 1:
                store([_edit(engine, *given, **request)], folder / RESULT)
            elif "boxes" in request:
                store([_split(given[0], **request)], folder / RESULT)
            elif given:
                store(_handle(engine, given[0], **request), folder / RESULT)
            else:
                _report(model, device)
                store([], folder / RESULT)
            reply(finished=True, **{"device": "cpu"} if engine.device == "cpu" else {})
        except VRSketchError as error:
            reply(error=str(error))
        except ImportError as error:
            reply(error=import_problem(error, cure))
    shutil.rmtree(folder, ignore_errors=True)
