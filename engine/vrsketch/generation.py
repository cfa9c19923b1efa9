"""Strokes in, mesh out: the one path that Python, the command line and Blender all take."""

from collections.abc import Callable
from dataclasses import replace
from functools import lru_cache
from os import PathLike
from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from .frame import EXTENT, UNFINISHED_REACH, Frame
from .hardware import choose_device, choose_precision, computing_in
from .lines import FineField, apply_radii, bridge_gaps
from .mesh import Mesh
from .model.grids import COARSE, COARSE_CELL, FINE_CELL, to_cells
from .model.network import SIGMA_MAX, Network
from .model.prompt import PromptBatch, densify, make_prompt
from .model.weights import find_model, load_network
from .options import AXES, Options
from .sampling import ddim
from .sketch import Sketch

# Called as each stage starts, with its name and the share of the work that is done.
Progress = Callable[[str, float], None]
LAST_SIGMA = 2.0


class Generator:
    def __init__(self, network: Network, device: torch.device) -> None:
        self.network, self.device, self.precision = network.to(device), device, choose_precision(device)

    @torch.inference_mode()
    def generate(self, sketch: Sketch, options: Options, progress: Progress = lambda stage, done: None) -> Mesh:
        progress("Reading strokes", 0)
        frame = Frame.around(sketch.checked().points, 1 if options.finished else UNFINISHED_REACH)
        # Rounding removes the last bits that units and position leave, which half precision would magnify.
        sketch = sketch.moved(frame.to_model(sketch.points).round(6))
        mirror = AXES.index(options.symmetry) if options.symmetry else None
        if mirror is not None:
            sketch = Sketch.join([sketch, sketch.moved(sketch.points * (1 - 2 * np.eye(3)[mirror]))])
        prompts = PromptBatch.of([make_prompt(sketch, options.finished, options.smoothing)]).to(self.device)
        with computing_in(self.precision, self.device):
            coarse, features = self._denoise(prompts, options, mirror, progress)
            progress("Refining", 0.4)
            field = self._refine(coarse, features, prompts, mirror)
        progress("Meshing", 0.7)
        dense = densify(sketch)
        if options.use_radius and dense.radii is not None:
            field = apply_radii(field, replace(dense, radii=dense.radii / frame.scale))
        stride = 2 if options.preview else 1
        pieces = field.pieces(stride)
        if bridged := bridge_gaps(field, pieces, dense, (0.3 + 0.8 * stride) * FINE_CELL):
            pieces = bridged.pieces(stride)
        mesh = pieces.without_debris(dense)
        return Mesh(frame.to_user(mesh.vertices), mesh.faces)

    def wait_for_device(self) -> None:
        if self.device.type != "cpu":
            torch.accelerator.synchronize(self.device)

    def _denoise(
        self, prompts: PromptBatch, options: Options, mirror: int | None, progress: Progress
    ) -> tuple[Tensor, Tensor]:
        context = self.network.encode(prompts)
        sigmas = [SIGMA_MAX, *np.geomspace(LAST_SIGMA, 24, options.steps)[-2::-1].tolist()]
        features = torch.empty(0)

        def denoise(noisy: Tensor, sigma: float) -> Tensor:
            nonlocal features
            progress("Shaping", 0.1 + 0.3 * sigmas.index(sigma) / len(sigmas))
            clean, features = self.network.denoiser(noisy, noisy.new_full((1,), sigma), context)
            return (clean if mirror is None else (clean + clean.flip(mirror + 1)) / 2).clamp(0, 2)

        # Noise is drawn on the CPU, so that a seed means the same on every device.
        noise = torch.randn((1, COARSE, COARSE, COARSE), generator=torch.Generator().manual_seed(options.seed))
        return ddim(denoise, noise.to(self.device), sigmas)[0], features

    def _refine(self, coarse: Tensor, features: Tensor, prompts: PromptBatch, mirror: int | None) -> FineField:
        """The fine field in the box that holds the shape and the strokes."""
        cells = torch.cat([(coarse > 0.5).nonzero(), to_cells(prompts.ink[:, 0], COARSE).round().long()]).cpu().numpy()
        low, high = (cells.min(axis=0) - 1).clip(0), (cells.max(axis=0) + 2).clip(max=COARSE)
        corner = torch.from_numpy(low[None]).to(self.device)
        field = self.network.refiner(features, prompts, corner, tuple((high - low).tolist()))[0]
        if mirror is not None:
            field = (field + field.flip(mirror)) / 2
        return FineField(field.cpu().numpy(), low * COARSE_CELL + FINE_CELL - EXTENT)


def load_generator(model: str | PathLike[str] | None = None, device: str = "auto") -> Generator:
    """The generator for a model file or run folder. It is kept until the file changes or another is asked for."""
    path = find_model(model)
    return _cached_generator(path, path.stat().st_mtime_ns, device)


@lru_cache(maxsize=1)
def _cached_generator(path: Path, modified: int, device: str) -> Generator:
    return Generator(load_network(path), choose_device(device))
