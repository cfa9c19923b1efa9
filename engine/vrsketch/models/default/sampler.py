"""Sampling a shape from the shipped model."""

from collections.abc import Callable, Sequence
from typing import Self

import numpy as np
import torch
import torch.nn.functional as F
from scipy import ndimage
from torch import Tensor

from ...geometry.arrays import Array, bounds
from ...geometry.drawing import Drawing
from ...geometry.field import FINE_CELL, FineField
from ...geometry.frame import EXTENT, Frame
from ...options import Options
from ..base import Model, Progress
from ..ddim import ddim
from .boxes import tight_boxes
from .cuda_graphs import ReplayedDenoiser
from .denoiser import Context, Denoiser, Estimate
from .grids import COARSE, COARSE_CELL, COARSE_POINTS, to_cells
from .network import Network
from .noise import NO_SIGNAL, draw_noise
from .nudge import nudged
from .prompt import MAX_TOKENS, Prompt, PromptBatch, make_prompt
from .raster import Raster, rasterise
from .refiner import RATIO, cut_cells, cut_ink
from .scouting import SCOUTING_REACH, grown_box

# Passes of the denoiser for seed 0, the most likely shape.
LIKELIEST_STEPS = 2
# Passes for any other seed. The first, which has no noise to look at, is shared by all seeds.
VARIATION_STEPS = 6
# The noise level at which a variation starts from the mean of all shapes. Little is decided above it.
FIRST_SIGMA = 12.0
# The passes and that level for a network that does not imagine, whose first estimate is swelled or slimmed instead.
NUDGED_STEPS = 3
NUDGED_SIGMA = 2.4
# The noise level of the last pass.
LAST_SIGMA = 1.2
# The part of an estimate that is taken for doubt and dropped, lest the next pass grow it into webs.
DOUBT = 0.42
# The same for views. They do not say just where a leg is, so its estimate is fainter.
VIEWS_DOUBT = 0.22
# Weights that know only 3D sketches have learnt unfinished ones at this half size.
WIRES_ONLY_REACH = 0.75
# The coarse field is at least this in a cell that the surface passes through.
NEAR_SURFACE = 0.6
# The coarse field is at least this wherever the refiner may find a faint part.
FAINTEST = 0.4
# The coarse field is this on the surface.
SURE = 1.0
SEEDS_AT_ONCE = 4
# Pieces of ink that are no work for a GPU, and that hold most sketches.
LEAST_PIECES = 8192

Denoise = Callable[[Tensor, Tensor, Context], Estimate]


