"""The order-aware sketch encoder of "Order Matters", section 4.1, at a width that suits a laptop."""

import torch
from torch import Tensor, nn

from ..layers import TransformerBlock, normalise, sinusoids
from ..tokens import Kind
from .prompt import PromptBatch

BANDS = 6


class SketchEncoder(nn.Module):
    def __init__(self, width: int, depth: int, ordered: bool) -> None:
        super().__init__()
        self.width, self.ordered = width, ordered
        self.spatial = nn.Sequential(nn.Linear(6 * BANDS + 3, width), nn.SiLU(), nn.Linear(width, width))
        self.special = nn.Embedding(len(Kind), width)
        self.stroke, self.point = nn.Linear(width, width), nn.Linear(width, width)
        self.blocks = nn.ModuleList(TransformerBlock(width) for _ in range(depth))

    def forward(self, prompts: PromptBatch, valid: Tensor) -> Tensor:
        """One vector a token: (batch, length, width)."""
        frequencies = torch.pi / 2 * 2 ** torch.arange(BANDS, device=prompts.xyz.device)
        angles = (prompts.xyz[..., None] * frequencies).flatten(-2)
        spatial = self.spatial(torch.cat([prompts.xyz, angles.sin(), angles.cos()], -1))
        x = torch.where((prompts.kind == Kind.POINT)[..., None], spatial, self.special(prompts.kind).to(spatial.dtype))
        stroke, point = (sinusoids(index * self.ordered, self.width) for index in (prompts.stroke, prompts.point))
        x = x + self.stroke(stroke) + self.point(point)
        for block in self.blocks:
            x = block(x, valid)
        return normalise(x)
