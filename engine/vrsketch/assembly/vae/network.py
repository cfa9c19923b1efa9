"""The networks: from a program's lines to a code and back, and from a point cloud to a code."""

from dataclasses import dataclass

import torch
from torch import Tensor, nn

from .lines import LEVELS, SLOTS, WIDTH

# The points that the PointNet sees of a cloud: few enough to train on a CPU.
CLOUD_POINTS = 384
# The numbers that it pools them into.
CLOUD_FEATURES = 256
# The Gaussians in the mixture that new codes are drawn from.
CLUSTERS = 128


@dataclass(frozen=True)
class ProgramArchitecture:
    """The paper's width is 256."""

    width: int = 128


def mlp(inputs: int, first: int, second: int, outputs: int) -> nn.Sequential:
    layers = nn.Linear(inputs, first), nn.Linear(first, second), nn.Linear(second, outputs)
    return nn.Sequential(layers[0], nn.LeakyReLU(0.2), layers[1], nn.LeakyReLU(0.2), layers[2])


class PointNet(nn.Module):
    def __init__(self, outputs: int, features: int = CLOUD_FEATURES) -> None:
        super().__init__()
        self.each, self.all = mlp(3, 32, 64, features), mlp(features, features, features, outputs)

    def features(self, clouds: Tensor) -> Tensor:
        return self.each(3 * clouds).max(dim=1).values

    def forward(self, clouds: Tensor) -> Tensor:
        return self.all(self.features(clouds))


class Encoder(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.embed, self.gru = mlp(WIDTH, width, width, width), nn.GRU(width, width, batch_first=True)
        self.start = nn.Embedding(1, width)
        self.posterior = nn.Sequential(nn.Linear(width, width), nn.ReLU(), nn.Linear(width, 2 * width))


class Decoder(nn.Module):
    """Each head reads the GRU's output, and what has been chosen of the line so far."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.root_size = mlp(width, width, width, 3)
        self.embed, self.gru = mlp(WIDTH + 3 + LEVELS, width, width, width), nn.GRU(width, width, batch_first=True)
        self.command, self.indices = mlp(width, 128, 64, 7), mlp(width + 7, 128, 64, 3 * SLOTS)
        self.size, self.aligned = mlp(width + 3, 128, 64, 3), mlp(width + 3, 128, 64, 1)
        self.attach = mlp(width + 2 * SLOTS, width, width, 6)
        self.symmetry, self.squeeze = mlp(width + SLOTS + 3, 128, 64, 5), mlp(width + 3 * SLOTS, 128, 64, 8)
        self.is_leaf, self.child = mlp(2 * width, 128, 32, 1), mlp(2 * width, width, width, width)


class ProgramNetwork(nn.Module):
    """The prior is fitted to the training programs' codes: one of `centres` by its share, plus noise @ `spread`."""

    centres: Tensor
    shares: Tensor
    spread: Tensor

    def __init__(self, architecture: ProgramArchitecture) -> None:
        super().__init__()
        self.architecture, width = architecture, architecture.width
        self.encoder, self.decoder, self.points = Encoder(width), Decoder(width), PointNet(width)
        self.register_buffer("centres", torch.zeros(CLUSTERS, width))
        self.register_buffer("shares", torch.ones(CLUSTERS))
        self.register_buffer("spread", torch.eye(width))
