"""The BERT sketch encoder."""

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from ..layers import attend, sinusoids
from ..tokens import Kind, TokenBatch
from .release import INDEX_BASE

# The settings that the released weights were trained with.
BANDS = 10
HEADS = 8
DROPOUT = 0.1


class Residual(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.dense, self.LayerNorm = nn.Linear(width, width), nn.LayerNorm(width, 1e-12)

    def forward(self, update: Tensor, x: Tensor) -> Tensor:
        return self.LayerNorm(x + F.dropout(self.dense(update), DROPOUT, self.training))


class Layer(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        maps = nn.ModuleDict({name: nn.Linear(width, width) for name in ("query", "key", "value")})
        self.attention = nn.ModuleDict({"self": maps, "output": Residual(width)})
        self.intermediate = nn.ModuleDict({"dense": nn.Linear(width, width)})
        self.output = Residual(width)

    def forward(self, x: Tensor, valid: Tensor) -> Tensor:
        query, key, value = (linear(x) for linear in self.attention["self"].children())
        x = self.attention["output"](attend(query, key, value, HEADS, valid, DROPOUT * self.training), x)
        return self.output(F.gelu(self.intermediate["dense"](x)), x)


class BertEncoder(nn.Module):
    def __init__(self, width: int, depth: int, ordered: bool) -> None:
        super().__init__()
        self.width, self.ordered = width, ordered
        self.end_token_index, self.sep_token_index, self.mask_token_index = (
            nn.Parameter(torch.randn(1, width)) for _ in range(3)
        )
        first, second = nn.Linear(6 * BANDS + 3, width), nn.Linear(width, width)
        self.proj = nn.Sequential(first, nn.LayerNorm(width), nn.GELU(), second, nn.LayerNorm(width), nn.GELU())
        linears = {name: nn.Linear(width, width) for name in ("position_linear", "token_type_linear")}
        self.embedding_layer = nn.ModuleDict({**linears, "LayerNorm": nn.LayerNorm(width, 1e-12)})
        self.encoder = nn.ModuleDict({"layer": nn.ModuleList(Layer(width) for _ in range(depth))})

    def embed(self, tokens: TokenBatch) -> Tensor:
        angles = tokens.xyz[..., None, :] * 2 ** torch.arange(BANDS, device=tokens.xyz.device)[:, None]
        x = self.proj(torch.cat([tokens.xyz, torch.cat([angles.sin(), angles.cos()], -1).flatten(-2)], -1))
        learned = {Kind.SEP: self.sep_token_index, Kind.EOS: self.end_token_index, Kind.MASK: self.mask_token_index}
        for kind, vector in learned.items():
            x = torch.where((tokens.kind == kind)[..., None], vector, x)
        for name, index in (("position_linear", tokens.point), ("token_type_linear", tokens.stroke)):
            x = x + self.embedding_layer[name](sinusoids(index * self.ordered, self.width, INDEX_BASE))
        return self.embedding_layer["LayerNorm"](x)

    def forward(self, tokens: TokenBatch) -> Tensor:
        x = F.dropout(self.embed(tokens), DROPOUT, self.training)
        for layer in self.encoder["layer"].children():
            x = layer(x, tokens.kind != Kind.PAD)
        return x
