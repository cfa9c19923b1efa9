"""The paper's training: first the VQ-VAE, then the sketch encoder and the U-Net together, with the VQ-VAE frozen."""

from __future__ import annotations

from dataclasses import dataclass
from functools import partial

import numpy as np
import torch
import torch.nn.functional as F
from scipy import ndimage
from torch import Tensor, nn

from vrsketch import Mesh, Options, Sketch, VRSketchError
from vrsketch.geometry.arrays import Array
from vrsketch.models.paper import release
from vrsketch.models.paper.network import PaperArchitecture, PaperNetwork
from vrsketch.models.paper.sampler import PaperModel, simplified_to_fit
from vrsketch.models.tokens import TokenBatch, Tokens, tokenize
from vrsketch.pipeline import make_mesh

from ..data import augment as augmentations
from ..data.pair import Pair
from ..evaluate.scores import attempt
from ..field import BAND, Field
from .method import Method

NARROW = PaperArchitecture(token_width=32, token_depth=2, unet_width=32, vqvae_width=4, codes=256)
# The paper's schedule: epochs without a better loss after which the rate halves.
PATIENCE = 10
LOWEST_RATE = 1e-6
# The weight of the loss that keeps latents near their codes.
COMMITMENT = 0.25


@dataclass(frozen=True)
class PaperBatch:
    tokens: TokenBatch
    volumes: Tensor

    def __len__(self) -> int:
        return len(self.volumes)

    def to(self, device: torch.device) -> PaperBatch:
        return PaperBatch(self.tokens.to(device), self.volumes.to(device))


def volume_of(field: Field) -> Array:
    """The shape as SDFusion stores it: in a cube 1.3 times its size, in units of its radius."""
    surface = field.surface_points()
    side, middle = 1.3 * np.ptp(surface, axis=0).max(), (surface.min(axis=0) + surface.max(axis=0)) / 2
    cell = side / release.VOLUME
    nodes = (np.moveaxis(np.indices((release.VOLUME,) * 3), 0, -1) - release.VOLUME // 2) * cell
    values = field(nodes @ release.AXES + middle)
    # Our fields end at BAND, which is nearer than the release's clamp.
    beyond = ndimage.distance_transform_edt(np.abs(values) > BAND - cell) * cell
    values = np.where(beyond > cell, np.sign(values) * (BAND - 1.3 * cell + beyond), values)
    return (values / np.linalg.norm(surface - surface.mean(axis=0), axis=1).max()).clip(-release.CLAMP, release.CLAMP)


class Reconstruction(nn.Module):
    """The paper gives no loss here. This is the usual one (van den Oord et al., 2017), with absolute errors."""

    def __init__(self, network: PaperNetwork) -> None:
        super().__init__()
        self.vqvae = network.vqvae

    def forward(self, batch: PaperBatch, noise: torch.Generator | None = None) -> dict[str, Tensor]:
        latent = self.vqvae.encode(batch.volumes)
        codes = self.vqvae.look_up(self.vqvae.nearest_codes(latent))
        return {
            "field": F.l1_loss(self.vqvae.decode(latent + (codes - latent).detach()), batch.volumes),
            "codes": F.mse_loss(codes, latent.detach()) + COMMITMENT * F.mse_loss(latent, codes.detach()),
        }


class Denoising(nn.Module):
    def __init__(self, network: PaperNetwork) -> None:
        super().__init__()
        self.network = network

    def forward(self, batch: PaperBatch, noise: torch.Generator | None = None) -> dict[str, Tensor]:
        latent = self.network.vqvae.encode(batch.volumes)
        time = torch.randint(len(release.ALPHA_BAR), (len(latent),), generator=noise, device=latent.device)
        signal = latent.new_tensor(release.ALPHA_BAR)[time].view(-1, 1, 1, 1, 1)
        added = torch.randn(latent.shape, generator=noise, device=latent.device)
        noisy = signal.sqrt() * latent + (1 - signal).sqrt() * added
        return {"noise": F.mse_loss(self.network.predict_noise(noisy, time, self.network.encode(batch.tokens)), added)}


class PaperMethod(Method):
    # A number of epochs, and the rate's factor after them.
    replayed = 0, 1.0

    @property
    def first_stage(self) -> bool:
        return self.recipe.preset == "paper-vqvae"

    def network(self) -> PaperNetwork:
        if not (self.first_stage or self.recipe.init):
            raise VRSketchError(
                "the paper preset needs --init: a run of the paper-vqvae preset, or the authors' checkpoint"
            )
        if self.recipe.sketch_as == "points" or self.recipe.size == "large":
            raise VRSketchError("the paper's model has no --sketch-as points and no --size large")
        network = self.starting_from(PaperNetwork, NARROW if self.recipe.size == "tiny" else PaperArchitecture())
        network.requires_grad_(not self.first_stage).vqvae.requires_grad_(self.first_stage)
        return network

    def objective(self, network: PaperNetwork) -> nn.Module:
        return Reconstruction(network) if self.first_stage else Denoising(network)

    def optimisers(self, network: PaperNetwork, precision: torch.dtype) -> list[torch.optim.Optimizer]:
        return [
            torch.optim.AdamW(
                [weight for weight in network.parameters() if weight.requires_grad], self.recipe.rate, fused=True
            )
        ]

    def rate_factor(self, step: int, steps: int, epoch_losses: list[float]) -> float:
        """Halve after more than PATIENCE epochs without a better loss."""
        # Replayed from the losses, so that a checkpoint need not hold the scheduler.
        if self.replayed[0] != len(epoch_losses):
            optimiser = torch.optim.SGD([torch.zeros(())], self.recipe.rate)
            plateau = torch.optim.lr_scheduler.ReduceLROnPlateau(optimiser, "min", 0.5, PATIENCE, min_lr=LOWEST_RATE)
            for loss in epoch_losses:
                plateau.step(loss)
            self.replayed = len(epoch_losses), optimiser.param_groups[0]["lr"] / self.recipe.rate
        return self.replayed[1]

    def loading(self, on_cpu: bool) -> tuple[int, float]:
        return 16, 1

    def example(self, pair: Pair, rng: np.random.Generator, augment: bool) -> tuple[Tokens, Array]:
        sketch = release.normalise(simplified_to_fit(pair.sketch))
        if augment:
            sketch = augmentations.swap_strokes(sketch, rng)
        tokens = tokenize(sketch, augmentations.dropped_strokes(sketch, rng)[sketch.owners] & augment)
        tokens = release.fit_length(augmentations.drop_points(tokens, rng) if augment else tokens)
        return tokens, (volume_of(pair.field) if pair.volume is None else pair.volume).astype(np.float32)

    def batch(self, examples: list[tuple[Tokens, Array]], rng: np.random.Generator) -> PaperBatch:
        tokens, volumes = zip(*examples, strict=True)
        return PaperBatch(TokenBatch.pack(list(tokens)), torch.from_numpy(np.stack(volumes)[:, None]))

    def sample(self, network: PaperNetwork, pair: Pair, device: torch.device) -> Mesh:
        model = PaperModel(network, device)

        @torch.no_grad()
        def reconstruct(sketch: Sketch, options: Options) -> Mesh:
            volume = torch.from_numpy(self.example(pair, np.random.default_rng(0), False)[1]).to(device)
            return model.decode(network.vqvae.encode(volume[None, None])).fitted_to(sketch.points).pieces().mesh

        return attempt(reconstruct if self.first_stage else partial(make_mesh, model), pair.sketch, Options())
