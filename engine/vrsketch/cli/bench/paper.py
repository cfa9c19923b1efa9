"""Timing the paper's model: plainly, as its release runs it, and as we run it."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeVar

import torch

from ...geometry.sketch import Sketch
from ...models.device import computing_in
from ...models.paper import release
from ...models.paper.network import PaperArchitecture, PaperNetwork
from ...models.paper.sampler import DEFAULT_STEPS, PaperModel, simplified_to_fit, to_tokens
from ...models.paper.unet import Context
from ...models.tokens import TokenBatch
from ...options import Options

T = TypeVar("T")
TIMED_STEPS = 3


@dataclass(frozen=True)
class Timing:
    """Seconds for a step, and for encoding and decoding together."""

    step: float
    rest: float

    def total(self, steps: int) -> float:
        return self.rest + steps * self.step


@dataclass(frozen=True)
class Comparison:
    plain: Timing
    ours: Timing
    error: float

    def describe(self, name: str, seconds: dict[str, float]) -> str:
        """`seconds` are those of our model, at each quality."""
        plain, ours = self.plain, self.ours
        ratios = ", ".join(f"{plain.total(100) / each:,.0f} times the {quality}" for quality, each in seconds.items())
        return (
            f"The paper's model on {name}, with random weights, extrapolated from {TIMED_STEPS} steps:\n"
            f"plain float32: {plain.step:.3g} s a step, {plain.total(100):.3g} s at 100 steps, "
            f"which is {ratios}\n"
            f"as we run it: {ours.step:.3g} s a step, {ours.total(DEFAULT_STEPS):.3g} s at {DEFAULT_STEPS} steps, "
            f"{plain.total(DEFAULT_STEPS) / ours.total(DEFAULT_STEPS):.2f} times as fast at equal steps, "
            f"with a relative error of {self.error:.2g} in the predicted noise"
        )


@torch.inference_mode()
def time_paper(sketch: Sketch, device: torch.device) -> Comparison:
    torch.manual_seed(0)
    model = PaperModel(PaperNetwork(PaperArchitecture()).eval(), device)
    network, latent = model.network, model.noise((1, *release.LATENT), 0)
    tokens = TokenBatch.pack([to_tokens(simplified_to_fit(sketch), Options())]).to(device)
    timestep = torch.tensor([501], device=device)

    def timed(work: Callable[[], T], repeats: int = 1) -> tuple[T, float]:
        work()
        model.wait_for_device()
        start = time.perf_counter()
        results = [work() for _ in range(repeats)]
        model.wait_for_device()
        return results[0], (time.perf_counter() - start) / repeats

    def measure(encode: Callable[[], Context], reuse: bool) -> tuple[torch.Tensor, Timing]:
        context, encoding = timed(encode)
        noise, step = timed(
            lambda: network.predict_noise(latent, timestep, context if reuse else Context(context.rows)), TIMED_STEPS
        )
        return noise, Timing(step, encoding + timed(lambda: model.decode(latent))[1])

    exact, plain = measure(lambda: Context(network.cond_model(tokens)), reuse=False)
    model.lean()
    with computing_in(model.precision, device):
        quick, ours = measure(lambda: network.encode(tokens), reuse=True)
    return Comparison(plain, ours, float((quick - exact).norm() / exact.norm()))
