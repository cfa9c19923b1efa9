"""SDFusion's VQ-VAE, between a 64³ distance field and a 16³ latent."""

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from ..layers import attend
from .release import LATENT
from .unet import GROUPS, Upsample, conv


def norm(width: int) -> nn.GroupNorm:
    return nn.GroupNorm(min(GROUPS, width), width, 1e-6)


def chain(**parts: nn.Module) -> nn.Sequential:
    sequence = nn.Sequential()
    for name, part in parts.items():
        sequence.add_module(name, part)
    return sequence


class Block(nn.Module):
    def __init__(self, inputs: int, outputs: int) -> None:
        super().__init__()
        self.norm1, self.conv1 = norm(inputs), conv(inputs, outputs)
        self.norm2, self.conv2 = norm(outputs), conv(outputs, outputs)
        self.nin_shortcut = nn.Identity() if inputs == outputs else nn.Conv3d(inputs, outputs, 1)

    def forward(self, x: Tensor) -> Tensor:
        return self.nin_shortcut(x) + self.conv2(F.silu(self.norm2(self.conv1(F.silu(self.norm1(x))))))


class Attention(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.norm = norm(width)
        self.q, self.k, self.v, self.proj_out = (nn.Conv3d(width, width, 1) for _ in range(4))

    def forward(self, x: Tensor) -> Tensor:
        normal = self.norm(x)
        query, key, value = (part(normal).flatten(2).mT.contiguous() for part in (self.q, self.k, self.v))
        return x + self.proj_out(attend(query, key, value, 1).mT.unflatten(2, x.shape[2:]))


def middle(width: int) -> nn.Module:
    return chain(block_1=Block(width, width), attn_1=Attention(width), block_2=Block(width, width))


def level(inputs: int, outputs: int, **resampling: nn.Module) -> nn.Module:
    return chain(block=nn.Sequential(Block(inputs, outputs)), **resampling)


def downsample(width: int) -> nn.Module:
    return chain(pad=nn.ConstantPad3d((0, 1, 0, 1, 0, 1), 0), conv=nn.Conv3d(width, width, 3, 2))


class VQVAE(nn.Module):
    def __init__(self, width: int, codes: int) -> None:
        super().__init__()
        small, medium, large, channels = width, 2 * width, 4 * width, LATENT[0]
        down = [level(small, small, downsample=downsample(small)), level(small, medium, downsample=downsample(medium))]
        self.encoder = chain(
            conv_in=conv(1, small),
            down=nn.Sequential(*down, level(medium, large)),
            mid=middle(large),
            norm_out=norm(large),
            activation=nn.GELU(),
            conv_out=conv(large, channels),
        )
        # The checkpoint numbers these levels from the finest, which is the last to run.
        up = {
            "2": level(large, large, upsample=Upsample(large, (2, 2, 2))),
            "1": level(large, medium, upsample=Upsample(medium, (2, 2, 2))),
            "0": level(medium, small),
        }
        self.decoder = chain(
            conv_in=conv(channels, large),
            mid=middle(large),
            up=chain(**up),
            norm_out=norm(small),
            activation=nn.GELU(),
            conv_out=conv(small, 1),
        )
        self.quantize = chain(embedding=nn.Embedding(codes, channels))
        self.quant_conv, self.post_quant_conv = nn.Conv3d(channels, channels, 1), nn.Conv3d(channels, channels, 1)

    def encode(self, volume: Tensor) -> Tensor:
        return self.quant_conv(self.encoder(volume)).float()

    @torch.no_grad()
    def nearest_codes(self, latent: Tensor) -> Tensor:
        """(batch, x, y, z) indices. Distances are taken directly, as half precision would pick other codes."""
        codes = self.get_parameter("quantize.embedding.weight")
        vectors = latent.movedim(1, -1).flatten(0, 3).split(1024)
        nearest = [torch.cdist(part, codes, compute_mode="donot_use_mm_for_euclid_dist").argmin(1) for part in vectors]
        return torch.cat(nearest).view_as(latent[:, 0])

    def look_up(self, indices: Tensor) -> Tensor:
        return self.quantize(indices).movedim(-1, 1)

    def decode(self, quantised: Tensor) -> Tensor:
        return self.decoder(self.post_quant_conv(quantised)).float()
