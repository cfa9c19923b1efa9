"""The encoder, the denoiser and the refiner as one module."""

from __future__ import annotations

import torch
from torch import nn

from ..tokens import Kind
from .architecture import Architecture
from .denoiser import Context, Denoiser
from .encoder import SketchEncoder
from .flat_reader import FlatReader
from .prompt import PromptBatch
from .raster import DENSITY_CHANNELS, PLACED_CELLS, Raster
from .refiner import Refiner


class Network(nn.Module):
    """The coarse field is 1 - distance / COARSE_BAND: zero in empty space, 1 on the surface, 2 deep inside."""

    def __init__(self, architecture: Architecture) -> None:
        super().__init__()
        self.architecture = sizes = architecture
        self.encoder = SketchEncoder(sizes.token_width, sizes.token_depth, sizes.sketch_as == "sequence")
        self.flat_reader = FlatReader(sizes.widths[0])
        self.denoiser = Denoiser(sizes)
        self.refiner = Refiner(sizes.features, sizes.refiner_width)
        self.draft: Network | None = Network(sizes.draft) if sizes.draft else None

    def encode(self, prompts: PromptBatch, raster: Raster) -> Context:
        """Encoded tokens are also put where they are in space: attention alone learns that very slowly."""
        ink, valid = raster.ink, prompts.kind != Kind.PAD
        if self.architecture.sketch_as == "points":
            # Attention needs one token, even where there are no strokes.
            valid = (prompts.kind == Kind.POINT) | (valid.cumsum(1) == 1)
            ink = torch.cat([ink[..., :DENSITY_CHANNELS], 0 * ink[..., DENSITY_CHANNELS:]], -1)
        tokens = self.encoder(prompts, valid)
        placed = (raster.placing @ tokens).unflatten(1, (PLACED_CELLS,) * 3)
        views = self.flat_reader(raster.flats, prompts.hints[:, -3:])
        ink, mirrors, guides = (grid.to(views.dtype) for grid in (ink, raster.mirrors, raster.guides))
        return Context(ink, mirrors, guides, views, tokens, valid, placed, prompts.hints)
