"""What differs between the models that the one training loop trains."""

from abc import ABC, abstractmethod
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import torch
from torch import nn

from vrsketch import Mesh, Options, VRSketchError
from vrsketch.models.default.architecture import Architecture
from vrsketch.models.default.network import Network
from vrsketch.models.default.refiner import Refiner
from vrsketch.models.default.sampler import DefaultModel
from vrsketch.models.layers import Lines, ResidualBlock
from vrsketch.models.load import AnyNetwork, load_network
from vrsketch.pipeline import RAW, make_mesh

from ..data.examples import Batch, Example, make_example
from ..data.pair import Pair
from ..evaluate.scores import attempt
from .objective import Objective
from .optimiser import make_optimisers
from .run import Recipe

SIZES = {
    "tiny": Architecture(32, 1, (16, 32, 32), 0, 8, 8),
    "default": Architecture(),
    "large": Architecture(128, 2, (96, 192, 320), 2, 32, 32, attention=2, draft=Architecture(refiner_width=16)),
}
WARM_UP_STEPS = 100
COOL_DOWN_SHARE = 0.85
BOXES_PER_SAMPLE = 2


class Method(ABC):
    """Batches have `to(device)` and a length. An objective maps a batch and a noise generator to named losses."""

    # True if all batches have tensors of the same sizes, and a step never waits for the device.
    is_replayable = False

    def __init__(self, recipe: Recipe) -> None:
        self.recipe = recipe
        # The architecture of the checkpoint that is to be restored.
        self.resumed: Any = None

    @abstractmethod
    def network(self) -> AnyNetwork: ...

    @abstractmethod
    def objective(self, network: Any) -> nn.Module: ...

    @abstractmethod
    def optimisers(self, network: Any, precision: torch.dtype) -> list[torch.optim.Optimizer]: ...

    @abstractmethod
    def rate_factor(self, step: int, steps: int, epoch_losses: list[float]) -> float: ...

    @abstractmethod
    def loading(self, on_cpu: bool) -> tuple[int, float]:
        """The batch size, and how often each example is used where no workers make them."""

    @abstractmethod
    def example(self, pair: Pair, rng: np.random.Generator, augment: bool) -> Any: ...

    @abstractmethod
    def batch(self, examples: list[Any], rng: np.random.Generator) -> Any: ...

    @abstractmethod
    def sample(self, network: Any, pair: Pair, device: torch.device) -> Mesh: ...

    def compile(self, objective: Any) -> None:  # noqa: B027
        """Compile the parts of the objective that gain from it on a GPU."""

    def starting_from(self, kind: type[AnyNetwork], architecture: Any) -> Any:
        """The network of `--init`, or else a new one, with the recipe's ablation."""
        if self.resumed:
            return kind(self.resumed)
        start: Any = load_network(self.recipe.init) if self.recipe.init else kind(architecture)
        if not isinstance(start, kind):
            raise VRSketchError(f"{self.recipe.init} is not a model of the preset {self.recipe.preset}")
        sizes = replace(start.architecture, sketch_as=self.recipe.sketch_as)
        network = kind(sizes)  # type: ignore[arg-type]
        network.load_state_dict(start.state_dict())
        return network


class ShippedMethod(Method):
    is_replayable = True

    def network(self) -> Network:
        network: Network = self.starting_from(Network, SIZES[self.recipe.size])
        # Training teaches all four tasks, whatever the weights knew before.
        network.architecture = replace(network.architecture, wires_only=False)
        return network

    def objective(self, network: Network) -> nn.Module:
        return Objective(network)

    def compile(self, objective: Any) -> None:
        """Only the layers on large grids, which are bound by memory. The whole would take many minutes."""
        denoiser = objective.network.denoiser
        objective.errors = torch.compile(objective.errors, dynamic=False)
        denoiser.begin, denoiser.end = (torch.compile(part, dynamic=False) for part in (denoiser.begin, denoiser.end))
        for module in (
            objective.network.refiner,
            *denoiser.outer.modules(),
            *denoiser.middle.down,
            *denoiser.middle.up,
        ):
            if isinstance(module, ResidualBlock | Lines | Refiner):
                module.compile(dynamic=False)

    def optimisers(self, network: Network, precision: torch.dtype) -> list[torch.optim.Optimizer]:
        return make_optimisers(network, self.recipe.rate, precision)

    def rate_factor(self, step: int, steps: int, epoch_losses: list[float]) -> float:
        """Rise, hold, and fall to nearly nothing at the last step."""
        return min((step + 1) / min(WARM_UP_STEPS, steps / 10), 1, 0.02 + (1 - step / steps) / COOL_DOWN_SHARE)

    def loading(self, on_cpu: bool) -> tuple[int, float]:
        return (6, 1.5) if on_cpu else (64, 4)

    def example(self, pair: Pair, rng: np.random.Generator, augment: bool) -> Example:
        return make_example(pair, rng, augment)

    def batch(self, examples: list[Example], rng: np.random.Generator) -> Batch:
        return Batch.of([example.view(rng, BOXES_PER_SAMPLE) for example in examples])

    def sample(self, network: Network, pair: Pair, device: torch.device) -> Mesh:
        return attempt(partial(make_mesh, DefaultModel(network, device), rules=RAW), pair.sketch, Options(steps=1))
