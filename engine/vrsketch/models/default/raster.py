"""A batch of prompts on the network's grids. No weights go into it, and on a GPU nothing makes the host wait."""

from __future__ import annotations

from typing import NamedTuple

import torch
import torch.nn.functional as F
from torch import Tensor

from ...geometry.field import FINE, FINE_CELL
from ...geometry.frame import EXTENT
from ..tokens import Kind
from .flats import FLAT_UNIT
from .grids import COARSE, COARSE_BAND, COARSE_CELL, splat, to_cells
from .mirrors import best_mirror
from .prompt import PromptBatch

# Stroke density at twice a grid's resolution, folded.
DENSITY_CHANNELS = 8
# The density, and the six products of the strokes' direction, which do not depend on its sign.
INK_CHANNELS = DENSITY_CHANNELS + 6
# For X and for Y: the mirrored ink, and the same weighed by how well it agrees.
MIRROR_CHANNELS = 4
# Two for the known shape, three for each view, and five for first guesses from the views.
GUIDE_CHANNELS = 16
# Cells along a side of the grid that tokens are put into.
PLACED_CELLS = COARSE // 4


class Raster(NamedTuple):
    ink: Tensor
    mirrors: Tensor
    guides: Tensor
    flats: Tensor
    # Each token's share of each cell, as (batch, cells, tokens).
    placing: Tensor
    # The ink, and its images, for the refiner: rows of a piece's middle and its length.
    marks: Tensor
    mirrored_marks: Tensor

    def first(self, count: int) -> Raster:
        return Raster(*(part[:count] for part in self))


@torch.no_grad()
def rasterise(prompts: PromptBatch) -> Raster:
    with torch.autocast(prompts.ink.device.type, enabled=False):
        (at, along), cube = prompts.ink.unbind(2), (COARSE,) * 3
        length = along.norm(dim=-1, keepdim=True)
        doubled = _density(to_cells(at, 2 * COARSE), 2 * length / COARSE_CELL, (2 * COARSE,) * 3, 2)
        products = torch.cat([along * along, 2 * along * along.roll(1, -1)], -1) / (length * COARSE_CELL + 1e-12)
        moments = splat(to_cells(at, COARSE), products, cube)
        cells_long = moments[..., :3].sum(-1, keepdim=True)
        ink = torch.cat([doubled, 2 * moments / (cells_long + 0.5)], -1)

        mirrors, images = [], []
        for axis in (0, 1):
            plane, trust = best_mirror(torch.log1p(3 * cells_long[..., 0]), axis)
            other = at.clone()
            other[..., axis] = 2 * plane[:, None] - at[..., axis]
            image = _density(to_cells(other, COARSE), length / COARSE_CELL, cube, 1)
            mirrors += [image, image * trust.view(-1, 1, 1, 1, 1)]
            images.append(torch.cat([other, length * trust.view(-1, 1, 1) ** 2], -1))

        flats, marks = prompts.flats / FLAT_UNIT, torch.cat([at, length], -1)
        guides = _guides(flats, prompts.hints[:, -3:], prompts.known.float())
        return Raster(ink, torch.cat(mirrors, -1), guides, flats, _placing(prompts), marks, torch.cat(images, 1))


@torch.no_grad()
def fine_ink(marks: Tensor, corner: Tensor, size: tuple[int, ...]) -> Tensor:
    """Folded stroke density in one box of fine cells a sketch. `corner` is (batch, 3)."""
    return _density(to_cells(marks[..., :3], FINE) - corner[:, None], marks[..., 3:] / FINE_CELL, size, 2)


def _density(at: Tensor, cells_long: Tensor, size: tuple[int, ...], block: int) -> Tensor:
    # The logarithm keeps a line drawn five times close to a line drawn once.
    return splat(at, 3 * cells_long, size, block).log1p_()


def _placing(prompts: PromptBatch) -> Tensor:
    cells = torch.arange(PLACED_CELLS, device=prompts.xyz.device)
    x, y, z = (1 - (to_cells(prompts.xyz, PLACED_CELLS)[..., None] - cells).abs()).clamp(0).unbind(2)
    x = x * (prompts.kind == Kind.POINT)[..., None]
    shares = (x[..., :, None, None] * y[..., None, :, None] * z[..., None, None, :]).flatten(2).mT
    return shares / (shares.sum(-1, keepdim=True) + 1)


def _guides(flats: Tensor, drawn: Tensor, known: Tensor) -> Tensor:
    """With first guesses to start from, the network has only to carve and to round."""
    ratio, cube = FINE // COARSE, known.shape
    pooled = flats.unflatten(3, (COARSE, ratio)).unflatten(2, (COARSE, ratio)).mean((3, 5))
    distances = pooled[..., 1:] * pooled[..., 1:].abs()
    drawn = drawn.view(-1, 3, 1, 1, 1)
    has_views, is_lone = drawn.amax(1), drawn * (drawn.sum(1, keepdim=True) == 1)
    centres = (torch.arange(COARSE, device=flats.device) + 0.5) * COARSE_CELL - EXTENT
    heights = _inflated(distances[..., 0], centres)

    views, outlines, balloons, depths = [], [], [], []
    for axis in range(3):
        depth = centres.view([-1 if other == axis else 1 for other in range(3)])
        views += [channel.unsqueeze(axis + 1).expand(cube) for channel in (2 * pooled[:, axis]).unbind(-1)]
        outline = distances[:, axis].unsqueeze(axis + 1) - (1 - drawn[:, axis, ..., None])
        outlines.append(outline)
        balloons.append(torch.maximum(depth.abs() - heights[:, axis].unsqueeze(axis + 1), outline[..., 0]))
        depths.append(depth * is_lone[:, axis])
    block = torch.maximum(torch.maximum(*outlines[:2]), outlines[2])
    balloon = (torch.stack(balloons, 1) * is_lone).sum(1)
    guesses = [(1 - (guess / COARSE_BAND).clamp(-1, 1)) * has_views for guess in block.unbind(-1)]
    guesses.append((1 - (balloon / (2 * COARSE_BAND)).clamp(-1, 1)) * is_lone.amax(1))
    from_middle = (depths[0] + depths[1] + depths[2]).abs()
    middle = [2 * from_middle, F.relu(1 - from_middle / (2 * COARSE_BAND)) * is_lone.amax(1)]
    return torch.stack([(known >= 0).float(), known.clamp(0), *views, *guesses, *middle], -1)


def _inflated(distance: Tensor, centres: Tensor) -> Tensor:
    """The height of the balls that fit into an outline, over its last two axes."""
    squared, apart = distance.clamp(max=0) ** 2, (centres[:, None] - centres) ** 2
    for _ in range(2):
        squared = (squared[..., None, :] - apart).amax(-1).mT
    return squared.sqrt()
