"""The training loss."""

import math

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from vrsketch.models.default.network import SECOND_SIGMA, SIGMA_MAX, SIGMA_MIN, Network

from ..data.examples import BOX, Batch

# Sampling starts from noise alone, and that first step decides the most.
PURE_NOISE_SHARE = 0.72
# In fine nodes: a thin wall counts as there if it is anywhere in a span. Spans start a stride apart.
WALL_SPAN, WALL_STRIDE = 5, 3
WALL_WEIGHT = 0.6
# A wall with holes looks worse than one that is too thick, so missing one costs this many times more.
MISSING_WALL_COST = 2.0
SLOPE_WEIGHT = 1.0


class Objective(nn.Module):
    """Absolute errors, not squared ones: the median of the possible shapes is crisp, and their mean is a blur."""

    def __init__(self, network: Network) -> None:
        super().__init__()
        self.network = network

    def forward(self, batch: Batch, noise: torch.Generator | None = None) -> dict[str, Tensor]:
        clean = 1 - batch.coarse
        level = (torch.rand(len(clean), generator=noise, device=clean.device) / (1 - PURE_NOISE_SHARE)).clamp(max=1)
        sigma = torch.where(level < 1, SIGMA_MIN * torch.exp(level * math.log(SECOND_SIGMA / SIGMA_MIN)), SIGMA_MAX)
        noisy = clean + sigma[:, None, None, None] * torch.randn(clean.shape, generator=noise, device=clean.device)
        context, marks = self.network.encode(batch.prompts)
        estimate, features = self.network.denoiser(noisy, sigma, context)
        boxes = [self.network.refiner(features, marks, corner, (BOX,) * 3) for corner in batch.corners]
        fine, truth = torch.cat(boxes), batch.fine.flatten(0, 1)
        return {
            "coarse": _field_error(1 - estimate, batch.coarse),
            "fine": _field_error(fine, truth),
            "walls": WALL_WEIGHT * _wall_error(fine, truth),
            "slope": SLOPE_WEIGHT * _slope_error(fine, truth),
        }


def _wall_error(estimate: Tensor, truth: Tensor) -> Tensor:
    """The error of the lowest value along each short line.

    Where it is unsure just where a thin wall is, the median at each node is a hole. The median of the lowest is not.
    """
    total = estimate.new_zeros(())
    for axis in (1, 2, 3):
        lines, true_lines = (field.unfold(axis, WALL_SPAN, WALL_STRIDE) for field in (estimate, truth))
        lowest, (wanted, place) = lines.min(-1).values, true_lines.min(-1)
        is_wall = (wanted < 0) & (place > 0) & (place < WALL_SPAN - 1) & (true_lines.amax(-1) > 0)
        cost = torch.where(is_wall & (lowest > wanted), MISSING_WALL_COST, 1.0)
        total = total + _field_error(torch.where(wanted > -0.8, lowest, wanted), wanted, cost)
    return total / 3


def _field_error(estimate: Tensor, truth: Tensor, cost: Tensor | float = 1.0) -> Tensor:
    """The error for each unit of surface, so that a slender shape counts about as much as a bulky one."""
    # Beyond the band, overshooting is no error.
    estimate = torch.where((truth.abs() >= 1) & (estimate * truth > 1), truth, estimate)
    near = 1 - truth.abs()
    error = (cost * (1 + near) * F.smooth_l1_loss(estimate, truth, reduction="none", beta=0.05)).mean((1, 2, 3))
    surface = near.mean((1, 2, 3))
    return (error / (surface + surface.mean() + 1e-3)).mean()


def _slope_error(estimate: Tensor, truth: Tensor) -> Tensor:
    """Errors of the gradient near the surface are what the eye sees as ripples."""
    error, near = estimate - truth, (truth.abs() < 0.9).float()
    total = error.new_zeros(())
    for axis in (1, 2, 3):
        length = error.shape[axis] - 1
        total = total + (error.diff(dim=axis).abs() * near.narrow(axis, 0, length) * near.narrow(axis, 1, length)).sum()
    return total / (near.sum() + 1)
