"""The 3D U-Net that estimates the clean coarse field from a noisy one and the drawing."""

from typing import NamedTuple

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from ..layers import Attention, Conv, Lines, ResidualBlock, TransformerBlock, normalise, quiet, sinusoids
from .architecture import Architecture
from .grids import COARSE, fold, unfold
from .prompt import HINTS
from .raster import GUIDE_CHANNELS, INK_CHANNELS, MIRROR_CHANNELS, PLACED_CELLS

# The width of the vector that tells each block the noise level and the hints.
EMBEDDING = 64


class Context(NamedTuple):
    """All that the denoiser knows of the drawing. It is the same at every step."""

    ink: Tensor
    mirrors: Tensor
    guides: Tensor
    views: Tensor
    tokens: Tensor
    valid: Tensor
    placed_tokens: Tensor
    hints: Tensor


class Estimate(NamedTuple):
    """The median of the possible shapes is crisp, and makes the result. DDIM needs their mean for true samples."""

    median: Tensor
    mean: Tensor
    features: Tensor


class Level(nn.Module):
    """The blocks of one resolution, on the way down and on the way up."""

    def __init__(self, width: int, next_width: int, down: int, up: int, attention: int = 0) -> None:
        super().__init__()
        self.down = nn.ModuleList(ResidualBlock(width, EMBEDDING) for _ in range(down))
        self.up = nn.ModuleList(ResidualBlock(width, EMBEDDING) for _ in range(up))
        self.lines_down, self.lines_up = Lines(width), Lines(width)
        self.attend_down = nn.Sequential(*(TransformerBlock(width) for _ in range(attention)))
        self.attend_up = nn.Sequential(*(TransformerBlock(width) for _ in range(attention)))
        self.shrink, self.grow = nn.Linear(8 * width, next_width), nn.Linear(next_width, 8 * width)

    def descend(self, grid: Tensor, embedding: Tensor) -> tuple[Tensor, Tensor]:
        for block in self.down:
            grid = block(grid, embedding)
        grid = self.lines_down(self.attend_down(grid.flatten(1, 3)).view_as(grid))
        return self.shrink(fold(grid)), grid

    def ascend(self, grid: Tensor, skip: Tensor, embedding: Tensor) -> Tensor:
        grid = self.lines_up(skip + unfold(self.grow(grid)))
        grid = self.attend_up(grid.flatten(1, 3)).view_as(grid)
        for block in self.up:
            grid = block(grid, embedding)
        return grid


class Denoiser(nn.Module):
    def __init__(self, sizes: Architecture) -> None:
        super().__init__()
        (outer, middle, inner), depth, features = sizes.widths, sizes.depth, sizes.features
        inputs = INK_CHANNELS + 2
        self.embed = nn.Sequential(nn.Linear(16 + HINTS, EMBEDDING), nn.SiLU(), nn.Linear(EMBEDDING, EMBEDDING))
        self.stem, self.reflect = nn.Linear(8 * inputs, outer), quiet(nn.Linear(8 * MIRROR_CHANNELS, outer))
        self.guide = nn.Linear(8 * GUIDE_CHANNELS, outer, bias=False)
        self.guide_late = nn.Linear(GUIDE_CHANNELS, features, bias=False)
        self.outer = Level(outer, middle, depth, depth + 1)
        self.middle = Level(middle, inner, depth + 1, depth + 1, sizes.attention)
        self.listen, self.place = quiet(nn.Linear(2, middle)), nn.Linear(sizes.token_width, middle)
        self.middle_position = nn.Parameter(0.1 * torch.randn(*(PLACED_CELLS,) * 3, middle))
        self.position = nn.Embedding((COARSE // 8) ** 3, inner)
        self.read = Attention(inner, sizes.token_width)
        self.inner = nn.ModuleList(TransformerBlock(inner) for _ in range(depth + 2))
        self.grow = nn.Linear(outer, 8 * features)
        self.merge, self.mix = Conv(features + inputs, features), Conv(features, features, gain=0.5)
        self.estimate = nn.Linear(features, 2)
        nn.init.normal_(self.position.weight, std=0.2)
        # Ink is sparse. From the usual start, the blocks after it would drown it early in training.
        self.stem.weight.data *= 4

    def forward(self, noisy: Tensor, sigma: Tensor, context: Context) -> Estimate:
        embedding = self.embed(torch.cat([sinusoids(2 * sigma.log(), 16, longest=30), context.hints], -1))
        level = sigma[:, None, None, None]
        grid, inputs = self.begin(noisy, level, context.ink, context.mirrors, context.guides, context.views)
        grid, outer_skip = self.outer.descend(grid, embedding)
        grid = grid + self.place(context.placed_tokens) + self.listen(_block_means(noisy, level))
        grid, middle_skip = self.middle.descend(grid + self.middle_position.to(grid.dtype), embedding)
        cells = grid.flatten(1, 3) + self.position.weight.to(grid.dtype)
        cells = cells + self.read(normalise(cells), context.tokens, context.valid)
        for block in self.inner:
            cells = block(cells)
        grid = self.middle.ascend(cells.view_as(grid), middle_skip, embedding)
        return Estimate(*self.end(self.outer.ascend(grid, outer_skip, embedding), inputs, context.guides))

    def begin(
        self, noisy: Tensor, level: Tensor, ink: Tensor, mirrors: Tensor, guides: Tensor, views: Tensor
    ) -> tuple[Tensor, Tensor]:
        # The second scaling fades with the signal, so that mere noise need not be unlearned.
        scaled = torch.stack([noisy * (level**2 + 1).rsqrt(), noisy * 3 / (level**2 + 3)], -1)
        inputs = torch.cat([ink, scaled.to(ink.dtype)], -1)
        return self.stem(fold(inputs)) + self.reflect(fold(mirrors)) + self.guide(fold(guides)) + views, inputs

    def end(self, grid: Tensor, inputs: Tensor, guides: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        features = self.merge(torch.cat([unfold(self.grow(normalise(grid))) + self.guide_late(guides), inputs], -1))
        features = features + self.mix(F.silu(features))
        median, mean = self.estimate(features).float().unbind(-1)
        return median, mean, features


def _block_means(noisy: Tensor, sigma: Tensor) -> Tensor:
    """Means over 4³ and 12³ cells, each faded by the noise left in it. Large parts show in them early."""
    small = F.avg_pool3d(noisy[:, None], 4)
    large = F.avg_pool3d(small, 3, stride=1, padding=1)
    return torch.stack([mean[:, 0] * 4 / (sigma**2 * left + 1) for mean, left in ((small, 0.04), (large, 0.01))], -1)
