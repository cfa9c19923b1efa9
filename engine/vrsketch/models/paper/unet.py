"""SDFusion's U-Net, which predicts the noise in a latent. Grids are (batch, channels, x, y, z)."""

from __future__ import annotations

from dataclasses import dataclass, field

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from ..layers import attend, sinusoids
from .release import LATENT, UNET_STRIDE

# The sizes that the released weights have.
HEADS = 8
GROUPS = 32


@dataclass(frozen=True)
class Context:
    """The encoded sketch. `bias` is added to its rows' logits, and `keys` keeps each layer's keys and values."""

    rows: Tensor
    bias: Tensor | None = None
    keys: dict[nn.Module, tuple[Tensor, Tensor]] = field(default_factory=dict)


def conv(inputs: int, outputs: int) -> nn.Conv3d:
    return nn.Conv3d(inputs, outputs, 3, padding=1)


class Residual(nn.Module):
    def __init__(self, inputs: int, outputs: int, time_width: int) -> None:
        super().__init__()
        self.in_layers = nn.Sequential(nn.GroupNorm(GROUPS, inputs), nn.SiLU(), conv(inputs, outputs))
        self.emb_layers = nn.Sequential(nn.SiLU(), nn.Linear(time_width, outputs))
        self.out_layers = nn.Sequential(nn.GroupNorm(GROUPS, outputs), nn.SiLU(), nn.Identity(), conv(outputs, outputs))
        self.skip_connection = nn.Identity() if inputs == outputs else nn.Conv3d(inputs, outputs, 1)

    def forward(self, x: Tensor, time: Tensor) -> Tensor:
        hidden = self.in_layers(x) + self.emb_layers(time)[..., None, None, None]
        return self.skip_connection(x) + self.out_layers(hidden)


class Attention(nn.Module):
    def __init__(self, width: int, context_width: int) -> None:
        super().__init__()
        self.to_q, self.to_k, self.to_v = (nn.Linear(n, width, False) for n in (width, context_width, context_width))
        self.to_out = nn.Sequential(nn.Linear(width, width))

    def forward(self, x: Tensor, context: Context) -> Tensor:
        if self not in context.keys:
            context.keys[self] = self.to_k(context.rows), self.to_v(context.rows)
        return self.to_out(attend(self.to_q(x), *context.keys[self], HEADS, context.bias))


class Gate(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.proj = nn.Linear(width, 8 * width)

    def forward(self, x: Tensor) -> Tensor:
        value, gate = self.proj(x).chunk(2, -1)
        return value * F.gelu(gate)


class TransformerBlock(nn.Module):
    def __init__(self, width: int, context_width: int) -> None:
        super().__init__()
        self.attn1, self.attn2 = Attention(width, width), Attention(width, context_width)
        self.ff = nn.Sequential()
        self.ff.add_module("net", nn.Sequential(Gate(width), nn.Identity(), nn.Linear(4 * width, width)))
        self.norm1, self.norm2, self.norm3 = (nn.LayerNorm(width) for _ in range(3))

    def forward(self, x: Tensor, context: Context) -> Tensor:
        normal = self.norm1(x)
        x = x + self.attn1(normal, Context(normal))
        x = x + self.attn2(self.norm2(x), context)
        return x + self.ff(self.norm3(x))


class Transformer(nn.Module):
    def __init__(self, width: int, context_width: int) -> None:
        super().__init__()
        self.norm = nn.GroupNorm(GROUPS, width, 1e-6)
        self.proj_in, self.proj_out = nn.Conv3d(width, width, 1), nn.Conv3d(width, width, 1)
        self.transformer_blocks = nn.ModuleList([TransformerBlock(width, context_width)])

    def forward(self, x: Tensor, context: Context) -> Tensor:
        voxels = self.proj_in(self.norm(x)).movedim(1, -1)
        return x + self.proj_out(
            self.transformer_blocks[0](voxels.flatten(1, 3), context).view_as(voxels).movedim(-1, 1)
        )


class Downsample(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.op = nn.Conv3d(width, width, 3, UNET_STRIDE, 1)

    def forward(self, x: Tensor) -> Tensor:
        return self.op(x)


class Upsample(nn.Module):
    def __init__(self, width: int, factors: tuple[int, ...]) -> None:
        super().__init__()
        self.conv, self.factors = conv(width, width), factors

    def forward(self, x: Tensor) -> Tensor:
        return self.conv(F.interpolate(x, scale_factor=self.factors).to(x.dtype))


class Block(nn.ModuleList):
    def forward(self, x: Tensor, time: Tensor, context: Context) -> Tensor:
        for part in self:
            x = (
                part(x, time)
                if isinstance(part, Residual)
                else part(x, context)
                if isinstance(part, Transformer)
                else part(x)
            )
        return x


class UNet(nn.Module):
    def __init__(self, width: int, context_width: int) -> None:
        super().__init__()
        self.width, time_width = width, 4 * width
        self.time_embed = nn.Sequential(nn.Linear(width, time_width), nn.SiLU(), nn.Linear(time_width, time_width))

        def block(inputs: int, outputs: int) -> Block:
            attention = [Transformer(outputs, context_width)] if outputs > width else []
            return Block([Residual(inputs, outputs, time_width), *attention])

        self.input_blocks, self.output_blocks = nn.ModuleList([Block([conv(LATENT[0], width)])]), nn.ModuleList()
        skips = [width]
        for level in (1, 2, 3):
            for _ in range(2):
                self.input_blocks.append(block(skips[-1], level * width))
                skips.append(level * width)
            if level < 3:
                self.input_blocks.append(Block([Downsample(level * width)]))
                skips.append(level * width)
        current = skips[-1]
        self.middle_block = block(current, current).append(Residual(current, current, time_width))
        for level in (3, 2, 1):
            for _ in range(3):
                up = block(current + skips.pop(), current := level * width)
                self.output_blocks.append(up)
            if level > 1:
                up.append(Upsample(current, UNET_STRIDE))
        self.out = nn.Sequential(nn.GroupNorm(GROUPS, width), nn.SiLU(), conv(width, LATENT[0]))

    def forward(self, x: Tensor, timestep: Tensor, context: Context) -> Tensor:
        sines, cosines = sinusoids(timestep, self.width).unflatten(-1, (-1, 2)).unbind(-1)
        time, skips = self.time_embed(torch.cat([cosines, sines], -1)), []
        for block in self.input_blocks:
            skips.append(x := block(x, time, context))
        x = self.middle_block(x, time, context)
        for block in self.output_blocks:
            x = block(torch.cat([x, skips.pop()], 1), time, context)
        return self.out(x).float()