class DefaultModel(Model):
    network: Network

    def __init__(self, network: Network, device: torch.device) -> None:
        super().__init__(device)
        self.network = network.to(device)
        self.reads_views = self.reads_known = not network.architecture.wires_only
        self.imagines = network.architecture.imagines
        # A GPU prepares kernels for each size of tensor, which is more work than padding. Apple's also keeps them all.
        self.pads = device.type != "cpu"
        self.replays: dict[Denoiser, Denoise] = {}

    def replaying(self) -> Self:
        """Use CUDA graphs where they can be recorded. That pays only for a model that is kept."""
        if self.device.type == "cuda" and self.device.index in (None, torch.cuda.current_device()):
            self.replays = {part: ReplayedDenoiser(part) for part in self.network.modules() if type(part) is Denoiser}
        return self

    def room_for(self, unfinished: Drawing, options: Options) -> Frame:
        if self.network.architecture.wires_only:
            return Frame(np.zeros(3), 1 / WIRES_ONLY_REACH)
        small = unfinished.changed(lambda sketch: sketch.moved(sketch.points * SCOUTING_REACH))
        network, prompt = self._network(options), make_prompt(small, False, options.smoothing, scouting=True)
        estimate = self._first_pass(network, self._read(network, prompt)[1])
        is_near = (estimate.median > NEAR_SURFACE).flatten().cpu().numpy()
        box = grown_box(unfinished.box(), COARSE_POINTS[is_near] / SCOUTING_REACH)
        if options.mirror_axis is not None:
            box[:, options.mirror_axis] = np.abs(box[:, options.mirror_axis]).max() * np.array([-1, 1])
        return Frame.around(box)

    def fields(self, drawing: Drawing, options: Options, seeds: Sequence[int], progress: Progress) -> list[FineField]:
        network, prompt = self._network(options), make_prompt(drawing, options.finished, options.smoothing)
        progress("Shaping", 0.1)
        raster, context = self._read(network, prompt)
        first, fields = self._first_pass(network, context), {}
        inked = np.zeros((COARSE,) * 3, dtype=bool)
        inked[*to_cells(torch.from_numpy(prompt.ink[:, 0]), COARSE).round().long().clamp(0, COARSE - 1).T.numpy()] = (
            True
        )
        for batch in _batches(seeds):
            last = self._later_passes(network, context, first, options, batch, progress)
            progress("Refining", 0.5)
            for seed, coarse, features in zip(batch, last.median.cpu().numpy(), last.features, strict=True):
                # Cells that the surface may pass through, and a margin around those that it surely does.
                shape = (coarse > FAINTEST) | ndimage.maximum_filter((coarse > SURE) | inked, 3)
                shape[(COARSE // 2,) * 3] |= not shape.any()
                fields[seed] = self._refine(network, features, raster, shape, options.mirror_axis)
        return [fields[seed] for seed in seeds]

    def _network(self, options: Options) -> Network:
        return (options.preview and self.network.draft) or self.network

    def _read(self, network: Network, prompt: Prompt) -> tuple[Raster, Context]:
        """Tokens are padded to one length, so that one CUDA graph or one set of Metal kernels serves all sketches."""
        pieces = max(LEAST_PIECES, 2 ** len(prompt.ink).bit_length()) if self.pads else None
        prompts = PromptBatch.of([prompt], pieces).to(self.device)
        raster = rasterise(prompts)
        context = network.encode(prompts, raster)
        spare = MAX_TOKENS - context.valid.shape[1]
        tokens, valid = F.pad(context.tokens, (0, 0, 0, spare)), F.pad(context.valid, (0, spare))
        return raster, context._replace(tokens=tokens, valid=valid)

    def _pass(self, network: Network, context: Context, noisy: Tensor, sigma: float) -> Estimate:
        denoise = self.replays.get(network.denoiser, network.denoiser)
        repeated = Context(*(part.expand(len(noisy), *part.shape[1:]) for part in context))
        return denoise(noisy, noisy.new_full((len(noisy),), sigma), repeated)

    def _first_pass(self, network: Network, context: Context) -> Estimate:
        return self._pass(network, context, torch.zeros(1, COARSE, COARSE, COARSE, device=self.device), NO_SIGNAL)

    def _later_passes(
        self,
        network: Network,
        context: Context,
        first: Estimate,
        options: Options,
        seeds: list[int],
        progress: Progress,
    ) -> Estimate:
        """DDIM from the first estimate. A true sample follows the mean; all else the median, without noise."""
        is_sampled = any(seeds) and self.imagines
        steps = options.steps or (VARIATION_STEPS if is_sampled else NUDGED_STEPS if any(seeds) else LIKELIEST_STEPS)
        sigmas = np.geomspace(LAST_SIGMA, FIRST_SIGMA if is_sampled else NUDGED_SIGMA, steps - 1)[::-1].tolist()
        doubt = VIEWS_DOUBT if context.hints[0, -3:].any() else DOUBT
        last = Estimate(*(part.expand(len(seeds), *part.shape[1:]) for part in first))

        def clean() -> Tensor:
            field = last.mean.clamp(0, 2) if is_sampled else (last.median - doubt).clamp(0, 2 - doubt) * 2 / (2 - doubt)
            return field if options.mirror_axis is None else (field + field.flip(options.mirror_axis + 1)) / 2

        def denoise(noisy: Tensor, step: int) -> Tensor:
            nonlocal last
            progress("Shaping", 0.1 + 0.4 * (step + 1) / steps)
            last = self._pass(network, context, noisy, sigmas[step])
            return clean()

        if not sigmas:
            return last
        start = clean()
        if is_sampled:
            # Drawn on the CPU, so that a seed means the same on every device.
            noises = [draw_noise(1, torch.device("cpu"), torch.Generator().manual_seed(seed)) for seed in seeds]
            start = start + torch.cat(noises).to(self.device) * sigmas[0]
        elif any(seeds):
            start = torch.stack(list(map(nudged, start, seeds)))
        ddim(denoise, start, [*sigmas, 0])
        return last

    def _refine(self, network: Network, features: Tensor, raster: Raster, shape: Array, axis: int | None) -> FineField:
        """The fine field around a mask of coarse cells, in a box that is centred along the axis of symmetry."""
        cells = np.argwhere(shape if axis is None else shape | np.flip(shape, axis))
        low, last = bounds(cells)

        def cut(corner: Array, size: Array) -> list[Tensor]:
            box = torch.from_numpy(corner[None]).to(self.device), tuple(size.tolist())
            return [cut_cells(features[None], *box), *cut_ink(raster, *box)]

        if self.pads:
            whole = network.refiner(*cut(np.zeros_like(low), np.full(3, COARSE)))[0].cpu().numpy()
            values = whole[*map(slice, RATIO * low, RATIO * (last + 1) - 1)].copy()
        else:
            values = network.refiner.in_boxes(tight_boxes(cells - low), *cut(low, last + 1 - low))[0].numpy()
        return FineField(values, low * COARSE_CELL + FINE_CELL - EXTENT, FINE_CELL)


def _batches(seeds: Sequence[int]) -> list[list[int]]:
    """Seed 0 has its own steps, so it goes alone."""
    others = sorted(set(seeds) - {0})
    return [[0]] * (0 in seeds) + [others[at : at + SEEDS_AT_ONCE] for at in range(0, len(others), SEEDS_AT_ONCE)]
