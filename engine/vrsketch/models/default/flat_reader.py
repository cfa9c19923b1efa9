"""The small 2D network that reads flat views."""

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from ..layers import normalise
from .flats import FLAT_CHANNELS


class FlatReader(nn.Module):
    """Reads each view alone, and spreads what it finds along the axis that the view is seen from."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.stem = nn.Conv2d(FLAT_CHANNELS, width, 12, stride=8, padding=2)
        self.convs = nn.ModuleList(nn.Conv2d(width, width, 3, padding=step, dilation=step) for step in (1, 1, 2, 4))
        self.whole = nn.Linear(width, width)
        self.outputs = nn.ModuleList(nn.Linear(width, width, bias=False) for _ in range(3))

    def forward(self, flats: Tensor, drawn: Tensor) -> Tensor:
        """`drawn` is (batch, 3), and 1 for the views that there are. The grid has an eighth of the images' side."""
        image = self.stem(3 * flats.flatten(0, 1).permute(0, 3, 1, 2))
        for first, second in (self.convs[:2], self.convs[2:]):
            image = image + second(F.silu(first(F.silu(image))))
        image = normalise(image.permute(0, 2, 3, 1))
        views = F.silu(image + self.whole(F.silu(image).mean((1, 2)))[:, None, None]).unflatten(0, (-1, 3))
        x, y, z = (output(views[:, axis]) for axis, output in enumerate(self.outputs))
        on_x, on_y, on_z = drawn.to(x.dtype).view(-1, 3, 1, 1, 1).unbind(1)
        return torch.add((x * on_x)[:, None] + (y * on_y)[:, :, None], (z * on_z)[:, :, :, None])
