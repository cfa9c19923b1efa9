"""The three networks as one module, and the settings that size them."""

from dataclasses import dataclass

import torch
from torch import nn

from ..tokens import Kind
from .denoiser import PLACED_CELLS, Context, Denoiser
from .encoder import SketchEncoder
from .grids import coarse_ink, splat, to_cells
from .prompt import PromptBatch
from .refiner import Refiner

# The noise levels that the denoiser knows. Below the lowest, the sketch has nothing left to decide.
SIGMA_MAX = 80.0
SIGMA_MIN = 0.8


@dataclass(frozen=True)
class Architecture:
    token_width: int = 64
    token_depth: int = 2
    widths: tuple[int, ...] = (48, 96, 192)
    depth: int = 1
    features: int = 16
    refiner_width: int = 32
    ordered: bool = True


class Network(nn.Module):
    """The coarse field is 1 - distance / COARSE_BAND: zero in empty space, 1 on the surface, 2 deep inside."""

    def __init__(self, architecture: Architecture) -> None:
        super().__init__()
        self.architecture = sizes = architecture
        self.encoder = SketchEncoder(sizes.token_width, sizes.token_depth, sizes.ordered)
        self.denoiser = Denoiser(sizes.widths, sizes.depth, sizes.token_width, sizes.features)
        self.refiner = Refiner(sizes.features, sizes.refiner_width)

    def encode(self, prompts: PromptBatch) -> Context:
        """Encode the tokens, and also put them where they are in space: attention alone learns that very slowly."""
        tokens = self.encoder(prompts)
        is_point = prompts.kind == Kind.POINT
        values = torch.nn.functional.pad(tokens[is_point].float(), (0, 1), value=1.0)
        at = to_cells(prompts.xyz[is_point], PLACED_CELLS)
        sums = splat(at, values, is_point.nonzero()[:, 0], len(tokens), (PLACED_CELLS,) * 3)
        placed = sums[..., :-1] / (sums[..., -1:] + 1)
        return Context(coarse_ink(prompts).to(tokens.dtype), tokens, prompts.kind != Kind.PAD, placed, prompts.hints)
