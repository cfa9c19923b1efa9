"""ShapeAssembly (Jones et al., 2020): a shape as a short program of attached cuboids, with Y up."""

import numpy as np

from ..geometry.arrays import Array
from .language.interpreter import run
from .language.program import Program
from .language.text import parse, to_text

__all__ = ["Program", "execute", "parse", "run", "to_text"]


def execute(text: str) -> Array:
    """The corners of a program's cuboids, (n, 8, 3)."""
    return np.array([cuboid.corners() for cuboid in run(parse(text))], dtype=np.float64).reshape(-1, 8, 3)
