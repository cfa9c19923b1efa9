"""The paper's figures for a model's samples, beside the same figures for programs that it has not seen."""

from collections.abc import Callable
from itertools import islice, pairwise

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor

from vrsketch.assembly import Program
from vrsketch.assembly.extract.checks import F_SAMPLES, chamfer_distance, f_score, is_rooted, is_stable
from vrsketch.assembly.jacobian import boxes_of
from vrsketch.assembly.parts import Parts
from vrsketch.assembly.vae.model import ProgramModel
from vrsketch.assembly.vae.network import CLOUD_POINTS, PointNet
from vrsketch.geometry.arrays import Array

from .loop import clouds_of, minimise

# The blends between two programs whose smoothness is measured.
PATHS = 10
# The programs of one blend, with both ends.
PATH_STEPS = 21
# Each needs a fit, which is slow, so only this many are made.
RECONSTRUCTIONS = 40
# How long the PointNet that tells samples from real shapes is trained.
JUDGE_EPOCHS = 12
Figures = dict[str, dict[str, float]]


def measure_model(model: ProgramModel, training: list[Program], validation: list[Program], count: int) -> Figures:
    """By figure, then by "samples" or "validation"."""
    drawn = list(islice(model.samples(), count))
    rejected, rng = sum(before for _, before in drawn), np.random.default_rng(0)
    sets = {"samples": [program for program, _ in drawn], "validation": validation}
    clouds = {name: clouds_of(programs, CLOUD_POINTS) for name, programs in sets.items()}
    real = clouds_of(_spread(training, count), CLOUD_POINTS)
    ends = {
        "samples": [model.random_code(rng) for _ in range(PATHS + 1)],
        "validation": [model.code_of(program) for program in _spread(validation, PATHS + 1)],
    }
    paths = {name: [model.between(a, b, PATH_STEPS) for a, b in pairwise(codes)] for name, codes in ends.items()}

    def mean_of(measure: Callable[[Program], float]) -> dict[str, float]:
        return {name: float(np.mean([measure(program) for program in programs])) for name, programs in sets.items()}

    return {
        "rejected, %": {"samples": 100 * rejected / (rejected + count)},
        "rooted, %": mean_of(lambda program: 100 * is_rooted(boxes_of(program))),
        "stable, %": mean_of(lambda program: 100 * is_stable(boxes_of(program))),
        "parts": mean_of(lambda program: len(boxes_of(program))),
        "realism, %": {name: realism(some, real) for name, some in clouds.items()},
        "Fréchet distance": {
            name: frechet_distance(*map(_features(model), (some, real))) for name, some in clouds.items()
        },
        "step of a blend": {name: float(np.mean([_steps(path) for path in some])) for name, some in paths.items()},
        **{
            name: {"validation": score}
            for name, score in _reconstructions(model, _spread(validation, RECONSTRUCTIONS)).items()
        },
    }


def realism(judged: Tensor, real: Tensor) -> float:
    """How often a PointNet that learnt from half of both sets mistakes a cloud of the other halves. 50 is chance."""
    torch.manual_seed(0)
    count, judge = min(len(judged), len(real)), PointNet(1, features=64)
    clouds = torch.stack([some[torch.randperm(len(some))[:count]] for some in (judged, real)], 1).flatten(0, 1)
    labels, half = torch.tensor([0.0, 1.0]).repeat(count), 2 * (count // 2)
    minimise(
        judge,
        lambda rows: F.binary_cross_entropy_with_logits(judge(clouds[rows])[:, 0], labels[rows]),
        half,
        JUDGE_EPOCHS,
        None,
    )
    with torch.no_grad():
        return 100 * ((judge(clouds[half:])[:, 0] > 0) != labels[half:]).float().mean().item()


def frechet_distance(one: Array, other: Array) -> float:
    """Between Gaussians fitted to two sets of rows."""
    first, second = np.cov(one.T), np.cov(other.T)
    overlap = np.sqrt(np.linalg.eigvals(first @ second).real.clip(0)).sum()
    return float(((one.mean(0) - other.mean(0)) ** 2).sum() + np.trace(first + second) - 2 * overlap)


def _features(model: ProgramModel) -> Callable[[Tensor], Array]:
    return lambda clouds: torch.cat([model.network.points.features(some) for some in clouds.split(64)]).numpy()


def _spread(programs: list[Program], count: int) -> list[Program]:
    return [programs[index] for index in np.random.default_rng(0).permutation(len(programs))[:count]]


def _steps(path: list[Program]) -> float:
    """The mean Chamfer distance from each shape's corners to the next one's."""
    return float(
        np.mean([chamfer_distance(*pair) for pair in pairwise(boxes_of(p).corners.reshape(-1, 3) for p in path)])
    )


def _reconstructions(model: ProgramModel, programs: list[Program]) -> dict[str, float]:
    rows = []
    for program in programs:
        points = Parts.of(program).boxes().sample(F_SAMPLES, np.random.default_rng(0))
        made = Parts.of(model.program_of(model.code_of(program))), model.infer(points, fit=False), model.infer(points)
        rows.append([f_score(parts.boxes(), points) for parts in made])
    return dict(zip(("F, from its code", "F, from points", "F, fitted"), np.mean(rows, axis=0).tolist(), strict=True))
