"""What a trained VAE does: sample programs, blend two, and find one for a point cloud."""

from collections.abc import Iterator
from itertools import islice
from os import PathLike
from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from ...errors import VRSketchError
from ...geometry.arrays import Array
from ...models.files import WEIGHTS, Kind, read_model
from ..extract.checks import chamfer_distance, is_stable
from ..fit import fit_program
from ..jacobian import boxes_of
from ..language.program import Program
from ..parts import Parts, placement_around, to_program
from .decoder import decode
from .encoder import block_of, encode, levels_of
from .network import CLOUD_POINTS, ProgramArchitecture, ProgramNetwork

# What a model file of this network says that it holds.
KIND = "assembly"
# A trained model is rejected a few times in a hundred, so this many mean a broken one.
MOST_REJECTIONS_IN_A_ROW = 200
# A cloud is encoded this many times, each from other points, and the program nearest to it wins.
GUESSES = 16
# The codes of those guesses get noise of up to this strength, so that they differ.
GUESS_NOISE = 0.4
# Enough to rank the guesses.
COMPARED_POINTS = 1000


class ProgramModel:
    def __init__(self, network: ProgramNetwork) -> None:
        self.network = network.eval().requires_grad_(False)

    @classmethod
    def load(cls, path: str | PathLike[str] | None = None) -> "ProgramModel":
        """Without a path, the shipped model of furniture."""
        path = WEIGHTS / "assembly.safetensors" if path is None else Path(path)
        return cls(read_model(path, {KIND: Kind(ProgramNetwork, ProgramArchitecture)}))

    def random_code(self, rng: np.random.Generator, scale: float = 1.0, around: Tensor | None = None) -> Tensor:
        shares = self.network.shares.double().numpy()
        around = self.network.centres[rng.choice(len(shares), p=shares / shares.sum())] if around is None else around
        return (
            around + scale * torch.from_numpy(rng.standard_normal(len(around), dtype=np.float32)) @ self.network.spread
        )

    def code_of(self, program: Program) -> Tensor:
        return encode(self.network.encoder, levels_of([block_of(program)]))[0][0]

    def program_of(self, code: Tensor) -> Program:
        """Invalid lines are skipped."""
        program = decode(self.network.decoder, code)[0]
        if program is None:
            raise VRSketchError("the model wrote no valid line here; it may need more training")
        return program

    def samples(self, seed: int = 0) -> Iterator[tuple[Program, int]]:
        """Endless programs, each with how many were rejected before it for an invalid line."""
        rng, rejected = np.random.default_rng(seed), 0
        while rejected < MOST_REJECTIONS_IN_A_ROW:
            program, is_valid = decode(self.network.decoder, self.random_code(rng))
            if program and is_valid:
                yield program, rejected
            rejected = 0 if is_valid else rejected + 1
        raise VRSketchError("the model writes no valid programs; it needs more training")

    def standing_samples(self, seed: int = 0) -> Iterator[Program]:
        samples = (program for program, _ in self.samples(seed))
        while found := next((p for p in islice(samples, MOST_REJECTIONS_IN_A_ROW) if is_stable(boxes_of(p))), None):
            yield found
        raise VRSketchError("the model writes no shapes that stand; it needs more training")

    def between(self, first: Tensor, last: Tensor, count: int) -> list[Program]:
        """The programs of evenly spaced codes, with both ends."""
        return [self.program_of(first.lerp(last, share)) for share in np.linspace(0, 1, count).tolist()]

    def infer(self, points: Array, fit: bool = True, seed: int = 0) -> Parts:
        """A program for points with Z up, in random order."""
        rng, placement = np.random.default_rng(seed), placement_around(points)
        points = to_program(points, placement)
        codes = self.network.points(torch.from_numpy(rng.choice(points, (GUESSES, CLOUD_POINTS))).float())
        noises = np.linspace(0, GUESS_NOISE, GUESSES).tolist()
        guesses = [
            decode(self.network.decoder, self.random_code(rng, *guess))[0] for guess in zip(noises, codes, strict=True)
        ]

        def distance(program: Program) -> float:
            return chamfer_distance(boxes_of(program).sample(COMPARED_POINTS, rng), points[:COMPARED_POINTS])

        best = min(filter(None, guesses), key=distance, default=None) or self.program_of(codes[0])
        return Parts.of(fit_program(best, points) if fit else best, placement)
