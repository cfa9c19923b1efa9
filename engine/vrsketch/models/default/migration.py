"""Weights of version 1, which lack the branches for views and edits, as weights of today's network."""

from fnmatch import fnmatch
from typing import Any

import torch
from torch import Tensor

# The last layer of each branch that such weights may lack. At zero, the branch changes nothing but can still learn.
BRANCH_ENDS = (
    "*.lines_*.mix.?.2.*",
    "denoiser.guide*",
    "denoiser.listen.*",
    "denoiser.middle_position",
    "denoiser.reflect.*",
    "flat_reader.outputs.*",
    "refiner.flat.*",
    "refiner.sharpen.2.*",
)


def migrated_settings(stored: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in stored.items() if name != "far_sighted"} | {"wires_only": True}


def migrated_weights(stored: dict[str, Tensor], fresh: dict[str, Tensor]) -> dict[str, Tensor]:
    """`fresh` is the state of a new network of the same sizes."""
    weights = {}
    for name, new in fresh.items():
        if name.startswith("denoiser.estimate."):
            weights[name] = stored[name].expand_as(new)
        elif name in stored:
            # Inputs that were added come last.
            weights[name] = torch.zeros_like(new)
            weights[name][tuple(map(slice, stored[name].shape))] = stored[name]
        elif any(fnmatch(name, pattern) for pattern in BRANCH_ENDS):
            weights[name] = torch.zeros_like(new)
        else:
            weights[name] = new
    return weights
