"""The training loss."""

import math

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from vrsketch.models.default.network import Network
from vrsketch.models.default.noise import NO_SIGNAL, SIGMA_MAX, SIGMA_MIN, draw_noise
from vrsketch.models.default.prompt import PromptBatch
from vrsketch.models.default.raster import rasterise
from vrsketch.models.default.refiner import cut_cells, cut_ink

from ..data.examples import BOX, FINE_UNIT, Batch

# The share of samples that are shown a noisy shape: of views and unfinished sketches, and of the rest.
# The others learn the first pass, which has no shape to look at and decides the most.
GUIDED_SHARES = (0.55, 0.4)
# The share of a batch that the draft network learns from.
DRAFT_SHARE = 0.25
MEAN_WEIGHT = 0.6
# In fine nodes: a thin wall counts as there if it is anywhere in a span of this length.
WALL_SPAN = 5
# In fine nodes: spans start this far apart.
WALL_STRIDE = 3
WALL_WEIGHT = 0.6
# A wall with holes looks worse than one that is too thick, so missing one costs this many times more.
MISSING_WALL_COST = 2.0
SLOPE_WEIGHT = 1.0


class Objective(nn.Module):
    """Absolute errors, not squared ones: the median of the possible shapes is crisp, and their mean is a blur.

    The mean is learnt beside it, for DDIM. A draft network learns from the first part of each batch.
    """

    def __init__(self, network: Network) -> None:
        super().__init__()
        self.network, self.errors = network, _errors

    def forward(self, batch: Batch, noise: torch.Generator | None = None) -> dict[str, Tensor]:
        prompts, clean, raster = batch.prompts, 1 - batch.coarse.float(), rasterise(batch.prompts)
        is_open = (prompts.hints[:, 0] + prompts.hints[:, -3:].sum(1)) > 0
        level = torch.rand(len(clean), generator=noise, device=clean.device) / torch.where(is_open, *GUIDED_SHARES)
        sigma = torch.where(level < 1, SIGMA_MIN * torch.exp(level * math.log(SIGMA_MAX / SIGMA_MIN)), NO_SIGNAL)
        noisy = clean + sigma.view(-1, 1, 1, 1) * draw_noise(len(clean), clean.device, noise)
        noisy = noisy * (level < 1).view(-1, 1, 1, 1)
        inks = [cut_ink(raster, corner, (BOX,) * 3) for corner in batch.corners]

        def losses(network: Network, count: int) -> dict[str, Tensor]:
            own = PromptBatch(*(tensor[:count] for tensor in vars(prompts).values()))
            estimate = network.denoiser(noisy[:count], sigma[:count], network.encode(own, raster.first(count)))
            cells = torch.cat([cut_cells(estimate.features, corner[:count], (BOX,) * 3) for corner in batch.corners])
            ink = (torch.cat([box[:count] for box in layer]) for layer in zip(*inks, strict=True))
            fine, truth = network.refiner(cells, *ink), batch.fine[:, :count].flatten(0, 1) / FINE_UNIT
            return self.errors(estimate.median, estimate.mean, clean[:count], fine, truth)

        found = losses(self.network, len(clean))
        if self.network.draft:
            found["draft"] = sum(losses(self.network.draft, math.ceil(len(clean) * DRAFT_SHARE)).values())  # type: ignore[assignment]
        return found


def _errors(median: Tensor, mean: Tensor, clean: Tensor, fine: Tensor, truth: Tensor) -> dict[str, Tensor]:
    surface = (1 - (1 - clean).abs()).mean()
    return {
        "coarse": _field_error(1 - median, 1 - clean),
        "mean": MEAN_WEIGHT * F.mse_loss(mean, clean) / (surface + 1e-3),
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
