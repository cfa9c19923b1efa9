"""Muon for weight matrices and convolutions, and AdamW for the rest.

PyTorch's own Muon takes only two-dimensional weights.
"""

from collections import defaultdict
from collections.abc import Iterable
from typing import Any

import torch
from torch import Tensor, nn

MOMENTUM = 0.94
# AdamW's rate, as a share of Muon's.
ADAM_SHARE = 0.18


class Muon(torch.optim.Optimizer):
    """Momentum, with each update made orthogonal (Jordan et al., 2024). Weights of one shape go together."""

    def __init__(self, weights: Iterable[Tensor], lr: float, precision: torch.dtype, decay: float = 0.03) -> None:
        super().__init__(weights, {"lr": lr, "decay": decay})
        self.precision = precision

    @torch.no_grad()
    def step(self, closure: Any = None) -> None:  # type: ignore[override]
        (group,) = self.param_groups
        alike = defaultdict(list)
        for weight in group["params"]:
            alike[weight.shape].append(weight)
        for weights in alike.values():
            # With channels last, moving them to the end copies nothing.
            gradients = torch.stack([weight.grad.movedim(1, -1) for weight in weights])
            if not (state := self.state[weights[0]]):
                state["momenta"] = torch.zeros_like(gradients)
            state["momenta"].lerp_(gradients, 1 - MOMENTUM)
            matrices = _orthogonalise(gradients.lerp_(state["momenta"], MOMENTUM).flatten(2).to(self.precision))
            scale = max(1, matrices.shape[1] / matrices.shape[2]) ** 0.5
            updates = (matrices.float() * (scale * group["lr"])).reshape(gradients.shape).movedim(-1, 2)
            torch._foreach_mul_(weights, 1 - group["lr"] * group["decay"])
            torch._foreach_sub_(weights, updates.unbind())


def _orthogonalise(matrices: Tensor) -> Tensor:
    """Five Newton-Schulz steps."""
    if matrices.shape[1] > matrices.shape[2]:
        return _orthogonalise(matrices.mT).mT
    matrices = matrices / (matrices.norm(dim=(1, 2), keepdim=True) + 1e-12)
    for _ in range(5):
        gram = matrices @ matrices.mT
        polynomial = torch.baddbmm(gram, gram, gram, beta=-4.775, alpha=2.0315)
        matrices = torch.baddbmm(matrices, polynomial, matrices, beta=3.4445)
    return matrices


def make_optimisers(network: nn.Module, rate: float, precision: torch.dtype) -> list[torch.optim.Optimizer]:
    layers = [layer for layer in network.modules() if isinstance(layer, nn.Linear | nn.Conv2d | nn.Conv3d)]
    matrices = [layer.weight for layer in layers if min(layer.weight.shape[:2]) >= 16]
    recurrent = [layer for layer in network.modules() if isinstance(layer, nn.GRU)]
    matrices += [weight for layer in recurrent for weight in layer.parameters() if weight.ndim == 2]
    chosen = {id(weight) for weight in matrices}
    others = [weight for weight in network.parameters() if id(weight) not in chosen]
    adam = torch.optim.AdamW(
        others, rate * ADAM_SHARE, (0.9, 0.99), weight_decay=0, fused=True, capturable=others[0].is_cuda
    )
    return [Muon(matrices, rate, precision), adam] if matrices else [adam]
