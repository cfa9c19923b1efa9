"""Sampling a shape from the shipped model."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Self

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor

from ...geometry.arrays import Array
from ...geometry.field import FINE_CELL, FineField
from ...geometry.frame import EXTENT
from ...geometry.sketch import Sketch
from ...options import Options
from ..base import Model, Progress
from ..ddim import ddim
from .cuda_graphs import ReplayedDenoiser
from .denoiser import Context
from .grids import COARSE, COARSE_CELL, Marks, to_cells
from .network import SECOND_SIGMA, SIGMA_MAX, Network
from .prompt import MAX_TOKENS, Prompt, PromptBatch, make_prompt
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
# A view is the axes that it flips, counted from the last.
Views = tuple[tuple[int, ...], ...]
VIEWS: Views = ((), (-3, -2))
SEEDS_AT_ONCE = 4


class DefaultModel(Model):
    def __init__(self, network: Network, device: torch.device) -> None:
        super().__init__(device)
        self.network = network.to(device)
        self.denoiser: Callable[[Tensor, Tensor, Context], tuple[Tensor, Tensor]] = self.network.denoiser

    def replaying(self) -> Self:
        """Use CUDA graphs where they can be recorded. That pays only for a generator that is kept."""
        if self.device.type == "cuda" and self.device.index in (None, torch.cuda.current_device()):
            self.denoiser = ReplayedDenoiser(self.network.denoiser)
        return self

    def fields(self, sketch: Sketch, options: Options, seeds: Sequence[int], progress: Progress) -> list[FineField]:
        views = VIEWS[: 1 if options.preview else None]
        prompt = make_prompt(sketch, options.finished, options.smoothing)
        context, marks = self.network.encode(PromptBatch.of([_flipped(prompt, axes) for axes in views]).to(self.device))
        ink = prompt.ink[:, 0]
        inked = to_cells(torch.from_numpy(ink), COARSE).round().long().numpy()
        fields = {}
        for batch in _batches(seeds):
            coarse, features = self._denoise(_repeated(context, len(batch)), views, options, batch, progress)
            progress("Refining", 0.4)
            for seed, solid, seen in zip(batch, (coarse > 0.2).cpu().numpy(), features, strict=True):
                fields[seed] = self._refine(seen, marks, views, np.concatenate([np.argwhere(solid), inked]))
        return [fields[seed] for seed in seeds]

    def _denoise(
        self, context: Context, views: Views, options: Options, seeds: list[int], progress: Progress
    ) -> tuple[Tensor, Tensor]:
        """The coarse field of each seed, and its features in each view."""
        steps, temperature = VARIATION if any(seeds) else LIKELIEST
        sigmas = [SIGMA_MAX, *np.geomspace(LAST_SIGMA, SECOND_SIGMA, options.steps or steps)[-2::-1].tolist()]
        varying = min(range(1, len(sigmas)), key=lambda step: abs(np.log(sigmas[step] / VARYING_SIGMA)), default=None)
        features = torch.empty(0)

        def denoise(noisy: Tensor, step: int) -> Tensor:
            nonlocal features
            progress("Shaping", 0.1 + 0.3 * step / len(sigmas))
            seen = torch.stack([noisy.flip(axes) for axes in views], 1).flatten(0, 1)
            estimates, features = self.denoiser(seen, seen.new_full((len(seen),), sigmas[step]), context)
            mean = _mean_of_views(estimates.clamp(0, 2).unflatten(0, (len(seeds), -1)).unbind(1), views)
            clean = _without_doubt(mean, LAST_DOUBT if step == len(sigmas) - 2 else DOUBT)
            if any(seeds) and step + 1 == varying:
                clean = torch.stack(list(map(varied, clean, seeds)))
            return clean if options.mirror_axis is None else (clean + clean.flip(options.mirror_axis - 3)) / 2

        start = torch.stack([self.noise((COARSE,) * 3, seed) for seed in seeds]) * (SIGMA_MAX * temperature)
        return ddim(denoise, start, [*sigmas, 0]), features.unflatten(0, (len(seeds), -1))

    def _refine(self, features: Tensor, marks: list[Marks], views: Views, cells: Array) -> FineField:
        """The fine field around these coarse cells. Views take turns, as a large box needs much memory."""
        low, high = (cells.min(axis=0) - 1).clip(0), (cells.max(axis=0) + 2).clip(max=COARSE)
        fields = []
        for view, axes in enumerate(views):
            corner = torch.from_numpy(np.where(np.isin(range(-3, 0), axes), COARSE - high, low)[None]).to(self.device)
            own = [layer.only(view) for layer in marks]
            fields.append(self.network.refiner(features[view, None], own, corner, tuple((high - low).tolist()))[0])
        values = _mean_of_views(fields, views).cpu().numpy()
        return FineField(values, low * COARSE_CELL + FINE_CELL - EXTENT, FINE_CELL)


def _without_doubt(estimate: Tensor, doubt: float) -> Tensor:
    return (estimate - doubt).clamp(min=0) * (2 / (2 - doubt))


def _batches(seeds: Sequence[int]) -> list[list[int]]:
    """Seed 0 has its own steps, so it goes alone."""
    others = sorted(set(seeds) - {0})
    return [[0]] * (0 in seeds) + [others[at : at + SEEDS_AT_ONCE] for at in range(0, len(others), SEEDS_AT_ONCE)]


def _repeated(context: Context, times: int) -> Context:
    """Once for each seed, and padded to one length, so that one CUDA graph serves all sketches."""
    spare = -context.valid.shape[1] % MAX_TOKENS
    padded = context._replace(tokens=F.pad(context.tokens, (0, 0, 0, spare)), valid=F.pad(context.valid, (0, spare)))
    return Context(*(torch.cat([part] * times) for part in padded))


def _mean_of_views(grids: Sequence[Tensor], views: Views) -> Tensor:
    first, *others = (grid.flip(axes) if axes else grid for grid, axes in zip(grids, views, strict=True))
    return sum(others, first) / len(views)


def _flipped(prompt: Prompt, axes: tuple[int, ...]) -> Prompt:
    sign = np.where(np.isin(range(-3, 0), axes), -1, 1).astype(np.float32)
    return replace(prompt, tokens=replace(prompt.tokens, xyz=prompt.tokens.xyz * sign), ink=prompt.ink * sign)
