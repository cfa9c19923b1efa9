"""The faces that the options ask for."""

import numpy as np

from ...geometry.arrays import Array
from ...geometry.mesh import Mesh
from ...geometry.sketch import Sketch
from ...options import Options
from .budget import reduced
from .quads import quadded
from .skin import Skin


def budget_shares(drawings: list[Sketch], twins: dict[int, int]) -> Array:
    """How a drawing's objects divide its faces: half evenly, and half by their strokes' length. Twins get the same."""
    lengths = np.array([drawing.lengths.sum() + 1e-30 for drawing in drawings])
    lengths = lengths[[min(index, twins.get(index, index)) for index in range(len(drawings))]]
    return np.asarray((lengths / lengths.sum() + 1 / len(drawings)) / 2)


def remeshed(mesh: Mesh, options: Options) -> Mesh:
    if options.quads:
        return quadded(Skin.of(mesh, options.mirror_axis), options.faces).mesh()
    return mesh if options.faces is None else reduced(Skin.of(mesh, options.mirror_axis), options.faces).mesh()
