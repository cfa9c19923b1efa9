"""Building blocks. Grids keep their channels last, which is the fast layout on CPUs and GPUs alike."""

from functools import cache
from typing import cast

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from .convolution import convolve_on_cpu


def sinusoids(values: Tensor, width: int, longest: float = 10_000) -> Tensor:
    """The Transformer's position code, on a new last axis."""
    angles = values[..., None] * _frequencies(width, longest, values.device)
    return torch.stack([angles.sin(), angles.cos()], -1).flatten(-2)


@cache
def _frequencies(width: int, longest: float, device: torch.device) -> Tensor:
    """Kept on the device, as a CUDA graph cannot hold a copy from the host."""
    return (longest ** -(torch.arange(0, width, 2, dtype=torch.float64) / width)).float().to(device)


def normalise(x: Tensor) -> Tensor:
    return F.layer_norm(x, x.shape[-1:])


def mlp(width: int, hidden: int) -> nn.Sequential:
    return nn.Sequential(nn.Linear(width, hidden), nn.SiLU(), nn.Linear(hidden, width))


def quiet(layer: nn.Module) -> nn.Module:
    """Start a side branch near zero, so that it does not drown the main path before it has learnt anything."""
    for weight in layer.parameters():
        weight.data *= 0.02
    return layer


def attend(
    query: Tensor, key: Tensor, value: Tensor, heads: int, mask: Tensor | None = None, dropout: float = 0
) -> Tensor:
    """Attention on (batch, length, width). `mask` is (batch, keys): which keys count, or their logits' bias."""
    query, key, value = (part.unflatten(-1, (heads, -1)).transpose(1, 2) for part in (query, key, value))
    mask = None if mask is None else mask[:, None, None]
    return F.scaled_dot_product_attention(query, key, value, mask, dropout).transpose(1, 2).flatten(2)


class Conv(nn.Conv3d):
    """A 3³ convolution of a channels-last grid."""

    def __init__(self, inputs: int, outputs: int, padding: int = 1, gain: float = 1.0) -> None:
        super().__init__(inputs, outputs, 3, padding=padding)
        weight = torch.randn_like(self.weight) * gain / (27 * inputs) ** 0.5
        self.weight = nn.Parameter(weight.contiguous(memory_format=torch.channels_last_3d))

    def forward(self, grid: Tensor) -> Tensor:
        if grid.is_cpu and torch.is_inference_mode_enabled() and not torch.is_autocast_enabled("cpu"):
            return convolve_on_cpu(grid, self.weight, cast(Tensor, self.bias), int(self.padding[0]))
        return super().forward(grid.permute(0, 4, 1, 2, 3)).permute(0, 2, 3, 4, 1)


class ResidualBlock(nn.Module):
    """Two convolutions, with channels scaled by the noise level and the hints."""

    def __init__(self, width: int, embedding: int) -> None:
        super().__init__()
        self.first, self.second = Conv(width, width), Conv(width, width, gain=0.2)
        self.scale = nn.Linear(embedding, width)

    def forward(self, grid: Tensor, embedding: Tensor) -> Tensor:
        hidden = self.first(F.silu(normalise(grid))) * (1 + self.scale(embedding))[:, None, None, None]
        return grid + self.second(F.silu(hidden))


class Lines(nn.Module):
    """Tells each cell about the whole lines through it, which is how faces get flat and legs reach the floor."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.read = nn.Linear(width, width)
        self.mix = nn.ModuleList(mlp(width, 2 * width) for _ in range(3))
        for last in (cast(nn.Sequential, mix)[-1] for mix in self.mix):
            quiet(last)

    def forward(self, grid: Tensor) -> Tensor:
        seen = F.silu(self.read(normalise(grid)))
        # The axis is put back afterwards: on Apple's GPU, a linear layer can lose its bias on (..., 1, channels).
        x, y, z = (mix(normalise(seen.mean(axis))).unsqueeze(axis) for axis, mix in enumerate(self.mix, 1))
        return grid + (x + y + z)


class Attention(nn.Module):
    def __init__(self, width: int, context_width: int) -> None:
        super().__init__()
        self.heads = width // 32
        self.query, self.output = nn.Linear(width, width), nn.Linear(width, width)
        self.key_value = nn.Linear(context_width, 2 * width)

    def forward(self, x: Tensor, context: Tensor, valid: Tensor | None) -> Tensor:
        key, value = self.key_value(context).chunk(2, -1)
        return self.output(attend(self.query(x), key, value, self.heads, valid))


class TransformerBlock(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.attention = Attention(width, width)
        self.mlp = mlp(width, 3 * width)

    def forward(self, x: Tensor, valid: Tensor | None = None) -> Tensor:
        normal = normalise(x)
        x = x + self.attention(normal, normal, valid)
        return x + self.mlp(normalise(x))
