"""Training the VAE, fitting its prior, and teaching a PointNet its codes."""

from collections.abc import Callable

import numpy as np
import torch
from torch import Tensor, nn
from tqdm import tqdm

from vrsketch import VRSketchError
from vrsketch.assembly import Program
from vrsketch.assembly.jacobian import boxes_of
from vrsketch.assembly.parts import DIAGONAL
from vrsketch.assembly.vae.encoder import block_of, encode, levels_of
from vrsketch.assembly.vae.network import CLOUD_POINTS, CLUSTERS, ProgramArchitecture, ProgramNetwork
from vrsketch.models.device import choose_precision

from ..train.optimiser import make_optimisers
from .objective import program_loss

# Programs in a step. Larger batches use a CPU no better.
BATCH_SIZE = 48
# Muon's learning rate at its peak.
RATE = 0.01
# The PointNet learns sooner than the VAE, and gets this share of its epochs.
CLOUD_EPOCH_SHARE = 0.25
# Each cloud is kept with this many points, so that each step can show other ones.
STORED_POINTS = 1024


def train_programs(programs: list[Program], width: int, epochs: int, seed: int) -> ProgramNetwork:
    torch.manual_seed(seed)
    network, blocks = ProgramNetwork(ProgramArchitecture(width)), [block_of(program) for program in programs]
    minimise(
        nn.ModuleList([network.encoder, network.decoder]),
        lambda rows: program_loss(network, levels_of([blocks[row] for row in rows.tolist()])),
        len(blocks),
        epochs,
        "programs",
    )
    with torch.no_grad():
        found = [encode(network.encoder, levels_of(blocks[at : at + 512])) for at in range(0, len(blocks), 512)]
        codes = torch.cat([mean for mean, _ in found])
    _fit_prior(network, codes)

    clouds = clouds_of(programs, STORED_POINTS)

    def cloud_loss(rows: Tensor) -> Tensor:
        seen = clouds[rows][:, torch.randperm(STORED_POINTS)[:CLOUD_POINTS]]
        return (network.points(seen) - codes[rows]).square().sum(1).mean()

    minimise(network.points, cloud_loss, len(clouds), max(1, round(epochs * CLOUD_EPOCH_SHARE)), "clouds")
    return network


def _fit_prior(network: ProgramNetwork, codes: Tensor) -> None:
    """Codes fill only a part of the unit Gaussian, and the rest decodes badly. So k-means finds where they are."""
    centres = codes[torch.randperm(max(len(codes), CLUSTERS))[:CLUSTERS] % len(codes)]
    for _ in range(20):
        nearest = torch.cdist(codes, centres).argmin(1)
        counts = nearest.bincount(minlength=CLUSTERS)
        centres = torch.zeros_like(centres).index_add(0, nearest, codes) / counts.clamp(min=1)[:, None]
    _, strengths, directions = torch.linalg.svd((codes - centres[nearest]).T @ (codes - centres[nearest]) / len(codes))
    network.centres, network.shares, network.spread = (
        centres,
        counts / len(codes),
        strengths.sqrt()[:, None] * directions,
    )


def clouds_of(programs: list[Program], count: int) -> Tensor:
    """Points on each program's boxes, centred and at a diagonal of 2."""
    rng, clouds = np.random.default_rng(0), []
    for boxes in map(boxes_of, programs):
        if not len(boxes):
            raise VRSketchError("a program makes no cuboids")
        scale = DIAGONAL / np.linalg.norm(np.ptp(boxes.bounds, axis=0))
        clouds.append(((boxes.sample(count, rng) - boxes.bounds.mean(axis=0)) * scale).astype(np.float32))
    return torch.from_numpy(np.stack(clouds))


def minimise(
    network: nn.Module, loss_of: Callable[[Tensor], Tensor], count: int, epochs: int, name: str | None
) -> None:
    """`loss_of` is given the numbers of a batch's examples. With a `name`, progress is shown."""
    optimisers = make_optimisers(network, RATE, choose_precision(torch.device("cpu")))
    batches = [rows for _ in range(epochs) for rows in torch.randperm(count).split(BATCH_SIZE)]
    schedules = [
        torch.optim.lr_scheduler.LambdaLR(optimiser, lambda step: min((step + 1) / 20, 1 - step / len(batches)))
        for optimiser in optimisers
    ]
    for rows in (bar := tqdm(batches, name, unit="step", disable=not name, mininterval=1)):
        loss = loss_of(rows)
        if not loss.isfinite():
            raise VRSketchError("training diverged: check that the programs have a diagonal of about 2")
        loss.backward()
        nn.utils.clip_grad_norm_(network.parameters(), 1.0)
        for optimiser, schedule in zip(optimisers, schedules, strict=True):
            optimiser.step()
            optimiser.zero_grad()
            schedule.step()
        bar.set_postfix_str(f"loss {loss.item():.1f}", refresh=False)
