"""The process that runs PyTorch for a host program. See `protocol`. It ends when its standard input closes."""

import json
import shutil
import sys
import traceback
from pathlib import Path
from typing import Any

import numpy as np

from .errors import VRSketchError
from .hardware import choose_device, keep_freed_memory
from .loading import load_generator
from .mesh import Mesh
from .options import Options, Style
from .protocol import REQUEST, RESULT, fetch, store
from .sketch import Sketch
from .synthesis.sketcher import draw_mesh


def reply(**message: Any) -> None:
    print(json.dumps(message), file=sys.__stdout__, flush=True)


class Worker:
    def __init__(self, model: str | None, device: str) -> None:
        self.model, self.device = model, device

    def warm_up(self) -> None:
        """Load the model and run it once, which also finds a GPU that is present but does not work."""
        corners = np.array([[-1, -1, 0], [1, -1, 0], [1, 1, 0], [-1, 1, 0], [-1, -1, 0]])
        try:
            self.generate(Sketch.from_strokes([corners]), Options(steps=1, preview=True))
        except VRSketchError:
            # Whether the model loads is all that matters here, not whether it makes something of a square.
            load_generator(self.model, self.device)
        reply(device=load_generator(self.model, self.device).device.type)

    def generate(self, sketch: Sketch, options: Options) -> Mesh:
        device = choose_device(self.device)
        try:
            generator = load_generator(self.model, self.device)
            return generator.generate(sketch, options, lambda stage, done: reply(stage=stage, done=done))
        except RuntimeError as error:
            if device.type == "cpu":
                raise
            traceback.print_exc()
            self.device = "cpu"
            reply(device="cpu", notice=f"The GPU failed, so the CPU is used: {str(error).splitlines()[0]}")
            return self.generate(sketch, options)

    def handle(self, settings: dict[str, Any], folder: Path) -> None:
        """A sketch becomes a mesh, and a mesh a sketch."""
        given = fetch(folder / REQUEST)
        result: Sketch | Mesh
        if isinstance(given, Sketch):
            result = self.generate(given, Options(**settings))
        else:
            reply(stage="Tracing", done=0.3)
            result = draw_mesh(given, Style(**settings))
        store(result, folder / RESULT)


def serve(folder: Path, model: str | None, device: str) -> None:
    # Only replies may go to the real standard output.
    sys.stdout = sys.stderr
    keep_freed_memory()
    worker = Worker(model, device)
    try:
        worker.warm_up()
    except VRSketchError as error:
        reply(fatal=str(error))
        return
    for line in sys.stdin:
        try:
            worker.handle(json.loads(line), folder)
            reply(finished=True)
        except VRSketchError as error:
            reply(error=str(error))
    shutil.rmtree(folder, ignore_errors=True)
