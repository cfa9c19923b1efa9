"""Muon for weight matrices and convolutions, and AdamW for the rest.

PyTorch's own Muon takes only two-dimensional weights.
"""

from collections.abc import Iterable
from typing import Any

import torch
from torch import Tensor, nn


class Muon(torch.optim.Optimizer):
    """Momentum, with each update made orthogonal (Jordan et al., 2024)."""

    def __init__(self, weights: Iterable[Tensor], lr: float, precision: torch.dtype, decay: float = 0.02) -> None:
        super().__init__(weights, {"lr": lr, "decay": decay})
        self.precision = precision

    @torch.no_grad()
    def step(self, closure: Any = None) -> None:  # type: ignore[override]
        for group in self.param_groups:
            for weight in group["params"]:
                momentum = self.state[weight].setdefault("momentum", torch.zeros_like(weight))
                momentum.lerp_(weight.grad, 0.07)
                # With channels last, this flattening copies nothing.
                update = weight.grad.lerp(momentum, 0.93).movedim(1, -1)
                matrix = _orthogonalise(update.flatten(1).to(self.precision))
                scale = max(1, matrix.shape[0] / matrix.shape[1]) ** 0.5
                weight.mul_(1 - group["lr"] * group["decay"])
                weight.add_(matrix.reshape(update.shape).movedim(-1, 1), alpha=-group["lr"] * scale)


def _orthogonalise(matrix: Tensor) -> Tensor:
    """Five Newton-Schulz steps."""
    if matrix.shape[0] > matrix.shape[1]:
        return _orthogonalise(matrix.T).T
    matrix = matrix / (matrix.norm() + 1e-12)
    for _ in range(5):
        gram = matrix @ matrix.T
        matrix = torch.addmm(matrix, torch.addmm(gram, gram, gram, beta=-4.775, alpha=2.0315), matrix, beta=3.4445)
    return matrix


def make_optimisers(network: nn.Module, rate: float, precision: torch.dtype) -> list[torch.optim.Optimizer]:
    layers = [layer for layer in network.modules() if isinstance(layer, nn.Linear | nn.Conv3d)]
    matrices = [layer.weight for layer in layers if min(layer.weight.shape[:2]) >= 16]
    recurrent = [layer for layer in network.modules() if isinstance(layer, nn.GRU)]
    matrices += [weight for layer in recurrent for weight in layer.parameters() if weight.ndim == 2]
    chosen = {id(weight) for weight in matrices}
    others = [weight for weight in network.parameters() if id(weight) not in chosen]
    return [
        Muon(matrices, rate, precision),
        torch.optim.AdamW(others, rate / 5, (0.9, 0.99), weight_decay=0, fused=True),
    ]
