"""Timing a part's slider."""

import time

import numpy as np

from ...assembly.decompose.from_mesh import find_parts
from ...assembly.edit.resizer import Resizer
from ...geometry.mesh import Mesh

# A drag makes a part half as large again, in this many moves of the mouse.
MOVES = 10
# Only the largest parts are dragged, as most else follows them.
DRAGGED_PARTS = 4


def slider_milliseconds(mesh: Mesh) -> list[float]:
    """The time of each move, as the mesh's parts are dragged along each axis."""
    parts, seconds = find_parts(mesh, 0), []
    for part in np.argsort(-parts.boxes().sizes.prod(axis=1))[:DRAGGED_PARTS].tolist():
        for axis in range(3):
            start, resizer = time.perf_counter(), Resizer(parts.program, part, axis)
            for factor in np.linspace(1, 1.5, MOVES + 1)[1:]:
                resizer.resized(factor * resizer.boxes.sizes[part, axis] * resizer.unit)
                seconds.append(time.perf_counter() - start)
                start = time.perf_counter()
    return [1000 * each for each in seconds]
