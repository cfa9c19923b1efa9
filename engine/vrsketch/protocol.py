"""How a host program, such as Blender, talks to the worker process.

Requests go to the worker's standard input and replies come from its standard output, one line of JSON each. Arrays go
through files in a private folder, so that neither side ever waits on a full pipe.
"""

from dataclasses import fields
from pathlib import Path

import numpy as np

from .mesh import Mesh
from .sketch import Sketch

REQUEST, RESULT = "request.npz", "result.npz"


def store(value: Sketch | Mesh, path: Path) -> None:
    arrays = {field.name: getattr(value, field.name) for field in fields(value)}
    np.savez(path, **{name: array for name, array in arrays.items() if array is not None})


def fetch(path: Path) -> Sketch | Mesh:
    """Load what `store` wrote, and delete the file."""
    with np.load(path) as file:
        arrays = dict(file)
    path.unlink()
    return Mesh(**arrays) if "faces" in arrays else Sketch(**arrays)
