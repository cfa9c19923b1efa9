"""The 3D U-Net that estimates the clean coarse field from a noisy one and the sketch."""

from collections.abc import Sequence
from typing import NamedTuple

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from ..layers import Attention, Conv, Lines, ResidualBlock, TransformerBlock, normalise, quiet, sinusoids
from .grids import COARSE, INK_CHANNELS, fold, unfold
from .mirrors import MIRROR_CHANNELS
from .prompt import HINTS

EMBEDDING = 64
PLACED_CELLS = COARSE // 4


class Context(NamedTuple):
    """All that the denoiser knows of the sketch. It is the same at every step."""

    ink: Tensor
    tokens: Tensor
    valid: Tensor
    placed_tokens: Tensor
    hints: Tensor
    # It has no channels in a network that is not far-sighted.
    mirrors: Tensor


class Level(nn.Module):
    """The blocks of one resolution, on the way down and on the way up."""

    def __init__(self, width: int, next_width: int, down: int, up: int, far_sighted: bool) -> None:
        super().__init__()
        self.down = nn.ModuleList(ResidualBlock(width, EMBEDDING) for _ in range(down))
        self.up = nn.ModuleList(ResidualBlock(width, EMBEDDING) for _ in range(up))
        self.lines_down, self.lines_up = (Lines(width) if far_sighted else nn.Identity() for _ in range(2))
        self.shrink, self.grow = nn.Linear(8 * width, next_width), nn.Linear(next_width, 8 * width)

    def descend(self, grid: Tensor, embedding: Tensor) -> tuple[Tensor, Tensor]:
        for block in self.down:
            grid = block(grid, embedding)
        grid = self.lines_down(grid)
        return self.shrink(fold(grid)), grid

    def ascend(self, grid: Tensor, skip: Tensor, embedding: Tensor) -> Tensor:
        grid = self.lines_up(skip + unfold(self.grow(grid)))
        for block in self.up:
            grid = block(grid, embedding)
        return grid


class Denoiser(nn.Module):
    def __init__(self, widths: Sequence[int], depth: int, token_width: int, features: int, far_sighted: bool) -> None:
        super().__init__()
        outer, middle, inner = widths
        inputs = INK_CHANNELS + 2
        self.embed = nn.Sequential(nn.Linear(16 + HINTS, EMBEDDING), nn.SiLU(), nn.Linear(EMBEDDING, EMBEDDING))
        self.stem = nn.Linear(8 * inputs, outer)
        self.outer = Level(outer, middle, depth, depth + 1, far_sighted)
        self.middle = Level(middle, inner, depth + 1, depth + 1, far_sighted)
        if far_sighted:
            self.reflect, self.listen = quiet(nn.Linear(8 * MIRROR_CHANNELS, outer)), quiet(nn.Linear(2, middle))
        self.place = nn.Linear(token_width, middle)
        self.position = nn.Embedding((COARSE // 8) ** 3, inner)
        self.read = Attention(inner, token_width)
        self.inner = nn.ModuleList(TransformerBlock(inner) for _ in range(depth + 2))
        self.grow = nn.Linear(outer, 8 * features)
        self.merge, self.mix = Conv(features + inputs, features), Conv(features, features, gain=0.5)
        self.estimate = nn.Linear(features, 1)
        nn.init.normal_(self.position.weight, std=0.2)

    def forward(self, noisy: Tensor, sigma: Tensor, context: Context) -> tuple[Tensor, Tensor]:
        """Return the clean estimate, shaped like `noisy`, and features of it for the refiner."""
        embedding = self.embed(torch.cat([sinusoids(2 * sigma.log(), 16, longest=30), context.hints], -1))
        level = sigma[:, None, None, None]
        # The second scaling fades with the signal, so that mere noise need not be unlearned.
        scaled = torch.stack([noisy * (level**2 + 1).rsqrt(), noisy * 3 / (level**2 + 3)], -1)
        inputs = torch.cat([context.ink, scaled.to(context.ink.dtype)], -1)

        grid, placed = self.stem(fold(inputs)), self.place(context.placed_tokens)
        if context.mirrors.numel():
            grid, placed = grid + self.reflect(context.mirrors), placed + self.listen(_block_means(noisy, level))
        grid, outer_skip = self.outer.descend(grid, embedding)
        grid, middle_skip = self.middle.descend(grid + placed, embedding)
        cells = grid.flatten(1, 3) + self.position.weight.to(grid.dtype)
        cells = cells + self.read(normalise(cells), context.tokens, context.valid)
        for block in self.inner:
            cells = block(cells)
        grid = self.middle.ascend(cells.view_as(grid), middle_skip, embedding)
        grid = self.outer.ascend(grid, outer_skip, embedding)

        features = self.merge(torch.cat([unfold(self.grow(normalise(grid))), inputs], -1))
        features = features + self.mix(F.silu(features))
        return self.estimate(features)[..., 0].float(), features


def _block_means(noisy: Tensor, sigma: Tensor) -> Tensor:
    """Means over 4³ and 12³ cells, each faded by the noise left in it. Large parts show in them early."""
    small = F.avg_pool3d(noisy[:, None], 4)
    large = F.avg_pool3d(small, 3, stride=1, padding=1)
    return torch.stack([mean[:, 0] * 4 / (sigma**2 / side**3 + 1) for mean, side in ((small, 4), (large, 12))], -1)
