"""How a host program, such as Blender, talks to the worker process.

Requests go to the worker's standard input and replies come from its standard output, one line of JSON each. Arrays go
through files in a private folder, so that neither side ever waits on a full pipe.
"""

from collections.abc import Sequence
from dataclasses import fields
from pathlib import Path
from typing import Any

import numpy as np

from ..assembly.parts import Parts
from ..geometry.edges import EdgedMesh
from ..geometry.mesh import Mesh
from ..geometry.patch import Patch
from ..geometry.sketch import Sketch

REQUEST, RESULT = "request", "result"
_KINDS = (Sketch, Mesh, EdgedMesh, Parts, Patch)


def store(values: Sequence[Sketch | Mesh | Parts | Patch], path: Path) -> None:
    """One array after another. An `.npz` would take the host twice as long to read, for its checksums."""
    with path.open("wb") as file:
        np.save(file, [_KINDS.index(type(value)) for value in values])
        for value in values:
            arrays = {field.name: array for field in fields(value) if (array := getattr(value, field.name)) is not None}
            for array in (list(arrays), *arrays.values()):
                np.save(file, np.asarray(array))


def fetch(path: Path) -> list[Any]:
    """Load what `store` wrote, and delete the file."""
    values = []
    with path.open("rb") as file:
        for kind in np.load(file):
            arrays = {str(name): np.load(file) for name in np.load(file)}
            values.append(
                _KINDS[kind](**{name: array if array.ndim else array.item() for name, array in arrays.items()})
            )
    path.unlink()
    return values
