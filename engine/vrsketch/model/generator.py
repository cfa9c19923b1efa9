"""Sampling a shape from the shipped model."""

from dataclasses import replace

import numpy as np
import torch
from torch import Tensor

from ..field import FineField
from ..frame import EXTENT
from ..generation import Generator, Progress
from ..options import Options
from ..sampling import ddim
from ..sketch import Sketch
from .confining import confine
from .denoiser import Context
from .grids import COARSE, COARSE_CELL, FINE_CELL, to_cells
from .network import SECOND_SIGMA, SIGMA_MAX, Network
from .prompt import PromptBatch, make_prompt
from .varying import varied

LAST_SIGMA = 1.2
# At this level the denoiser weighs a varied shape about as much as the strokes.
VARYING_SIGMA = 3.5
# Default steps, and the share of full noise. Seed 0 starts from none, which gives the most likely shape.
LIKELIEST, VARIATION = (2, 0.0), (3, 0.1)
# Faint parts of an estimate are the model's doubt. Passed on to the next step, they would grow into webs.
# The last step trusts its input most, so more is taken from that. Still more would make holes in thin shells.
DOUBT, LAST_DOUBT = 0.2, 0.42
# The network sees the sketch as it is and half turned. The mean of its two answers has less of the error of either.
VIEWS: tuple[tuple[int, ...], ...] = ((), (0, 1))


class ShippedGenerator(Generator):
    assists = True

    def __init__(self, network: Network, device: torch.device) -> None:
        super().__init__(device)
        self.network = network.to(device)

    def field(self, sketch: Sketch, options: Options, progress: Progress) -> FineField:
        prompts = PromptBatch.of([make_prompt(sketch, options.finished, options.smoothing)]).to(self.device)
        views = {axes: self.network.encode(_flipped(prompts, axes)) for axes in VIEWS[: 1 if options.preview else None]}
        coarse, features = self._denoise(views, options, progress)

        progress("Refining", 0.4)
        cells = torch.cat([(coarse > 0.2).nonzero(), to_cells(prompts.ink[:, 0], COARSE).round().long()]).cpu().numpy()
        low, high = (cells.min(axis=0) - 1).clip(0), (cells.max(axis=0) + 2).clip(max=COARSE)
        fields = []
        for axes, view in views.items():
            corner = torch.from_numpy(np.where(np.isin(range(3), axes), COARSE - high, low)[None]).to(self.device)
            fine = self.network.refiner(features[axes], view.marks, corner, tuple((high - low).tolist()))
            fields.append(fine[0].flip(axes))
        field = FineField(_mean(fields).cpu().numpy(), low * COARSE_CELL + FINE_CELL - EXTENT, FINE_CELL)
        return confine(field, sketch) if options.finished else field

    def _denoise(
        self, contexts: dict[tuple[int, ...], Context], options: Options, progress: Progress
    ) -> tuple[Tensor, dict[tuple[int, ...], Tensor]]:
        steps, temperature = VARIATION if options.seed else LIKELIEST
        sigmas = [SIGMA_MAX, *np.geomspace(LAST_SIGMA, SECOND_SIGMA, options.steps or steps)[-2::-1].tolist()]
        varying = min(range(1, len(sigmas)), key=lambda step: abs(np.log(sigmas[step] / VARYING_SIGMA)), default=None)
        features = {}

        def denoise(noisy: Tensor, step: int) -> Tensor:
            progress("Shaping", 0.1 + 0.3 * step / len(sigmas))
            level, estimates = noisy.new_full((1,), sigmas[step]), []
            for axes, context in contexts.items():
                estimate, features[axes] = self.network.denoiser(noisy.flip(axes)[None], level, context)
                estimates.append(estimate[0].flip(axes).clamp(0, 2))
            doubt = LAST_DOUBT if step == len(sigmas) - 2 else DOUBT
            clean = (_mean(estimates) - doubt).clamp(min=0) * (2 / (2 - doubt))
            clean = varied(clean, options.seed) if options.seed and step + 1 == varying else clean
            return clean if options.mirror_axis is None else _mean([clean, clean.flip(options.mirror_axis)])

        start = self.noise((COARSE,) * 3, options.seed) * (SIGMA_MAX * temperature)
        return ddim(denoise, start, [*sigmas, 0]), features


def _mean(tensors: list[Tensor]) -> Tensor:
    return sum(tensors[1:], tensors[0]) / len(tensors)


def _flipped(prompts: PromptBatch, axes: tuple[int, ...]) -> PromptBatch:
    sign = prompts.xyz.new_tensor([-1 if axis in axes else 1 for axis in range(3)])
    return replace(prompts, xyz=prompts.xyz * sign, ink=prompts.ink * sign)
