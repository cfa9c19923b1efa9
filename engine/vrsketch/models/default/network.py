"""The three networks as one module, and the settings that size them."""

from collections.abc import Sequence
from dataclasses import dataclass

import torch
from torch import nn

from ..tokens import Kind
from .denoiser import PLACED_CELLS, Context, Denoiser
from .encoder import SketchEncoder
from .grids import DENSITY_CHANNELS, Marks, coarse_ink, fold, splat, to_cells
from .mirrors import mirror_images
from .prompt import PromptBatch
from .refiner import Refiner

# The noise levels that the denoiser knows: noise alone, and a range. Below that, the sketch has nothing left to decide.
SIGMA_MAX, SECOND_SIGMA, SIGMA_MIN = 80.0, 10.0, 0.8


@dataclass(frozen=True)
class Architecture:
    token_width: int = 64
    token_depth: int = 2
    widths: Sequence[int] = (48, 96, 192)
    depth: int = 1
    features: int = 16
    refiner_width: int = 32
    # For ablations: "unordered" hides stroke and point indices, and "points" also hides strokes and directions.
    sketch_as: str = "sequence"
    # Adds mirror images of the ink, and layers that see across the grid. Files without this setting have neither.
    far_sighted: bool = False


class Network(nn.Module):
    """The coarse field is 1 - distance / COARSE_BAND: zero in empty space, 1 on the surface, 2 deep inside."""

    def __init__(self, architecture: Architecture) -> None:
        super().__init__()
        self.architecture = sizes = architecture
        self.encoder = SketchEncoder(sizes.token_width, sizes.token_depth, sizes.sketch_as == "sequence")
        self.denoiser = Denoiser(sizes.widths, sizes.depth, sizes.token_width, sizes.features, sizes.far_sighted)
        self.refiner = Refiner(sizes.features, sizes.refiner_width, sizes.far_sighted)

    def encode(self, prompts: PromptBatch) -> tuple[Context, list[Marks]]:
        """The sketch for the denoiser, and for the refiner.

        Encoded tokens are also put where they are in space: attention alone learns that very slowly.
        """
        is_point, ink = prompts.kind == Kind.POINT, coarse_ink(prompts)
        valid = prompts.kind != Kind.PAD
        if self.architecture.sketch_as == "points":
            valid = is_point
            ink[..., DENSITY_CHANNELS:] = 0
        tokens = self.encoder(prompts, valid)
        values = torch.nn.functional.pad(tokens[is_point].float(), (0, 1), value=1.0)
        at = to_cells(prompts.xyz[is_point], PLACED_CELLS)
        sums = splat(at, values, is_point.nonzero()[:, 0], len(tokens), (PLACED_CELLS,) * 3)
        placed, marks, mirrors = sums[..., :-1] / (sums[..., -1:] + 1), [Marks.of(prompts)], ink[..., :0]
        if self.architecture.far_sighted:
            channels, images = mirror_images(marks[0], len(tokens))
            marks, mirrors = [*marks, images], fold(channels.to(tokens.dtype))
        return Context(ink.to(tokens.dtype), tokens, valid, placed, prompts.hints, mirrors), marks
