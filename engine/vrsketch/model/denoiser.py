"""The 3D U-Net that estimates the clean coarse field from a noisy one and the sketch."""

from collections.abc import Sequence
from dataclasses import dataclass

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from .grids import COARSE, INK_CHANNELS, fold, unfold
from .layers import Attention, Conv, ResidualBlock, TransformerBlock, normalise, sinusoids
from .prompt import HINTS

EMBEDDING = 64
PLACED_CELLS = COARSE // 4


@dataclass(frozen=True)
class Context:
    """All that the denoiser knows of the sketch. It is the same at every step."""

    ink: Tensor
    tokens: Tensor
    valid: Tensor
    placed_tokens: Tensor
    hints: Tensor


class Level(nn.Module):
    """The blocks of one resolution, on the way down and on the way up."""

    def __init__(self, width: int, next_width: int, down: int, up: int) -> None:
        super().__init__()
        self.down = nn.ModuleList(ResidualBlock(width, EMBEDDING) for _ in range(down))
        self.up = nn.ModuleList(ResidualBlock(width, EMBEDDING) for _ in range(up))
        self.shrink, self.grow = nn.Linear(8 * width, next_width), nn.Linear(next_width, 8 * width)

    def descend(self, grid: Tensor, embedding: Tensor) -> tuple[Tensor, Tensor]:
        for block in self.down:
            grid = block(grid, embedding)
        return self.shrink(fold(grid)), grid

    def ascend(self, grid: Tensor, skip: Tensor, embedding: Tensor) -> Tensor:
        grid = skip + unfold(self.grow(grid))
        for block in self.up:
            grid = block(grid, embedding)
        return grid


class Denoiser(nn.Module):
    def __init__(self, widths: Sequence[int], depth: int, token_width: int, features: int) -> None:
        super().__init__()
        outer, middle, inner = widths
        inputs = INK_CHANNELS + 2
        self.embed = nn.Sequential(nn.Linear(16 + HINTS, EMBEDDING), nn.SiLU(), nn.Linear(EMBEDDING, EMBEDDING))
        self.stem = nn.Linear(8 * inputs, outer)
        self.outer, self.middle = Level(outer, middle, depth, depth + 1), Level(middle, inner, depth + 1, depth + 1)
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

        grid, outer_skip = self.outer.descend(self.stem(fold(inputs)), embedding)
        grid, middle_skip = self.middle.descend(grid + self.place(context.placed_tokens), embedding)
        cells = grid.flatten(1, 3) + self.position.weight.to(grid.dtype)
        cells = cells + self.read(normalise(cells), context.tokens, context.valid)
        for block in self.inner:
            cells = block(cells)
        grid = self.middle.ascend(cells.view_as(grid), middle_skip, embedding)
        grid = self.outer.ascend(grid, outer_skip, embedding)

        features = self.merge(torch.cat([unfold(self.grow(normalise(grid))), inputs], -1))
        features = features + self.mix(F.silu(features))
        return self.estimate(features)[..., 0].float(), features
