"""Sampling a shape from the paper's model, and putting it on the sketch, which the release does not do."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import torch
from scipy.spatial import KDTree
from torch import Tensor

from ...geometry.arrays import Array
from ...geometry.drawing import Drawing
from ...geometry.field import FineField
from ...geometry.mesh import Mesh
from ...geometry.sketch import Sketch
from ...options import Options
from ..base import Model, Progress, quietly
from ..ddim import ddim
from ..device import computing_in
from ..tokens import TokenBatch, Tokens, tokenize
from . import release
from .network import PaperNetwork
from .unet import Context

DEFAULT_STEPS = 10
MAX_SIMPLIFIED_POINTS = 30_000


class PaperModel(Model):
    network: PaperNetwork

    def __init__(self, network: PaperNetwork, device: torch.device) -> None:
        super().__init__(device)
        self.network = network.to(device)

    def fields(self, drawing: Drawing, options: Options, seeds: Sequence[int], progress: Progress) -> list[FineField]:
        return [self.field(drawing.strokes, replace(options, seed=seed), progress) for seed in seeds]

    def field(self, sketch: Sketch, options: Options, progress: Progress) -> FineField:
        tokens = to_tokens(simplified_to_fit(sketch), options)
        field = self._volume(tokens, options, progress).cropped().fitted_to(sketch.points)
        return field if options.finished else _registered(field, sketch)

    def generate_as_released(self, sketch: Sketch, options: Options) -> Mesh:
        """For the paper's figures: simplified in the file's units, cut at 1,200 tokens, and with every crumb kept."""
        tokens = to_tokens(release.simplify(sketch.moved(sketch.points @ release.AXES)), options)
        with torch.inference_mode(), computing_in(self.precision, self.device):
            return self._volume(tokens, options, quietly).fitted_to(sketch.points).pieces().mesh

    def sample(self, context: Context, noise: Tensor, steps: int, progress: Progress = quietly) -> Tensor:
        """The release scales the signal down as noise grows. Dividing that out gives the form that `ddim` takes."""
        times = release.timesteps(steps)
        alpha_bar = release.ALPHA_BAR[[*times, 0]].astype(np.float64)
        scales, sigmas = np.sqrt(alpha_bar).tolist(), np.sqrt(1 / alpha_bar - 1).tolist()

        def denoise(noisy: Tensor, step: int) -> Tensor:
            progress("Shaping", 0.05 + 0.65 * step / len(times))
            time = torch.full((len(noisy),), times[step], device=self.device)
            return noisy - sigmas[step] * self.network.predict_noise(noisy * scales[step], time, context)

        return ddim(denoise, noise / scales[0], sigmas) * scales[-1]

    def decode(self, latent: Tensor) -> FineField:
        vqvae = self.network.vqvae
        volume = vqvae.decode(vqvae.look_up(vqvae.nearest_codes(latent)))[0, 0].cpu().numpy()
        return field_of_volume(volume, release.GENERATED_LEVEL)

    def _volume(self, tokens: Tokens, options: Options, progress: Progress) -> FineField:
        context = self.network.encode(TokenBatch.pack([tokens]).to(self.device))
        noise = self.noise((1, *release.LATENT), options.seed)
        latent = self.sample(context, noise, options.steps or DEFAULT_STEPS, progress)
        progress("Refining", 0.7)
        return self.decode(latent)


def field_of_volume(volume: Array, level: float) -> FineField:
    """Z up, and not yet placed. The release's distances are in radii of the shape, which is about 0.7 of ours."""
    return FineField((release.to_z_up(volume) - level) / 0.03, np.zeros(3), 1.0)


def simplified_to_fit(sketch: Sketch) -> Sketch:
    """In the model's frame. A long sketch is simplified further, or thinned, so that its last strokes still count."""
    sketch = sketch.take(np.linspace(0, len(sketch) - 1, min(len(sketch), release.LENGTH // 3 - 1)).round().astype(int))
    sketch = sketch.moved(sketch.points @ release.AXES * (release.SKETCH_SIZE / np.ptp(sketch.points, axis=0).max()))
    if len(sketch.points) > MAX_SIMPLIFIED_POINTS:
        sketch = sketch.resample(sketch.travel[-1] / MAX_SIMPLIFIED_POINTS)
    for tolerance in release.TOLERANCE * 2.0 ** np.arange(9):
        simple = release.simplify(sketch, tolerance)
        if len(simple.points) + len(simple) < release.LENGTH:
            break
    return simple


def to_tokens(simple: Sketch, options: Options) -> Tokens:
    """An unfinished sketch goes on, as in the paper's section 5.2, with masked strokes as long as the drawn ones."""
    sketch = release.normalise(simple)
    drawn = len(sketch.points)
    if not options.finished:
        further = sketch.take(np.random.default_rng(options.seed).integers(len(sketch), size=len(sketch)))
        fits = drawn + len(sketch) + np.cumsum(further.counts + 1) < release.LENGTH
        sketch = Sketch.join([sketch, further.take(np.flatnonzero(fits))])
    return release.fit_length(tokenize(sketch, np.arange(len(sketch.points)) >= drawn))


def _registered(field: FineField, sketch: Sketch) -> FineField:
    """An unfinished sketch does not fill its shape's box, so move and scale the shape until the strokes lie on it."""
    vertices, points = field.pieces().mesh.vertices, sketch.resample(sketch.travel[-1] / 1000).points
    tree, centred = KDTree(vertices), points - points.mean(axis=0)
    tries = []
    for start in (1.0, 0.8, 0.6):
        scale, at = start, points.mean(axis=0) * start
        for _ in range(20):
            distance, nearest = tree.query(centred * scale + at)
            at = vertices[nearest].mean(axis=0)
            scale = float(np.clip(np.std(vertices[nearest] - at) / np.std(centred), 0.4, 1.2))
        tries.append((distance.mean() / scale, scale, at))
    _, scale, at = min(tries, key=lambda attempt: attempt[0])
    return replace(field, origin=(field.origin - at) / scale + points.mean(axis=0), cell=field.cell / scale)
